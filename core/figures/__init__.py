"""Checks that the figures in a sentence stand in its sources, however either spells them.

`check.unsupported` is the way in. `extraction` finds the figures, with `dates`, `number_words` and
`vocabulary`, and `matching` compares them.
"""
