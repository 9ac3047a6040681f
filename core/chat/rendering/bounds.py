"""The bounds on what one post may put into a chat. Whatever is cut says so."""

from collections.abc import Callable

from core.chat.rendering.splitting import FENCE

LONGEST_POST = 60_000
"""The most characters of a post that are rendered."""
MOST_MESSAGES = 12
ASK_FOR_IT = "Ask me for the part that you need."


def cut(markdown: str, most: int, where_rest: str = ASK_FOR_IT) -> str:
    """Keep at most `most` characters, up to a line's or a word's end, and say where the rest is."""
    if len(markdown) <= most:
        return markdown
    ends = (markdown.rfind(gap, most // 2, most) for gap in "\n ")
    kept = markdown[: next((end for end in ends if end > 0), most)].rstrip()
    if sum(line.lstrip().startswith(FENCE) for line in kept.splitlines()) % 2:
        kept += f"\n{FENCE}"
    return f"{kept}\n\n{_notice(where_rest)}"


def messages_of(markdown: str, render: Callable[[str], list[str]]) -> list[str]:
    """Render a post as at most `MOST_MESSAGES` messages. It takes time, so run it in a thread."""
    messages = render(cut(markdown, LONGEST_POST))
    if len(messages) <= MOST_MESSAGES:
        return messages
    return [*messages[: MOST_MESSAGES - 1], *render(_notice(ASK_FOR_IT))]


def _notice(where_rest: str) -> str:
    return f"*I cut this here, because it is too long for a chat. {where_rest}*"
