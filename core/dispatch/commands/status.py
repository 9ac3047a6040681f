"""`status`, in a chat and at the command line: facts for JSON, and lines of text made of them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import Any

from core.access import Scope
from core.chat.rendering.escaping import escape
from core.dispatch import pending_settings
from core.dispatch.access_gate import Asker
from core.learning.formatting import count
from core.library.history import stored
from core.library.library import Library
from core.library.search.engine import SearchEngine
from core.llm.claude import Claude
from core.llm.ledger import Ledger
from core.memory.status import memory_status
from core.store.database import Queries

Facts = dict[str, Any]
LISTED_IN_CHAT = 10
STARTING = "Index: I am catching up with the folder, and questions wait until I have"
ITEM = "  "
"""Marks a line as an item of the list above it."""


async def status(library: Library, claude: Claude, asker: Asker, is_starting: bool = False) -> str:
    """Write the reply to `status` in a chat. Only an approver is told the spend.

    While the service `is_starting` it names no file, since what is restricted may have moved.
    """
    if is_starting:
        lines = [STARTING, *model_lines(model_facts(claude))]
        return "\n".join(map(_as_bullet, lines))
    folder = await folder_facts(library, asker.scope)
    if folder["missing"]:
        folder["missing"] = "my operator can see why"
    lines = [*folder_lines(folder, LISTED_IN_CHAT), *model_lines(model_facts(claude))]
    lines += history_lines(await history_facts(library, asker.scope), LISTED_IN_CHAT)
    lines += memory_lines(await memory_facts(library.db, asker.scope))
    if asker.is_approver:
        lines += spend_lines(await spend_facts(claude.ledger))
    if asker.is_approver and not asker.is_operator:
        pending = asdict(await pending_settings.load(library.db))
        pending["problem"] = pending["problem"] and "my operator can see why"
        lines += pending_settings.lines(pending)
    return "\n".join(map(_as_bullet, lines))


def _as_bullet(line: str) -> str:
    indent = ITEM if line.startswith(ITEM) else ""
    return f"{indent}- {escape(line)}"


async def folder_facts(library: Library, scope: Scope, vectors: bool = True) -> Facts:
    """Gather what is indexed and what is not. `vectors` has the embedding model loaded."""
    facts = asdict(await library.folder_status(scope))
    return {**facts, "vectors": await _vector_facts(library.search) if vectors else None}


async def _vector_facts(engine: SearchEngine) -> Facts:
    search = await engine.status()
    share = search.vectors / search.passages if search.passages else 1
    return {"model": search.model, "share": round(share, 4), "problem": search.problem}


async def history_facts(library: Library, scope: Scope) -> list[Facts]:
    return [asdict(channel) for channel in await stored.counts(library.db, scope)]


def model_facts(claude: Claude) -> Facts:
    return {"query": claude.query_model, "index": claude.index_model, "has_key": claude.available}


async def memory_facts(db: Queries, scope: Scope) -> Facts:
    return asdict(await memory_status(db, scope))


async def spend_facts(ledger: Ledger) -> Facts:
    return {
        "today": [asdict(spend) for spend in await ledger.spend()],
        "last_30_days_usd": sum(spend.usd for spend in await ledger.spend(30)),
        "left_usd": {budget: await ledger.left(budget) for budget in ledger.caps},
        "caps_usd": ledger.caps,
    }


def folder_lines(facts: Facts, most: int | None = None) -> Iterator[str]:
    """Describe the folder. Each list of files is cut after `most` entries."""
    if facts["missing"]:
        yield f"The folder cannot be read ({facts['missing']}). The index is kept as it was."
    yield f"Documents: {facts['documents']:,}, in {facts['passages']:,} passages"
    yield f"Index: {_age(facts['age'])}"
    yield from map(_named_folder_line, facts["folders"])
    vectors = facts["vectors"]
    if vectors and vectors["problem"]:
        yield f"Search: by words alone ({vectors['problem']})"
    elif vectors:
        yield f"Search: by words and meaning, with vectors for {int(vectors['share'] * 100)}%"
    if facts["ocr_waiting"]:
        cause = f" ({facts['ocr_problem']})" if facts["ocr_problem"] else ""
        yield f"Pages waiting for OCR: {facts['ocr_waiting']:,}{cause}"
    if facts["layout_waiting"]:
        share = f"{facts['layout_waiting']:,} of {facts['layout_pages']:,}"
        yield f"Pages waiting for a check of their tables and columns: {share}"
    lists = {
        "Could not be read": facts["failed"],
        "Read in part": facts["incomplete"],
        "Held back as credentials (a ! line in .threadloreignore lets one in)": facts["held_back"],
        "Cloud-drive links, whose text is missing": dict.fromkeys(facts["stubs"], ""),
        "Left a restricted folder, hidden until released": dict.fromkeys(facts["kept"], ""),
    }
    for title, causes in lists.items():
        yield from _listed(title, causes, most)


def _named_folder_line(facts: Facts) -> str:
    """Describe a further folder or a drive: its documents, its last sync and what is wrong."""
    last = "never synced" if facts["age"] is None else _age(facts["age"], "last synced")
    line = f"{facts['kind'].title()} {facts['name']}: documents: {facts['documents']:,}, {last}"
    if facts["problem"]:
        line += f". Not up to date: {facts['problem']}"
    return line


def history_lines(channels: Sequence[Facts], most: int | None = None) -> Iterator[str]:
    counts = {
        f"#{one['name']} ({one['id']})": count(one["messages"], "message") for one in channels
    }
    return _listed("Channels whose history is searched here", counts, most)


def model_lines(facts: Facts) -> Iterator[str]:
    lack = "" if facts["has_key"] else " (no API key, so replies are passages only)"
    yield f"Models: {facts['query']} for answers, {facts['index']} for upkeep{lack}"


def memory_lines(facts: Facts) -> Iterator[str]:
    yield f"Concepts: {facts['concepts']:,}, claims: {facts['claims']:,}"
    yield f"Saved answers: {facts['saved_answers']:,}, notes: {facts['notes']:,}"
    yield f"Hit rate: {facts['hit_rate']:.0%} ({facts['hits']:,} of {facts['questions']:,})"
    yield f"Tokens saved: {facts['tokens_saved']:,}, net of what memory cost"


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


def _age(seconds: float | None, verb: str = "checked") -> str:
    if seconds is None:
        return "not built yet"
    for unit, size in (("days", 86400), ("hours", 3600), ("minutes", 60), ("seconds", 1)):
        if seconds >= 2 * size:
            return f"{verb} {seconds // size:.0f} {unit} ago"
    return f"{verb} just now"
