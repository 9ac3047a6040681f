"""Guideline cards: one rule each, which steers answers once a person has accepted it."""
