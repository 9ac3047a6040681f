"""Reads the text of an xlsx sheet outside its cells: comments, text boxes and charts."""

from collections.abc import Iterator
from zipfile import ZipFile

from lxml import etree

from core.library.readers.workbook.parts import links_of, parse_part


def sheet_notes(package: ZipFile, part: str) -> Iterator[str]:
    links = list(links_of(package, part))
    threaded = set()
    for thread in (parse_part(package, to) for _, kind, to in links if kind == "threadedComment"):
        for comment in thread.iter("{*}threadedComment"):
            threaded.add(comment.get("ref"))
            yield f"Comment on {comment.get('ref')}: {comment.findtext('{*}text')}"
    for _, kind, target in links:
        if kind == "comments":
            for comment in parse_part(package, target).iter("{*}comment"):
                if comment.get("ref") not in threaded:
                    yield f"Comment on {comment.get('ref')}: {_text(comment)}"
        elif kind == "drawing":
            yield from _drawn(package, target)


def _drawn(package: ZipFile, part: str) -> Iterator[str]:
    yield from _paragraphs(parse_part(package, part))
    for _, kind, target in links_of(package, part):
        if kind == "diagramData":
            yield from _paragraphs(parse_part(package, target))
        elif kind in ("chart", "chartEx"):
            chart = parse_part(package, target)
            names = (name.text for name in chart.iterfind(".//{*}tx//{*}v") if name.text)
            if labels := dict.fromkeys([*_paragraphs(chart), *names]):
                yield f"Chart: {'; '.join(labels)}"


def _paragraphs(root: etree._Element) -> Iterator[str]:
    etree.strip_elements(root, "{*}Fallback")
    return filter(None, map(_text, root.iter("{*}p")))


def _text(element: etree._Element) -> str:
    runs = (run.text or " " for run in element.iter("{*}t", "{*}br"))
    return " ".join("".join(runs).split())
