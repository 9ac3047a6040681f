"""Keeps a mirror of each drive in the home, by running rclone.

`Drives.sync_mirror` is the way of one sync, from top to bottom. The indexer then finds the
changes in the mirror as it does in any folder.
"""
