"""Backing up and restoring a home, exporting its conversations, and erasing a person."""
