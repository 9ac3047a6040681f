"""Brings the catalog and the indexes in line with the folder.

Start at `Indexer.sync_paths` in `indexer`, which calls the other modules step by step.
"""
