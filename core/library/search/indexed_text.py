"""The text that stands for a passage in both indexes."""


def in_context(title: str, headings: str, text: str) -> str:
    """The passage under its document's title and its heading path, with none of them twice."""
    lines = text.splitlines()
    above = dict.fromkeys([title, *headings.splitlines()])
    return "\n".join([*(line for line in above if line and line not in lines), text])
