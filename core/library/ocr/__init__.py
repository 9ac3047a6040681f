"""Reads the pages that are only pictures."""
