"""Makes text literal in Markdown. It needs no parser."""

import re

_MARKUP = re.compile(
    r"""
      [`*] | \\(?![^\W_]) | ~(?=~) | (?<=~)~ | \|
    | (?<![^\W_])_ | _(?![^\W_])        # inside a word it is no emphasis
    | (?<=\])\( | <(?=[^\s<>]+>) | &(?=\#?\w+;)
    | ^(?: \#(?=\#*(?:\s|$)) | > | \+(?=\s|$) | [-=](?=[-=:\s]|$) | :(?=-) )
    """,
    re.VERBOSE,
)
_NUMBERED = re.compile(r"^(\d+)(?=[.)](?:\s|$))")


def escape(text: str) -> str:
    """Return Markdown that shows `text` as it is, but for the spaces around its lines."""
    lines = (_MARKUP.sub(r"\\\g<0>", line.strip()) for line in text.splitlines())
    return "\n".join(_NUMBERED.sub(r"\1\\", line) for line in lines)
