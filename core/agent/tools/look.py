"""The `look` tool, which shows the model a page or a picture as a person would see it."""

from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import PositiveInt

from core.agent.citations.pictures import picture_citation
from core.agent.context import AnswerContext
from core.agent.tools.document_lookup import find_attachment, open_document
from core.agent.tools.tool import Images, Tool, ToolError
from core.library.attachments import Attachment
from core.library.documents import Document, Passage
from core.library.picture_marks import picture_numbers
from core.library.picture_views import Part, Picture, has_pages, may_hold_pictures
from core.library.reading import Unreadable
from core.llm.messages import image_block, text_block

MOST_IN_A_CALL = 4
MOST_IN_AN_ANSWER = 16
"""At a megabyte each, these and the attached ones stay within the API's 32 MB for a request."""


@dataclass(frozen=True, slots=True)
class _Place:
    """Where a picture stands. `picture` is its number in an Office file."""

    page: int | None
    locator: str
    picture: int | None = None


class Look(Tool):
    """Shows you a page of a PDF, a scan or an image file, or the pictures of a Word file, deck or
    workbook, in the folder or attached. Use it for charts, diagrams, photos and layout. You get
    at most 10 calls in a turn and 16 pictures for an answer, so choose the pages first."""

    name = "look"
    document: str
    page: PositiveInt = 1
    """The page or slide, counted from the file's first. In a file without pages, such as a Word
    file, the N of ⟦picture N⟧."""
    picture: PositiveInt | None = None
    """The N of ⟦picture N⟧, to see only that one of a slide's pictures."""
    part: Part = "all"
    """A corner to enlarge, when the print is too small to read."""

    async def run(self, context: AnswerContext) -> Images:
        library, scope = context.library, context.question.scope
        source = find_attachment(context, self.document) or await open_document(
            context, self.document
        )
        if isinstance(source, Attachment):
            name, places = source.name, self._places(source.name, source.passages, None)
        else:
            passages = (
                [] if has_pages(source.path) else await library.catalog.passages(scope, source)
            )
            name, places = source.path, self._places(source.path, passages, source.pages)
        places, others = places[:MOST_IN_A_CALL], places[MOST_IN_A_CALL:]
        if context.looks + len(places) > MOST_IN_AN_ANSWER:
            raise ToolError(f"At most {MOST_IN_AN_ANSWER} pictures can be shown for one answer.")
        context.looks += len(places)
        self.announce(context, f"Looking at {name}, {places[0].locator}")
        try:
            views = [await self._view(context, source, place) for place in places]
        except Unreadable as cause:
            raise ToolError(f"Could not show {name}: {cause}.") from None
        blocks, citable = [], []
        for place, view in zip(places, views, strict=True):
            image = image_block(view.data, view.media_type)
            blocks += [text_block(f"{name}, {place.locator}:"), image]
            citation = picture_citation(source, place.page, place.locator, place.picture)
            citable.append(context.show_picture(citation, image))
        if others:
            numbers = ", ".join(str(place.picture) for place in others)
            blocks.append(text_block(f"Not shown: pictures {numbers}. Ask for one with `picture`."))
        return Images(blocks, citable)

    async def _view(
        self, context: AnswerContext, source: Document | Attachment, place: _Place
    ) -> Picture:
        library, scope = context.library, context.question.scope
        number = place.picture or self.page
        if isinstance(source, Attachment):
            return await library.attachments.view(scope, source, number, self.part)
        return await library.pictures.view(scope, source, number, self.part)

    def _places(self, name: str, passages: Sequence[Passage], pages: int | None) -> list[_Place]:
        """Find what the call asks for, or raise ToolError with what there is instead."""
        if has_pages(name):
            if pages and self.page > pages:
                raise ToolError(f"There is no page {self.page}. {name} ends on page {pages}.")
            return [_Place(self.page, f"page {self.page}")]
        marked = [
            _place(passage, number)
            for passage in passages
            for number in picture_numbers(passage.text)
        ]
        if not (marked and may_hold_pictures(name)):
            raise ToolError(f"{name} has no picture that can be shown. Use read for its text.")
        found = [place for place in marked if (place.page or place.picture) == self.page]
        if self.picture:
            found = [place for place in [*found, *marked] if place.picture == self.picture][:1]
        if not found:
            listed = "; ".join(dict.fromkeys(place.locator for place in marked[:50]))
            raise ToolError(f"There is no picture there. {name} has: {listed}.")
        return list(dict.fromkeys(found))


def _place(passage: Passage, number: int) -> _Place:
    picture = f"picture {number}"
    on_slide = passage.page and passage.locator != picture
    return _Place(passage.page, f"{passage.locator}, {picture}" if on_slide else picture, number)
