"""Turns files into headings, paragraphs and tables, with one reader for each file type.

`registry.read` is the way in. To add a file type, list its extensions in `file_types.SUFFIXES` and
its reader in `registry.READERS`.
"""
