"""`wiki TOPIC`: one concept, as far as the asker's scope may see it."""

from collections.abc import Sequence

from core.chat.progress import OnProgress
from core.chat.rendering.markdown import escape
from core.dispatch.desk import Desk, Request
from core.dispatch.replies.answer_post import source_line
from core.memory.keyword_ranking import asked_terms
from core.memory.wiki import claims
from core.memory.wiki.claims import Claim

MOST_CLAIMS = 15
MOST_CONCEPTS = 40


async def wiki(desk: Desk, request: Request, _: OnProgress) -> str:
    db, scope, topic = desk.db, request.asker.scope, request.text
    if not topic:
        return _contents(await claims.every(db, scope))
    near = await claims.about(db, scope, asked_terms(topic), MOST_CLAIMS)
    held = await claims.under(db, scope, [topic]) or await claims.under(
        db, scope, [claim.title for claim in near[:1]]
    )
    if not held:
        return "The wiki has nothing on that yet. Ask me about it, and I will file what I find."
    shown = await claims.labelled(desk.library, scope, held[-MOST_CLAIMS:])
    opposed = await claims.by_id(db, scope, [other for c in shown for other in c.disagrees])
    rivals = {c.id: c for c in await claims.labelled(desk.library, scope, opposed)}
    lines = [f"**{escape(held[0].title)}**", ""]
    for claim in shown:
        lines.append(f"- {_told(claim, desk)}")
        lines += (
            f"  - ⚠️ Disagrees: {_told(rivals[i], desk)}" for i in claim.disagrees if i in rivals
        )
    if len(held) > len(shown):
        lines.append(f"- and {len(held) - len(shown)} earlier claims")
    linked = await claims.under(db, scope, {link for claim in shown for link in claim.links})
    if others := _titles([c for c in (*linked, *near) if c.concept != held[0].concept]):
        lines += ["", f"See also: {', '.join(others[:MOST_CLAIMS])}"]
    return "\n".join(lines)


def _contents(held: Sequence[Claim]) -> str:
    if not (titles := _titles(held[::-1])):
        return "The wiki is empty. It grows as I answer questions."
    more = f" and {len(titles) - MOST_CONCEPTS:,} more" * (len(titles) > MOST_CONCEPTS)
    return f"Say `wiki` and a topic. The newest are: {', '.join(titles[:MOST_CONCEPTS])}{more}."


def _titles(held: Sequence[Claim]) -> list[str]:
    return [escape(title) for title in {claim.concept: claim.title for claim in held}.values()]


def _told(claim: Claim, desk: Desk) -> str:
    places = dict.fromkeys(source_line(c, desk.options.base_url) for c in claim.citations)
    return f"{escape(claim.text)} — {'; '.join(places)}"
