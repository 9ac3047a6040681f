"""Spreadsheets as tables: what the readers show and what SQL is run over."""
