"""Helpers that several readers share: decoding, XML, lists and tables, titles and dates."""
