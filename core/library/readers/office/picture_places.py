"""Writes a mark into a Word file or a deck wherever a picture stands."""

import copy
import posixpath
import re
from collections.abc import Iterator, Mapping
from urllib.parse import unquote
from zipfile import ZipFile

from lxml import etree

from core.library.readers.common.xml import parse_xml

Element = etree._Element
BODY = re.compile(r"word/document\d*\.xml|ppt/slides/[^/]+\.xml")
"""Headers, footers and slide masters are left out. Their pictures are logos and backgrounds."""


def mark_pictures(root: Element, name: str, package: ZipFile, marks: Mapping[str, str]) -> None:
    """Adds a line of text after each picture in the part `name`. `marks` is by picture's name."""
    targets = _targets(name, package)
    places: dict[tuple[Element, str], None] = {}
    for picture in root.iter("{*}blip", "{*}imagedata"):
        ids = (value for key, value in picture.items() if str(key).endswith(("}embed", "}id")))
        mark = marks.get(targets.get(str(next(ids, "")), ""))
        is_deleted = next(picture.iterancestors("{*}del", "{*}moveFrom"), None) is not None
        if mark and not is_deleted:
            places |= {(holder, mark): None for holder in _holder(picture, root)}
    for holder, mark in reversed(places):
        if name.startswith("word/"):
            holder.addnext(_paragraph(holder, mark))
        elif etree.QName(holder).localname == "spTree":
            holder.append(_text_box(holder, mark))
        else:
            holder.addnext(_text_box(holder, mark))


def _targets(name: str, package: ZipFile) -> dict[str, str]:
    """Returns the name of each part that this one refers to, by the id that it uses for it."""
    folder, file = posixpath.split(name)
    listing = f"{folder}/_rels/{file}.rels"
    if listing not in package.NameToInfo:
        return {}
    targets = {}
    for link in parse_xml(package.read(listing)).iter("{*}Relationship"):
        target = posixpath.join("/", folder, unquote(link.get("Target", "")))
        targets[link.get("Id", "")] = posixpath.normpath(target).lstrip("/")
    return targets


def _holder(picture: Element, root: Element) -> Iterator[Element]:
    """Yields the outermost paragraph or shape that holds a picture, or else the whole slide."""
    outermost_first = list(picture.iterancestors())[::-1]
    for element in outermost_first:
        parent = element.getparent()
        is_shape = parent is not None and etree.QName(parent).localname == "spTree"
        if is_shape or etree.QName(element).localname == "p":
            yield element
            return
    # A slide that was exported as a picture often has it as its background.
    yield from root.iterfind("{*}cSld/{*}spTree")


def _paragraph(beside: Element, text: str) -> Element:
    word = f"{{{etree.QName(beside).namespace}}}"
    paragraph = etree.Element(f"{word}p")
    etree.SubElement(etree.SubElement(paragraph, f"{word}r"), f"{word}t").text = text
    return paragraph


def _text_box(beside: Element, text: str) -> Element:
    """Makes a shape with this text, at the place of another, so that it is read in its turn."""
    names = beside.getroottree().getroot().nsmap
    slide = f"{{{names.get('p', 'http://schemas.openxmlformats.org/presentationml/2006/main')}}}"
    drawing = f"{{{names.get('a', 'http://schemas.openxmlformats.org/drawingml/2006/main')}}}"
    shape = etree.Element(f"{slide}sp")
    properties = etree.SubElement(shape, f"{slide}spPr")
    properties.extend(map(copy.deepcopy, beside.findall(f"*/{drawing}xfrm")))
    paragraph = etree.SubElement(etree.SubElement(shape, f"{slide}txBody"), f"{drawing}p")
    etree.SubElement(etree.SubElement(paragraph, f"{drawing}r"), f"{drawing}t").text = text
    return shape
