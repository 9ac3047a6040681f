"""Checks that the figures in a sentence stand in its sources, however either spells them."""
