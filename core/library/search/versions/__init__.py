"""Chooses among the versions of a document: which is current, and which a question asks for."""
