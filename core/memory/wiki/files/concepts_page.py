"""Renders `wiki/wiki.md`, which has a short article for each concept of the open claims."""

import asyncio
import json
import sqlite3
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

from core.access import Scope
from core.library.library import Library
from core.memory import evidence
from core.memory.answers import day_of
from core.memory.wiki import claims
from core.memory.wiki.claims import PAGE, Claim
from core.memory.wiki.files.markdown import BREAKS_LINKS, GENERATED, as_line, place_of

STATES = """
    SELECT id,
        (SELECT json_group_array(document) FROM quotes WHERE claim = claims.id) AS documents,
        (SELECT total(other) FROM disagreements WHERE claim = claims.id) AS disagreements
    FROM claims WHERE audience = 'open' AND origin NOT IN disliked
        AND id NOT IN (SELECT claim FROM corrections)
"""
PARAGRAPH = 5
"""The most sentences in a paragraph."""
FOLDED = "> [!quote]- Quotes"
"""Opens a callout that Obsidian shows folded."""


@dataclass(frozen=True, slots=True)
class RenderedClaim:
    """A claim with the Markdown that shows it on the page."""

    claim: Claim
    concept: str
    text: str
    proof: str


class WikiPage:
    """Renders the page, reading again only the claims that are new or whose documents changed."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._states: dict[int, object] = {}
        self._entries: dict[int, RenderedClaim] = {}
        self._scope = Scope()
        self._revision = -1

    async def text(self, scope: Scope) -> str:
        """Return the page as Markdown, with the claims that this scope may see."""
        library = self._library
        revision = await library.catalog.files_revision()
        rows = await library.db.rows(STATES)
        quoted = await library.db.rows("SELECT DISTINCT document FROM quotes WHERE claim")
        fingerprints = await library.catalog.fingerprints([row["document"] for row in quoted])
        states = await asyncio.to_thread(_states, rows, fingerprints, revision)
        known = self._states if scope == self._scope else {}
        entries = {i: e for i, e in self._entries.items() if known.get(i, "") == states.get(i)}
        if revision != self._revision:
            entries = await self._still_labelled(scope, entries)
        behind = [i for i in states if i not in entries]
        for start in range(0, len(behind), PAGE):
            held = await claims.by_id(library.db, scope, behind[start : start + PAGE])
            entries |= {c.id: _entry(c) for c in await claims.labelled(library, scope, held)}
        self._states = states
        self._entries = entries
        self._scope = scope
        self._revision = revision
        return await asyncio.to_thread(_page, entries)

    async def _still_labelled(
        self, scope: Scope, entries: Mapping[int, RenderedClaim]
    ) -> dict[int, RenderedClaim]:
        """Return the entries whose sources have the labels that they show.

        A new file can make an unchanged one an earlier version.
        """
        cited = (citation for entry in entries.values() for citation in entry.claim.citations)
        labels = await evidence.labels_of(self._library, scope, cited)
        return {
            number: entry
            for number, entry in entries.items()
            if all(labels.get(c.path or "") == c.label for c in entry.claim.citations)
        }


def _states(
    rows: Sequence[sqlite3.Row], fingerprints: Mapping[int, str], revision: int
) -> dict[int, object]:
    """Return for each claim a value that changes whenever its entry may have to."""
    states: dict[int, object] = {}
    for row in rows:
        # A copy can stand in for a document that is gone, so such a claim follows the whole folder.
        documents = [fingerprints.get(one, revision) for one in json.loads(row["documents"])]
        states[row["id"]] = (documents, row["disagreements"])
    return states


def _entry(claim: Claim) -> RenderedClaim:
    quotes = (f"“{as_line(c.quote)}” {place_of(c)}" for c in claim.citations)
    proof = f"{'; '.join(quotes)} *(filed {day_of(claim.at)})*"
    return RenderedClaim(claim, claim.concept, as_line(claim.text), proof)


def _page(entries: Mapping[int, RenderedClaim]) -> str:
    concepts = defaultdict(list)
    links = defaultdict(set)
    for entry in sorted(entries.values(), key=_reading_order):
        concepts[entry.concept].append(entry)
    for entry in entries.values():
        for other in entry.claim.links:
            if other in concepts and other != entry.concept:
                links[entry.concept].add(other)
                links[other].add(entry.concept)
    blocks = ["# Wiki", GENERATED]
    for concept, held in sorted(concepts.items()):
        blocks += [f"## {as_line(_title(held))}", *_paragraphs(held)]
        for entry in held:
            rivals = [entries[other] for other in entry.claim.disagrees if other in entries]
            blocks += [_disagreement(entry, rival) for rival in rivals]
        if concept in links:
            related = ", ".join(_link(_title(concepts[other])) for other in sorted(links[concept]))
            blocks.append(f"See also: {related}")
        quotes = (f"> {number}. {entry.proof}" for number, entry in enumerate(held, 1))
        blocks.append("\n".join([FOLDED, *quotes]))
    return "\n\n".join(blocks) + "\n"


def _reading_order(entry: RenderedClaim) -> tuple[str, int, int]:
    """Order claims as their documents do, whenever each was learned."""
    first = entry.claim.citations[0]
    return first.path or "", first.evidence.ordinal if first.evidence else 0, entry.claim.id


def _title(held: Sequence[RenderedClaim]) -> str:
    return min(held, key=lambda entry: entry.claim.id).claim.title


def _paragraphs(held: Sequence[RenderedClaim]) -> list[str]:
    """Run the claims together as prose, each with its number. A new document opens a paragraph."""
    paragraphs = []
    for _, group in groupby(enumerate(held, 1), lambda pair: pair[1].claim.citations[0].path):
        sentences = [f"{entry.text} \\[{number}\\]" for number, entry in group]
        for start in range(0, len(sentences), PARAGRAPH):
            paragraphs.append(" ".join(sentences[start : start + PARAGRAPH]))
    return paragraphs


def _disagreement(entry: RenderedClaim, rival: RenderedClaim) -> str:
    where = place_of(rival.claim.citations[0])
    if rival.concept != entry.concept:
        where += f", under {_link(rival.claim.title)}"
    return f"> [!warning] {entry.text}\n> **Disagrees** with {where}: {rival.text}"


def _link(title: str) -> str:
    return f"[[#{' '.join(BREAKS_LINKS.sub(' ', title).split())}]]"
