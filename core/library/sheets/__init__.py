"""Answers questions about a spreadsheet with SQL. `queries` is the way in."""
