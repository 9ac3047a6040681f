"""Gathers what the first request carries besides the hits of the question itself."""
