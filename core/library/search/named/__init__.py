"""Recognises the documents that a question names, as in "the 2022 annual report"."""
