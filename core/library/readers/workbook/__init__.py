"""Reads Excel and OpenDocument spreadsheets."""

from core.library.readers.workbook.book import read_workbook, workbook_grids

__all__ = ["read_workbook", "workbook_grids"]
