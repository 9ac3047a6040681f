"""The chat commands, with a module for each that is named as it is typed."""
