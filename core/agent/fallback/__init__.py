"""Replies with the best passages when Claude cannot be asked."""
