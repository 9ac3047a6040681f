"""The `look` tool, which shows the model a page or a picture as a person would see it."""

import asyncio
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Annotated

from pydantic import Field, PositiveInt

from core.agent.citations.pictures import ShownPicture, page_label, picture_citation
from core.agent.context import AnswerContext
from core.agent.tools.document_lookup import find_attachment, open_document
from core.agent.tools.read import page_ranges
from core.agent.tools.tool import Images, Tool, ToolError
from core.library.attachments import Attachment
from core.library.documents import Document, Passage
from core.library.picture_marks import picture_numbers
from core.library.picture_views import Area, Part, Picture, has_pages, may_hold_pictures
from core.library.reading import Unreadable
from core.llm.messages import image_block, text_block

MOST_IN_A_CALL = 4
MOST_IN_AN_ANSWER = 16
"""At a megabyte each, these and the attached ones stay within the API's 32 MB for a request."""
SHEET_SIZES = (1, 4, 6, 9, 12)
"""How many pages a contact sheet may hold. A call takes the least that shows all of its pages."""
LEAST_AREA = 0.015
Percent = Annotated[float, Field(ge=0, le=100)]


@dataclass(frozen=True, slots=True)
class _Place:
    """Where a picture stands. `picture` is its number in an Office file."""

    page: int | None
    locator: str
    picture: int | None = None

    @property
    def number(self) -> int:
        """What its file counts it by."""
        return self.picture or self.page or 1


class Look(Tool):
    """Shows you a page of a PDF, a scan or an image file, or the pictures of a Word file, deck or
    workbook, in the folder or attached. Use it for charts, diagrams, photos and layout. You get
    at most 10 calls in a turn and 16 images for an answer."""

    name = "look"
    document: str
    page: PositiveInt = 1
    """The page or slide, counted from the file's first. In a file without pages, such as a Word
    file, the N of ⟦picture N⟧."""
    pages: str = Field(default="", max_length=100)
    """Such as "1-48" or "3-6, 20": up to 48 pages, shown small on 4 images, to count or find
    things across them. Up to four pages come at full size."""
    picture: PositiveInt | None = None
    """The N of ⟦picture N⟧, to see only that one of a slide's pictures."""
    part: Part = "all"
    """A corner to enlarge, when the print is too small to read."""
    area: list[Percent] | None = Field(default=None, min_length=4, max_length=4)
    """Or any part to enlarge: left, top, right, bottom, in percent of the page."""

    async def run(self, context: AnswerContext) -> Images:
        source = find_attachment(context, self.document) or await open_document(
            context, self.document
        )
        name = source.name if isinstance(source, Attachment) else source.path
        places = await self._places(context, source, name)
        size = self._places_to_an_image(len(places))
        groups = [places[at : at + size] for at in range(0, len(places), size)][:MOST_IN_A_CALL]
        if (left := MOST_IN_AN_ANSWER - context.looks) <= 0:
            raise ToolError(f"At most {MOST_IN_AN_ANSWER} pictures can be shown for one answer.")
        groups, part = groups[:left], self._part(len(places))
        context.looks += len(groups)
        self.announce(context, f"Looking at {name}, {_span(list(chain(*groups)))}")
        try:
            views = [await _view(context, source, group, part) for group in groups]
        except Unreadable as cause:
            raise ToolError(f"Could not show {name}: {cause}.") from None
        printed = {}
        if isinstance(source, Document):
            printed = await context.library.catalog.printed_numbers(context.question.scope, source)
        blocks, citable = [], []
        for group, view in zip(groups, views, strict=True):
            image = image_block(view.data, view.media_type)
            label = f"{name}, {_label(group, part, printed)}"
            blocks += [text_block(f"{label}:"), image]
            citations = (picture_citation(source, p.page, p.locator, p.picture) for p in group)
            citable += context.show_picture(ShownPicture(image, label, tuple(citations)))
        if others := places[size * len(groups) :]:
            blocks.append(text_block(self._not_shown(others)))
        return Images(blocks, citable)

    def _places_to_an_image(self, count: int) -> int:
        if not self.pages.strip():
            return 1
        size = next((n for n in SHEET_SIZES if count <= n * MOST_IN_A_CALL), None)
        # The sheets are filled evenly, so that none is spent on a last page.
        return math.ceil(count / math.ceil(count / size)) if size else SHEET_SIZES[-1]

    def _part(self, places: int) -> Part | Area:
        if self.pages.strip() and places > 1 and (self.area or self.part != "all"):
            raise ToolError("Only one page at a time can be enlarged.")
        if not self.area:
            return self.part
        left, top, right, bottom = (percent / 100 for percent in self.area)
        if min(right - left, bottom - top) < LEAST_AREA:
            raise ToolError("Give left, top, right, bottom, at least 2 apart: [50, 0, 100, 30].")
        return left, top, right, bottom

    def _not_shown(self, others: Sequence[_Place]) -> str:
        if self.pages.strip():
            return f"Not shown: {_span(others)}."
        numbers = ", ".join(str(place.picture) for place in others)
        return f"Not shown: pictures {numbers}. Ask for one with `picture`."

    async def _places(
        self, context: AnswerContext, source: Document | Attachment, name: str
    ) -> list[_Place]:
        """Find what the call asks for, or raise ToolError with what there is instead."""
        wanted = page_ranges(self.pages) or [range(self.page, self.page + 1)]
        if has_pages(name):
            return await asyncio.to_thread(self._pages, source, name, wanted)
        marked = await _marked_places(context, source) if may_hold_pictures(name) else []
        if not marked:
            raise ToolError(f"{name} has no picture that can be shown. Use read for its text.")
        found = [p for p in marked if any((p.page or p.picture) in pages for pages in wanted)]
        if self.picture:
            found = [place for place in [*found, *marked] if place.picture == self.picture][:1]
        if not found:
            listed = "; ".join(dict.fromkeys(place.locator for place in marked[:50]))
            raise ToolError(f"There is no picture there. {name} has: {listed}.")
        return list(dict.fromkeys(found))

    def _pages(self, source: Document | Attachment, name: str, wanted: list[range]) -> list[_Place]:
        first = min(pages.start for pages in wanted)
        if isinstance(source, Attachment):
            # Its length is not stored. A single page beyond its text is refused when it is drawn.
            last = max([first, *(passage.page or 1 for passage in source.passages)])
        else:
            last = source.pages or first
        numbers = [n for n in range(max(first, 1), last + 1) if any(n in p for p in wanted)]
        if not numbers:
            raise ToolError(f"There is no page {first}. {name} ends on page {last}.")
        return [_Place(number, f"page {number}") for number in numbers]


async def _view(
    context: AnswerContext, source: Document | Attachment, places: list[_Place], part: Part | Area
) -> Picture:
    """Render one place, or several as a contact sheet."""
    library, scope = context.library, context.question.scope
    if len(places) > 1:
        labels = {place.number: place.locator for place in places}
        if isinstance(source, Attachment):
            return await library.attachments.contact_sheet(scope, source, labels)
        return await library.pictures.contact_sheet(scope, source, labels)
    if isinstance(source, Attachment):
        return await library.attachments.view(scope, source, places[0].number, part)
    return await library.pictures.view(scope, source, places[0].number, part)


def _label(places: Sequence[_Place], part: Part | Area, printed: Mapping[int, str]) -> str:
    """Say what an image shows, so that a part is not taken for the whole page."""
    if len(places) > 1:
        return f"{_span(places)}, shown small"
    (place,) = places
    whole = place.locator if place.picture else page_label(place.number, printed)
    if part == "all":
        return whole
    if isinstance(part, str):
        return f"{whole}, only its {part} corner, enlarged"
    left, top, right, bottom = part
    return f"{whole}, only {left:.0%}-{right:.0%} across and {top:.0%}-{bottom:.0%} down, enlarged"


def _span(places: Sequence[_Place]) -> str:
    """Name the places, as a range if there is no gap between them."""
    if len(places) > 1 and places[-1].number - places[0].number == len(places) - 1:
        return f"{places[0].locator} to {places[-1].locator}"
    return "; ".join(place.locator for place in places)


async def _marked_places(context: AnswerContext, source: Document | Attachment) -> list[_Place]:
    if isinstance(source, Attachment):
        passages = source.passages
    else:
        passages = await context.library.catalog.whole(context.question.scope, source)
    return await asyncio.to_thread(_marked, passages)


def _marked(passages: Sequence[Passage]) -> list[_Place]:
    return [_place(p, number) for p in passages for number in picture_numbers(p.text)]


def _place(passage: Passage, number: int) -> _Place:
    picture = f"picture {number}"
    on_slide = passage.page and passage.locator != picture
    return _Place(passage.page, f"{passage.locator}, {picture}" if on_slide else picture, number)
