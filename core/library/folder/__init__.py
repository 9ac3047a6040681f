"""Keeps the record in step with the files on disk."""
