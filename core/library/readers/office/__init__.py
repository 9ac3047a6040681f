"""Reads Word and PowerPoint files."""

from core.library.readers.office.word_and_powerpoint import read_slides, read_word

__all__ = ["read_slides", "read_word"]
