"""The folder as passages."""
