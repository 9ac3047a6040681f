"""Writes answers and passages as text for a client's model. Paths stand unescaped, for `read`."""

from collections.abc import Iterator

from adapters.mcp.toolbox import ToolOutput
from core.agent.citations.citable import CitableTexts
from core.chat.rendering.quoting import clipped, one_line
from core.dispatch.replies import answer_post
from core.dispatch.replies.source_lines import details, place, url_of
from core.library.sources import Sources
from core.memory.answers import Answer, Citation, files_of, sources
from core.memory.cache import first_question

LONGEST_QUOTE = 600
MOST_QUOTES = 30


def of_answer(answer: Answer, links: Sources, what_next: str) -> ToolOutput:
    """Write an answer with its sources and their quotes, and end on what can be done next."""
    listed = "\n".join(_source_lines(answer, links))
    notes = [
        f"The file itself is not sent: {one_line(file.path)} {links.link(file.path)}".strip()
        for file in answer.files
        if file.path
    ]
    notes.append(answer_post.remembered(answer).strip("*"))
    if answer.route == "reworded":
        notes += [first_question.as_text(answer.first_question), "If it does not fit, ask afresh."]
    notes.append(what_next)
    parts = (answer.text, listed and f"Sources:\n{listed}", "\n".join(filter(None, notes)))
    files = {file.name: file.data for file in answer.files if file.data}
    return ToolOutput("\n\n".join(filter(None, parts)), files)


def of_passages(shown: CitableTexts, links: Sources) -> Iterator[str]:
    """Write each passage that a tool showed, below a line that says where it stands."""
    for title, whole in zip(shown.titles(), shown.wholes(), strict=True):
        is_in_file = whole.kind == "passage"
        part = f"part {whole.evidence.ordinal + 1}" if whole.evidence and is_in_file else ""
        facts = (_without_repeats(title, whole.path or ""), part, url_of(whole, links))
        yield f"{one_line('; '.join(filter(None, facts)))}\n{_quoted(whole.quote)}"


def _without_repeats(title: str, path: str) -> str:
    """Leave the document's title out of a passage's, where its headings begin with the same."""
    facts = title.removeprefix(path).split("; ")
    tops = {fact.partition(" > ")[0] for fact in facts if " > " in fact}
    rest = "; ".join(fact for fact in dict.fromkeys(facts) if fact not in tops)
    return path + rest if title.startswith(path) else rest


def _source_lines(answer: Answer, links: Sources) -> Iterator[str]:
    # A reply of passages only has its quotes in its text already.
    quoted = answer.citations[:MOST_QUOTES] if answer.route != "quotes" else ()
    for number, group in enumerate(sources(answer.citations), 1):
        yield f"[{number}] {' joined with '.join(_place(c, links) for c in files_of(group))}"
        quotes = (clipped(c.quote, LONGEST_QUOTE) for c in group if c in quoted)
        yield from map(_quoted, filter(None, dict.fromkeys(quotes)))


def _place(citation: Citation, links: Sources) -> str:
    return " ".join(filter(None, (place(citation), details(citation), url_of(citation, links))))


def _quoted(text: str) -> str:
    """Mark every line, so that a document's words cannot pass for a heading or a notice."""
    return "\n".join(f"> {line}" for line in text.splitlines())
