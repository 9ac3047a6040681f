"""Turns the shared folder into passages that can be searched, read and quoted.

`library` opens all the parts together. `folder` syncs the files with the `catalog`, using
`readers`, `layout` and `ocr` to get their text. `search` finds passages, `sheets` queries
spreadsheets, and `workers` runs the heavy work in other processes.
"""
