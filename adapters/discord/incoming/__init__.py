"""Turns what happens on Discord into the core's events."""
