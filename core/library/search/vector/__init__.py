"""Finds passages by their meaning: the embedding model, the vector index and its search."""
