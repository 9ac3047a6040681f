"""Rebuilds headings, paragraphs and tables from text that has only a place on a page."""
