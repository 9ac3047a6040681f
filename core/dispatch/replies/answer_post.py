"""An answer as people read it: its text, then its numbered sources."""

from urllib.parse import quote

from core.chat.events import Sign
from core.chat.posts import Post
from core.chat.rendering.markdown import escape
from core.memory.answers import Answer, Citation, sources

LONGEST_QUERY = 600


def as_post(answer: Answer, base_url: str, offer_person: bool, notices: str = "") -> Post:
    parts = [notices, answer.text, source_list(answer, base_url), remembered(answer)]
    buttons = [] if answer.trace.small_talk else [Sign.UP, Sign.DOWN]
    if any(citation.evidence for citation in answer.citations):
        buttons.append(Sign.SOURCE)
    if offer_person:
        buttons.append(Sign.ASK_PERSON)
    return Post("\n\n".join(filter(None, parts)), tuple(buttons))


def found_nothing(answer: Answer) -> bool:
    return not answer.citations and not answer.trace.small_talk


def source_list(answer: Answer, base_url: str = "") -> str:
    lines = [
        f"\\[{number}\\] {source_line(group[0], base_url)}"
        for number, group in enumerate(sources(answer.citations), 1)
    ]
    return "  \n".join(["**Sources**", *lines]) if lines else ""


def source_line(citation: Citation, base_url: str = "") -> str:
    line = escape(place(citation))
    if base_url and citation.path and citation.kind != "attachment":
        page = (
            f"#page={citation.page}"
            if citation.page and citation.path.lower().endswith(".pdf")
            else ""
        )
        line = f"[{line}]({base_url.rstrip('/')}/{quote(citation.path)}{page})"
    return f"{line} {escape(details(citation))}".strip()


def place(citation: Citation) -> str:
    return " ".join(", ".join(filter(None, (citation.path, citation.locator))).split())


def details(citation: Citation) -> str:
    """What follows the place: its date and standing, and for a sum the query behind it."""
    attached = "attached" if citation.kind == "attachment" else ""
    facts = ", ".join(filter(None, (attached, citation.label, str(citation.date or ""))))
    query = " ".join(citation.quote.split()) if citation.kind == "query" else ""
    if len(query) > LONGEST_QUERY:
        query = query[:LONGEST_QUERY] + "…"
    return f"({facts}) {query}".strip() if facts else query


def remembered(answer: Answer) -> str:
    return f"*Remembered from {answer.remembered_from}.*" if answer.remembered_from else ""
