"""Turns what happens on Slack into the core's events."""
