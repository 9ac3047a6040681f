"""What `status` says, in a chat and at the command line, as far as a scope may know."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import Any

from core.access import Scope
from core.chat.progress import OnProgress
from core.chat.rendering.markdown import escape
from core.dispatch.desk import Desk, Request
from core.library.folder.status import folder_status

Facts = dict[str, Any]
LISTED_IN_CHAT = 10
ITEM = "  "
"""Marks a line as an item of the list above it."""


async def status(desk: Desk, request: Request, _: OnProgress) -> str:
    scope = request.asker.scope
    facts = await folder_facts(desk, scope)
    if facts["missing"]:
        facts["missing"] = "my operator can see why"
    lines = [*folder_lines(facts, LISTED_IN_CHAT), *model_lines(model_facts(desk))]
    lines += memory_lines(await memory_facts(desk, scope))
    if request.asker.is_approver:
        lines += spend_lines(await spend_facts(desk))
    return "\n".join(f"{ITEM * line.startswith(ITEM)}- {escape(line)}" for line in lines)


async def folder_facts(desk: Desk, scope: Scope, vectors: bool = True) -> Facts:
    """To tell of the vectors, the embedding model has to be loaded."""
    facts = asdict(await folder_status(desk.library, scope))
    return {**facts, "vectors": await _vector_facts(desk) if vectors else None}


async def _vector_facts(desk: Desk) -> Facts:
    search = await desk.library.search.status()
    share = search.vectors / search.passages if search.passages else 1
    return {"model": search.model, "share": round(share, 4), "problem": search.problem}


def model_facts(desk: Desk) -> Facts:
    claude = desk.claude
    return {"query": claude.query_model, "index": claude.index_model, "has_key": claude.available}


async def memory_facts(desk: Desk, scope: Scope) -> Facts:
    return asdict(await desk.memory.status(scope))


async def spend_facts(desk: Desk) -> Facts:
    ledger = desk.claude.ledger
    return {
        "today": [asdict(spend) for spend in await ledger.spend()],
        "last_30_days_usd": sum(spend.usd for spend in await ledger.spend(30)),
        "left_usd": {budget: await ledger.left(budget) for budget in ledger.caps},
        "caps_usd": ledger.caps,
    }


def folder_lines(facts: Facts, most: int | None = None) -> Iterator[str]:
    if facts["missing"]:
        yield f"The folder cannot be read ({facts['missing']}). The index is kept as it was."
    yield f"Documents: {facts['documents']:,}, in {facts['passages']:,} passages"
    yield f"Index: {_age(facts['age'])}"
    vectors = facts["vectors"]
    if vectors and vectors["problem"]:
        yield f"Search: by words alone ({vectors['problem']})"
    elif vectors:
        yield f"Search: by words and meaning, with vectors for {int(vectors['share'] * 100)}%"
    if facts["ocr_waiting"]:
        cause = f" ({facts['ocr_problem']})" if facts["ocr_problem"] else ""
        yield f"Pages waiting for OCR: {facts['ocr_waiting']:,}{cause}"
    lists = {
        "Could not be read": facts["failed"],
        "Read in part": facts["incomplete"],
        "Held back as credentials (a ! line in .threadloreignore lets one in)": facts["held_back"],
        "Cloud-drive links, whose text is missing": dict.fromkeys(facts["stubs"], ""),
        "Left a restricted folder, hidden until released": dict.fromkeys(facts["kept"], ""),
    }
    for title, causes in lists.items():
        yield from _listed(title, causes, most)


def model_lines(facts: Facts) -> Iterator[str]:
    lack = "" if facts["has_key"] else " (no API key, so replies are passages only)"
    yield f"Models: {facts['query']} for answers, {facts['index']} for upkeep{lack}"


def memory_lines(facts: Facts) -> Iterator[str]:
    yield f"Concepts: {facts['concepts']:,}, claims: {facts['claims']:,}"
    yield f"Saved answers: {facts['saved_answers']:,}, notes: {facts['notes']:,}"
    yield f"Hit rate: {facts['hit_rate']:.0%} ({facts['hits']:,} of {facts['questions']:,})"
    yield f"Tokens saved: {facts['tokens_saved']:,}"


def spend_lines(facts: Facts) -> Iterator[str]:
    today, month = sum(spend["usd"] for spend in facts["today"]), facts["last_30_days_usd"]
    left, cap = facts["left_usd"]["answers"], facts["caps_usd"]["answers"]
    yield f"Spend: ${today:.2f} today, ${month:.2f} in 30 days"
    yield f"{ITEM}left for answers today: ${left:.2f} of ${cap:g}"
    for spend in facts["today"]:
        yield f"{ITEM}{spend['purpose']}: ${spend['usd']:.4f}, calls: {spend['calls']:,}"


def _listed(title: str, causes: Mapping[str, str], most: int | None) -> Iterator[str]:
    if causes:
        yield f"{title}: {len(causes):,}"
    for path, cause in list(causes.items())[:most]:
        yield ITEM + " ".join(f"{path}: {cause}".removesuffix(": ").splitlines())
    if most and len(causes) > most:
        yield f"{ITEM}and {len(causes) - most:,} more"


def _age(seconds: float | None) -> str:
    if seconds is None:
        return "not built yet"
    units = (("days", 86400), ("hours", 3600), ("minutes", 60))
    unit, size = next(((u, s) for u, s in units if seconds >= 2 * s), ("seconds", 1))
    return f"checked {seconds // size:.0f} {unit} ago" if seconds >= 2 else "checked just now"
