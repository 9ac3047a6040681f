"""Runs `threadlore bench` on a scratch copy of the home, and saves its results."""
