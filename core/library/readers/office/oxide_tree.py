"""Parses an Office file with office-oxide, into the parts of its tree that hold text."""

from typing import Literal

import msgspec
from office_oxide import Document, OfficeOxideError

from core.library.reading import PasswordProtected, Unreadable


class Node(msgspec.Struct, gc=False):
    """Any block, run of text, list item, row or cell. Each uses a few of the fields."""

    type: str = ""
    content: "list[Node] | str" = []
    level: int = 1
    placeholder_role: str = ""

    text: str = ""
    bold: bool = False
    strikethrough: bool = False
    vertical_align: str = ""
    hyperlink: str = ""

    items: "list[Node]" = []
    nested: "Node | None" = None
    ordered: bool = False
    start_number: int = 1
    style: str = ""

    rows: "list[Node]" = []
    cells: "list[Node]" = []
    is_header: bool = False
    col_span: int = 1
    row_span: int = 1

    id: int = 0
    note_id: int = 0
    comment_id: int = 0
    marker: str = ""
    author: str = ""

    @property
    def children(self) -> "list[Node]":
        return [] if isinstance(self.content, str) else self.content


class OfficeSection(msgspec.Struct):
    """A section of a Word file, a slide or a sheet."""

    title: str = ""
    elements: list[Node] = []
    speaker_notes: list[Node] = []
    hidden: bool = False
    first_page_header: Node | None = None
    header: Node | None = None
    even_page_header: Node | None = None
    first_page_footer: Node | None = None
    footer: Node | None = None
    even_page_footer: Node | None = None

    def margins(self) -> list[Node]:
        """Returns the headers and footers that the section has."""
        headers = self.first_page_header, self.header, self.even_page_header
        footers = self.first_page_footer, self.footer, self.even_page_footer
        return [margin for margin in (*headers, *footers) if margin]


class Metadata(msgspec.Struct):
    """A file's properties, and whether office-oxide lost part of its text."""

    title: str = ""
    modified: str = ""
    text_truncated: bool = False


class Tree(msgspec.Struct):
    """A whole Office file."""

    metadata: Metadata
    sections: list[OfficeSection]


def office_tree(data: bytes, kind: Literal["docx", "doc", "pptx", "ppt", "xlsx", "xls"]) -> Tree:
    """Parses an Office file, and raises `Unreadable` if it is encrypted or damaged."""
    try:
        return msgspec.json.decode(Document.from_bytes(data, kind).to_ir_json(), type=Tree)
    except OfficeOxideError as error:
        # office-oxide raises the same class for an encrypted file as for a damaged one.
        if "encrypt" in str(error).lower() or "password" in str(error).lower():
            raise PasswordProtected from error
        raise Unreadable("damaged") from error
