"""Finds passages by their words, their meaning and the name of their document."""
