"""Finds passages by their words, their meaning and the name of their document.

`engine` is the way in. `ranking` fuses what `keyword`, `vector` and `named` find, `versions` puts
the wanted version of a document first, and `diversity` varies the top hits.
"""
