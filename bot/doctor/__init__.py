"""Checks of a set-up, each with its fix."""
