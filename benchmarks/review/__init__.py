"""Measures which complaints the review notices, and which gaps it lists."""
