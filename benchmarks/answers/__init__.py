"""Measures answers with a real model: how many are right, in how many calls, and what is caught."""
