"""A sheet as a grid of cells: its numbers, its dates and where its tables are.

The readers and the SQL in `core.library.sheets` both build on this, so they see the same tables.
"""
