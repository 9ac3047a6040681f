"""Parses the XML inside Office and OpenDocument files."""

from lxml import etree

PARSER = etree.XMLParser(resolve_entities=False, huge_tree=True)


def parse_xml(data: bytes) -> etree._Element:
    return etree.fromstring(data, PARSER)
