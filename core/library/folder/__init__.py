"""Deals with the files on disk: which ones count, when they change, and who may see them.

`sync` brings the catalog in line with them. The modules below it scan and watch the folder, and
apply the ignore rules, the credential check and the restrictions. `status`, `preview` and
`single_file` report on the folder without changing anything.
"""
