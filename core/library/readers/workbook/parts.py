"""Parses the XML parts of an xlsx file, and follows the links between them."""

import posixpath
from collections.abc import Iterator
from zipfile import ZipFile

from lxml import etree

from core.library.readers.common.xml import parse_xml


def parse_part(package: ZipFile, part: str) -> etree._Element:
    return parse_xml(package.read(part))


def links_of(package: ZipFile, part: str) -> Iterator[tuple[str, str, str]]:
    """Yields the id, kind and path of each part that `part` refers to."""
    folder, name = posixpath.split(part)
    listing = posixpath.join(folder, "_rels", f"{name}.rels")
    for link in parse_part(package, listing) if listing in package.NameToInfo else ():
        target = posixpath.normpath(posixpath.join(folder, link.get("Target", ""))).lstrip("/")
        if target in package.NameToInfo:
            yield link.get("Id", ""), posixpath.basename(link.get("Type", "")), target
