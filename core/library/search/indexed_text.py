"""Builds the text that stands for a passage in both indexes."""


def in_context(title: str, headings: str, text: str, description: str | None = None) -> str:
    """Puts the document's title and the heading path above a passage, with none twice.

    The description of its pictures goes there too, since an embedding reads only the start.
    """
    lines = text.splitlines()
    above = dict.fromkeys([title, *headings.splitlines(), description])
    missing = [line for line in above if line and line not in lines]
    return "\n".join([*missing, text])
