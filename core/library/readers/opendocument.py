"""Reads OpenDocument text and slides, by reducing them to what a person sees for anydoc."""

import copy
import io
from pathlib import Path
from zipfile import ZipFile

from lxml import etree

from core.library.readers.common import elements
from core.library.readers.common.anydoc_tree import COMMENT, as_blocks, parse
from core.library.readers.common.pasted_scans import marks_by_part
from core.library.readers.common.xml import parse_xml
from core.library.reading import (
    Block,
    Paragraph,
    PasswordProtected,
    Reading,
    ReadingOptions,
    check_pages,
)

Element = etree._Element
ODF = "{{urn:oasis:names:tc:opendocument:xmlns:{}:1.0}}"
TEXT, STYLE, DRAW, OFFICE, SLIDES = map(
    ODF.format, ("text", "style", "drawing", "office", "presentation")
)
HREF = "{http://www.w3.org/1999/xlink}href"
LINES = f"{TEXT}p", f"{TEXT}h"
MARGINS = [STYLE + m + side for m in ("header", "footer") for side in ("", "-left", "-first")]
UNSEEN = [ODF.format("svg-compatible") + "*", f"{TEXT}ruby-text", f"{OFFICE}annotation-end"]
NEXT_SLIDE = "\ue000\ue001"
"""anydoc runs slides together, so one with only this text is put after each."""


def read_opendocument(path: Path, options: ReadingOptions) -> Reading:
    with ZipFile(path) as package:
        check_unlocked(package)
        content, styles, meta = (_part(package, n) for n in ("content", "styles", "meta"))
        for embedded in list(content.iter(f"{DRAW}object")):
            _show_chart(embedded, package)
        _mark_pictures(content, marks_by_part(package))
        parts = {n: package.read(n) for n in package.namelist() if n.endswith((".xml", "mimetype"))}
    title, stamp = (meta.findtext(f"*/{{*}}{name}", "") for name in ("title", "date"))
    etree.strip_elements(content, *UNSEEN, with_tail=False)
    _apply_styles(content, styles)
    if pages := list(content.iter(f"{DRAW}page")):
        check_pages(len(pages), options)
        hidden = _styles_with([content], f"{SLIDES}visibility", "hidden")
        for page in pages:
            _flatten(page, page.get(f"{DRAW}style-name") in hidden)
        return elements.slides(_deck(_convert(parts, content, slides=True)), title, stamp)
    for comment in list(content.iter(f"{OFFICE}annotation")):
        text = _comment(comment)
        comment.clear(keep_tail=True)
        comment.tag = f"{TEXT}note"
        etree.SubElement(etree.SubElement(comment, f"{TEXT}note-body"), f"{TEXT}p").text = text
    reading = elements.flowing(_convert(parts, content, slides=False), title, stamp)
    margins = dict.fromkeys(map(_text, styles.iter(*MARGINS)))
    reading.blocks[:0] = [Paragraph(text) for text in margins if text and not text.isdigit()]
    return reading


def check_unlocked(package: ZipFile) -> None:
    """Raises `PasswordProtected` if the file is encrypted."""
    manifest = "META-INF/manifest.xml"
    if manifest in package.NameToInfo and b"encryption-data" in package.read(manifest):
        raise PasswordProtected


def _part(package: ZipFile, name: str) -> Element:
    found = f"{name}.xml" in package.NameToInfo
    return parse_xml(package.read(f"{name}.xml") if found else b"<none/>")


def _convert(parts: dict[str, bytes], content: Element, slides: bool) -> list[Block]:
    data = io.BytesIO()
    with ZipFile(data, "w") as package:
        for name, part in (parts | {"content.xml": etree.tostring(content)}).items():
            package.writestr(name, part)
    return as_blocks(parse(data.getvalue(), "odp" if slides else "odt"))


def _text(element: Element) -> str:
    for gap in element.iter(f"{TEXT}s", f"{TEXT}tab", f"{TEXT}line-break"):
        gap.text = " "
    outer = (
        line for line in element.iter(*LINES) if next(line.iterancestors(*LINES), None) is None
    )
    return " ".join(" ".join("".join(line.itertext()) for line in outer).split())


def _comment(comment: Element) -> str:
    author, text = comment.findtext("{*}creator"), _text(copy.copy(comment))
    return f"{COMMENT} by {author}: {text}" if author else f"{COMMENT}: {text}"


def _styles_with(roots: list[Element], setting: str, value: str | tuple[str, ...]) -> set[str]:
    return {
        style.get(f"{STYLE}name", "")
        for root in roots
        for style in root.iter(f"{STYLE}style")
        if any(properties.get(setting, "").startswith(value) for properties in style)
    }


def raised_styles(roots: list[Element]) -> set[str]:
    """Returns the names of the styles that set text as superscript."""
    return _styles_with(roots, f"{STYLE}text-position", ("super", *"123456789"))


def _apply_styles(content: Element, styles: Element) -> None:
    roots = [content, *styles.iter(f"{OFFICE}styles")]
    hidden = _styles_with(roots, f"{TEXT}display", "none")
    raised = raised_styles(roots)
    for span in list(content.iter(f"{TEXT}span", f"{TEXT}p", f"{TEXT}h", f"{TEXT}section")):
        if span.get(f"{TEXT}style-name") in hidden or span.get(f"{TEXT}display") == "none":
            span.clear(keep_tail=True)
        elif span.get(f"{TEXT}style-name") in raised:
            span.text = elements.raised(span.text or "")


def _show_chart(embedded: Element, package: ZipFile) -> None:
    """A chart is a document of its own, with its titles and a table of its figures."""
    folder = embedded.get(HREF, "").removeprefix("./").rstrip("/")
    for chart in _part(package, f"{folder}/content").iterfind("{*}body/{*}chart"):
        frame = next(embedded.iterancestors(f"{DRAW}frame"), None)
        if frame is not None:
            frame[:] = [embedded]  # Without its preview.
        embedded.clear()
        embedded.tag = f"{DRAW}text-box"
        titles = "; ".join(map(_text, chart.iter("{*}title", "{*}subtitle")))
        etree.SubElement(embedded, f"{TEXT}p").text = f"Chart: {titles}"
        etree.strip_elements(chart, f"{DRAW}g")
        for gap in chart.findall(f".//*[@{OFFICE}value='NaN']"):
            gap.clear()
        embedded.extend(chart.iterfind("{*}chart/{*}table"))


def _mark_pictures(content: Element, marks: dict[str, str]) -> None:
    """Replaces each picture with a text box that holds its mark."""
    for frame in list(content.iter(f"{DRAW}frame")):
        names = (image.get(HREF, "") for image in frame.iterfind(f"{DRAW}image"))
        if mark := next((marks[name] for name in names if name in marks), None):
            etree.strip_elements(frame, f"{DRAW}image")
            etree.SubElement(etree.SubElement(frame, f"{DRAW}text-box"), f"{TEXT}p").text = mark


def _flatten(page: Element, hidden: bool) -> None:
    """Makes plain text of the notes and comments, and marks the end of the slide."""
    texts = [_comment(comment) for comment in page.iter("{*}annotation")]
    for name in ("header", "footer"):
        if key := page.get(f"{SLIDES}use-{name}-name"):
            stated = page.itersiblings(f"{SLIDES}{name}-decl", preceding=True)
            texts += [line.text or "" for line in stated if line.get(f"{SLIDES}name") == key]
    for notes in page.iterfind(f"{SLIDES}notes"):
        etree.strip_elements(notes, f"{TEXT}page-number", with_tail=False)
        if text := _text(notes):
            texts.append(f"Speaker notes: {text}")
    etree.strip_elements(page, f"{SLIDES}notes", "{*}annotation", with_tail=False)
    if hidden:
        texts.append("(hidden slide)")
    texts.append(NEXT_SLIDE)
    after = etree.Element(page.tag)
    page.addnext(after)
    box = etree.SubElement(etree.SubElement(after, f"{DRAW}frame"), f"{DRAW}text-box")
    for text in texts:
        etree.SubElement(box, f"{TEXT}p").text = text


def _deck(blocks: list[Block]) -> list[list[Block]]:
    deck: list[list[Block]] = [[]]
    for block in blocks:
        if block == Paragraph(NEXT_SLIDE):
            deck.append([])
        else:
            deck[-1].append(block)
    return deck[:-1]
