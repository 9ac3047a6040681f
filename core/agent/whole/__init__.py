"""Reads all of a long document or a folder, for a summary that is cited like any other answer.

`parts` divides the text, `key_quotes` has the cheap model read each part, and `coverage` tells the
reader what was read and what was not.
"""
