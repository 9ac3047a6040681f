"""`wiki TOPIC`: show one concept of the wiki, as far as the asker's scope may see it."""

from collections.abc import Sequence

from core.chat.rendering.markdown import escape
from core.dispatch.replies.source_lines import source_line
from core.dispatch.request import Request
from core.library.library import Library
from core.library.sources import Sources
from core.memory.keyword_ranking import asked_terms
from core.memory.wiki import claims
from core.memory.wiki.claims import Claim

MOST_CLAIMS = 15
MOST_CONCEPTS = 40


async def wiki(library: Library, request: Request) -> str:
    """Show the concept of that name, or else the nearest. Without a topic, list the concepts."""
    db, scope, topic = library.db, request.asker.scope, request.text
    if not topic:
        return _contents(await claims.every(db, scope))
    near = await claims.about(db, scope, asked_terms(topic), MOST_CLAIMS)
    concept = await claims.under(db, scope, [topic])
    if near and not concept:
        concept = await claims.under(db, scope, [near[0].title])
    if not concept:
        return "The wiki has nothing on that yet. Ask me about it, and I will file what I find."

    shown = await claims.labelled(library, scope, concept[-MOST_CLAIMS:])
    opposed = await claims.by_id(db, scope, [other for c in shown for other in c.disagrees])
    rivals = {claim.id: claim for claim in await claims.labelled(library, scope, opposed)}
    lines = [f"**{escape(concept[0].title)}**", ""]
    for claim in shown:
        lines.append(f"- {_with_sources(claim, library.sources)}")
        for other in claim.disagrees:
            if other in rivals:
                lines.append(f"  - ⚠️ Disagrees: {_with_sources(rivals[other], library.sources)}")
    if len(concept) > len(shown):
        lines.append(f"- and {len(concept) - len(shown)} earlier claims")

    linked = await claims.under(db, scope, {link for claim in shown for link in claim.links})
    related = _titles([claim for claim in linked + near if claim.concept != concept[0].concept])
    if related:
        lines += ["", f"See also: {', '.join(related[:MOST_CLAIMS])}"]
    return "\n".join(lines)


def _contents(every_claim: Sequence[Claim]) -> str:
    titles = _titles(every_claim[::-1])
    if not titles:
        return "The wiki is empty. It grows as I answer questions."
    newest = ", ".join(titles[:MOST_CONCEPTS])
    if len(titles) > MOST_CONCEPTS:
        newest += f" and {len(titles) - MOST_CONCEPTS:,} more"
    return f"Say `wiki` and a topic. The newest are: {newest}."


def _titles(some_claims: Sequence[Claim]) -> list[str]:
    by_concept = {claim.concept: claim.title for claim in some_claims}
    return [escape(title) for title in by_concept.values()]


def _with_sources(claim: Claim, sources: Sources) -> str:
    places = dict.fromkeys(source_line(citation, sources) for citation in claim.citations)
    return f"{escape(claim.text)} — {'; '.join(places)}"
