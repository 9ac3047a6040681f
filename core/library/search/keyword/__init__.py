"""Finds passages by their words: the keyword index, its queries, and how text becomes terms."""
