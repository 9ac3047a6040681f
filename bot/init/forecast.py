"""Works out what the first run would index, hold back and cost, with no model call."""

import math
from collections import Counter
from collections.abc import Iterator
from pathlib import PurePosixPath

from bot.config.settings import Settings
from core.library.folder.preview import FolderPreview
from core.llm.messages import estimate_tokens
from core.llm.prices import Price, Usage, price
from core.memory import summaries

LISTED = 15
AROUND_TOKENS = 250
"""The schema and the title that go with an opening."""
SUMMARY_TOKENS = 200
"""A line of 25 words, and room to think."""


def forecast(found: FolderPreview, settings: Settings) -> Iterator[str]:
    """Yield the lines that `init` prints about the folder and the cost of the first run."""
    passages = sum(sized.passages for sized in found.indexed)
    yield f"Would be indexed: {len(found.indexed):,} documents, in {passages:,} passages"
    tops = Counter(_top(sized.path) for sized in found.indexed)
    yield from _items([f"{top}: {count:,}" for top, count in tops.most_common()])
    if scans := sum(sized.scans for sized in found.indexed):
        how = "for OCR" if settings.ocr.enabled else "left out, since OCR is off"
        yield f"Scanned pages {how}: {scans:,}"
    yield f"Held back as credentials: {len(found.held_back):,}"
    yield from (f"  {path}: {cause}" for path, cause in found.held_back.items())
    for title, causes in {"Cannot be read": found.failed, "Skipped": found.skipped}.items():
        if causes:
            yield f"{title}: {len(causes):,}"
            yield from _items([f"{path}: {cause}" for path, cause in causes.items()])
    yield "Whoever asks sees all that you do not restrict. You will be asked about that."
    yield from _cost(found, settings)


def summaries_usd(found: FolderPreview, model: str, prices: tuple[Price, ...] = ()) -> float:
    """Estimate what summarising every document costs: on the high side, for Latin script."""
    if not found.indexed:
        return 0
    openings = [summaries.OPENING if s.scans else s.characters for s in found.indexed]
    usual = sum(min(size, summaries.OPENING) for size in openings) // len(openings)
    tokens = estimate_tokens(summaries.PROMPT + "x" * usual) + AROUND_TOKENS
    return len(openings) * price(model, Usage(input=tokens, output=SUMMARY_TOKENS), prices)


def _cost(found: FolderPreview, settings: Settings) -> Iterator[str]:
    daily = settings.budget.background_usd * (1 - summaries.KEPT_FOR_WIKI)
    if settings.memory.summaries and daily:
        usd = summaries_usd(found, settings.index_model, settings.budget.prices)
        amount = "under $0.01" if usd < 0.01 else f"about ${usd:,.2f}"
        yield f"Estimated cost of the first run: {amount}"
        yield f"  {settings.index_model} is sent each document's opening, to sum it up in a line."
        yield "  It is also sent the pictures of Office files to describe, which costs extra."
        if usd > daily:
            yield f"  At most ${daily:.2f} a day goes to that, so {math.ceil(usd / daily)} days."
        yield "  memory.summaries = false turns that off. Indexing itself is free."
    else:
        yield "Estimated cost of the first run: nothing, since summaries are off"
    yield f"  Answers are paid as they are asked, up to ${settings.budget.daily_usd:g} a day."


def _top(path: str) -> str:
    parts = PurePosixPath(path).parts
    return f"{parts[0]}/" if len(parts) > 1 else "at the top"


def _items(lines: list[str]) -> Iterator[str]:
    yield from (f"  {line}" for line in lines[:LISTED])
    if len(lines) > LISTED:
        yield f"  and {len(lines) - LISTED:,} more"
