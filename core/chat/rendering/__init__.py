"""Turns Markdown into a platform's own markup, split into messages that fit its limit."""
