"""The terminal: an interactive chat and a plain stream for pipes."""
