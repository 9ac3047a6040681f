"""Reads one page of a PDF: first its lines, and later, once running heads are known, its pieces."""

from dataclasses import dataclass, field

import pymupdf

from core.library.layout.broken_lines import with_icons_marked, with_words_joined
from core.library.layout.figures import (
    LEAST_PICTURE,
    is_decoration,
    mark_for,
    place_after,
    words_above,
)
from core.library.layout.legibility import is_gibberish
from core.library.layout.lines import TextLine
from core.library.layout.pages import Piece, lay_out, lay_out_quickly, lay_out_regions
from core.library.layout.regions import Region
from core.library.layout.stamps import without_stamps
from core.library.readers.pdf.drawings import find_drawings
from core.library.readers.pdf.forms_and_comments import forms_and_comments
from core.library.readers.pdf.fractions import with_fractions
from core.library.readers.pdf.glyphs import PageText, turning
from core.library.readers.pdf.text import RUNNING_TEXT, page_text
from core.library.reading import Box, Paragraph

STAMP = 40
"""Characters that a stamp may add to a scan, besides those in its top and bottom margins."""
LEAST_SCAN = 0.06
PROSE = 300
"""A drawing with more characters of running text on it is a background."""


@dataclass
class PdfPage:
    """One page, between the reading of its lines and their layout."""

    number: int
    text: PageText
    height: float
    area: float
    regions: list[Region] | None
    """What the second pass saw, if it has been here."""
    stamps: list[str]
    additions: list[Paragraph]
    """Filled form fields and comments."""
    is_scan: bool = False
    typed: list[Box] = field(default_factory=list)
    """Where its own text stands, if only the rest of it is left for OCR."""
    is_recognised: bool = False
    """Whether it is a scan, with the hidden text that another program's OCR made of it."""
    has_broken_lines: bool = False
    """Whether parts of lines stood side by side, which puts the layout in doubt."""
    drawings: list[Region] = field(default_factory=list)

    @property
    def lines(self) -> list[TextLine]:
        """The lines of its main direction."""
        return self.text.groups[0] if self.text.groups else []

    def lay_out(self) -> tuple[list[Piece], list[Piece], bool]:
        """Returns the pieces of its body, those beside it, and whether the layout is in doubt."""
        number, least = self.number, LEAST_PICTURE * self.area
        unseen = self._unseen_pictures(least) if self.text.pictures or self.drawings else []
        marks = {
            words_above(picture, self.lines): mark_for([*filter(picture.holds, self.lines)], number)
            for picture in unseen
        }
        aside = [piece for group in self.text.groups[1:] for piece in lay_out(group, number)]
        if self.regions:
            seen = self._seen(self.regions)
            body, margins = lay_out_regions(self.lines, seen, number, least, self.height, unseen)
            aside, in_doubt = [*aside, *margins], True
        else:
            in_doubt = bool(large_pictures(self.text, self.area))
            body, side_by_side = lay_out_quickly(self.lines, number)
            in_doubt |= side_by_side or self.has_broken_lines
        for words, mark in marks.items():
            body.insert(place_after(words, body), mark)
        return body, [*aside, *self.additions], in_doubt and (bool(self.typed) or not self.is_scan)

    def _unseen_pictures(self, least: float) -> list[Region]:
        """Returns the pictures that are worth a mark, and that no region marks."""
        if self.is_scan and not self.typed:
            return []

        def figures(regions: list[Region]) -> list[Region]:
            pictures = [r for r in regions if r.kind == "picture" and r.area >= least]
            return [picture for picture in pictures if not is_decoration(picture, self.height)]

        marked = figures(self.regions or [])
        unseen = []
        for found in figures([*_bare_pictures(self.text, least), *self.drawings]):
            if any(map(found.overlaps, marked)):
                continue
            picture = found.mirrored() if self.text.is_mirrored else found
            labels = list(filter(picture.holds, self.lines))
            if sum(len(line.text) for line in labels if len(line.text) > RUNNING_TEXT) <= PROSE:
                marked.append(found)
                unseen.append(picture)
        return unseen

    def _seen(self, regions: list[Region]) -> list[Region]:
        if not self.text.is_mirrored:
            return regions
        # The model reads columns from the left, so only its tables and pictures are of use.
        kept = [region.mirrored() for region in regions if region.kind in ("table", "picture")]
        return sorted(kept, key=lambda region: region.top)


def read_page(page: pymupdf.Page, number: int, regions: list[Region] | None) -> PdfPage:
    """Takes a page's lines, bar watermarks and gibberish, and sees whether it needs OCR."""
    text = page_text(page, regions or ())
    area = text.width * text.height
    additions = forms_and_comments(page, number)
    read = PdfPage(number, text, text.height, area, regions, text.slanted, additions)
    lines = [line for group in text.groups for line in group]
    words = " ".join([line.text for line in lines])
    # A font that does not say which letters it draws leaves only the picture to read.
    if is_gibberish(words):
        text.groups, read.stamps, read.is_scan = [], [], True
        return read
    if len(words) < 400 and _is_scan(page, lines):
        read.is_scan = True
    elif words.count("\ufffd") > STAMP or any(region.kind == "scan" for region in regions or ()):
        text.groups = [[li for li in group if not is_gibberish(li.text)] for group in text.groups]
        read.is_scan, read.typed = True, _as_pictured(page, read)
    else:
        is_covered = sum(picture.area for picture in text.pictures) > area / 2
        read.is_recognised = is_covered and _has_hidden_text(page)
    if text.groups:
        text.groups[0], stamps = without_stamps(text.groups[0])
        read.stamps += stamps
        count = len(text.groups[0])
        if read.is_recognised:
            text.groups[0] = with_words_joined(text.groups[0], regions or [])
        elif text.pictures and not text.is_mirrored:
            text.groups[0] = with_icons_marked(text.groups[0], text.pictures)
        read.has_broken_lines = len(text.groups[0]) < count
        if "= " in words and text.direction == (1, 0):
            text.groups[0] = with_fractions(text.groups[0], page)
    return read


def add_drawings(page: pymupdf.Page, read: PdfPage) -> None:
    """Finds what a page draws with lines. That takes too long for the fast pass."""
    for box in find_drawings(page):
        turned = box * turning(read.text.direction)
        read.drawings.append(Region("picture", turned.x0, turned.y0, turned.x1, turned.y1))


def large_pictures(text: PageText, page_area: float) -> list[Region]:
    """Returns the pictures on a page that are large enough to be a scan, and have no text layer."""
    return _bare_pictures(text, LEAST_SCAN * page_area)


def _bare_pictures(text: PageText, least_area: float) -> list[Region]:
    """Returns the pictures that are neither a background nor a scan with a text layer."""
    lines = text.groups[0] if text.groups else []

    def text_on(picture: Region) -> int:
        box = picture.mirrored() if text.is_mirrored else picture
        return sum(len(line.text) for line in lines if box.holds(line, slack=0))

    return [p for p in text.pictures if p.area >= least_area and text_on(p) <= STAMP]


def _as_pictured(page: pymupdf.Page, read: PdfPage) -> list[Box]:
    shown = ~turning(read.text.direction) * page.rotation_matrix * (1 / page.rect.width)
    side = -1 if read.text.is_mirrored else 1
    boxes = [
        pymupdf.Rect(side * line.left, line.top, side * line.right, line.bottom).normalize() * shown
        for line in read.lines
    ]
    return [(box.x0, box.y0, box.x1, box.y1) for box in boxes]


def _has_hidden_text(page: pymupdf.Page) -> bool:
    kinds = [kind for kind, _ in page.get_bboxlog()]
    return kinds.count("ignore-text") >= max(1, kinds.count("fill-text"))


def _is_scan(page: pymupdf.Page, lines: list[TextLine]) -> bool:
    area = page.rect * page.derotation_matrix
    top, bottom = 0.12 * area.height, 0.88 * area.height
    inside = sum(len(line.text) for line in lines if line.bottom > top and line.top < bottom)
    if inside > STAMP:
        return False
    drawn = page.get_bboxlog()
    pictures = sum(abs(pymupdf.Rect(box) & area) for kind, box in drawn if "fill-im" in kind)
    # Text that was turned into outlines is a path for every letter or word.
    outlines = sum(kind == "fill-path" and box[3] - box[1] > 2 for kind, box in drawn)
    if not lines:
        return bool(pictures > 0.01 * abs(area) or outlines > 10)
    return bool(pictures > (0.5 if inside else 0.2) * abs(area))
