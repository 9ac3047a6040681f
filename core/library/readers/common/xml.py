"""Parses the XML inside Office and OpenDocument files."""

from lxml import etree

PARSER = etree.XMLParser(resolve_entities=False, huge_tree=True)


def parse_xml(data: bytes) -> etree._Element:
    """Parses XML without resolving entities, which could pull in other files."""
    return etree.fromstring(data, PARSER)
