"""Prepares a docx or pptx file, so that office-oxide neither drops nor misreads any of it."""

import io
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from zipfile import ZipFile

from lxml import etree

from core.library.readers.common.pasted_scans import marks_by_part
from core.library.readers.common.xml import parse_xml
from core.library.readers.office.charts import spell_out
from core.library.readers.office.equations import spell_out_equations
from core.library.readers.office.picture_places import BODY, mark_pictures

CHART = re.compile(r".*/charts/chart[^/]*\.xml")
DELETED = re.compile(rb"<w:del [^>]*/>")
"""Marks a whole row or paragraph. Deleted words stand inside the tag."""
DELETED_WHOLE = "//w:tr[w:trPr/w:del] | //w:p[w:pPr/w:rPr/w:del and not(.//w:t or w:pPr/w:sectPr)]"
SYMBOLS = {
    "Wingdings": dict(zip("þýx¨oqüûà", "☒☒☒☐☐☐✓✗→", strict=True)),
    "Wingdings 2": dict(zip("RST£PO", "☒☒☒☐✓✗", strict=True)),
    "Symbol": dict(zip("³£¹±´¸°»®-abgdmpDSW", "≥≤≠±×÷°≈→−αβγδμπΔΣΩ", strict=True)),
}


def _symbol(tag: re.Match[str]) -> str:
    """Replaces a symbol with its Unicode character.

    Word stores such a character as a font and a place in it.
    """
    attributes = dict(re.findall(r'w:(\w+)="([^"]*)"', tag[0]))
    place = chr(int(attributes.get("char", "20"), 16) & 0xFF)
    return f"<w:t>{SYMBOLS.get(attributes.get('font', ''), {}).get(place, ' ')}</w:t>"


def _late_row(row: re.Match[str]) -> str:
    return row[2] + "<w:tc><w:p/></w:tc>" * int(row[1])


REWRITES: dict[str, str | Callable[[re.Match[str]], str]] = {
    r"<w:sym [^>]*/>": _symbol,
    r'<w:gridBefore w:val="(\d\d?)" ?/>(.*?</w:trPr>)': _late_row,
    r"<w:dstrike\b": "<w:strike",
    r"<w:ptab [^>]*/>": "<w:tab/>",
    r'<w:pStyle w:val="Title" ?/>': r'\g<0><w:outlineLvl w:val="0"/>',
    # The words under a reading aid.
    r"<w:ruby>.*?<w:rubyBase>(.*?)</w:rubyBase>\s*</w:ruby>": r"</w:r>\1<w:r>",
}


def _drop_deleted(document: etree._Element) -> None:
    """Removes deleted rows and paragraphs.

    A deleted clause would keep its number, and make every later one wrong.
    """
    for element in document.xpath(DELETED_WHOLE, namespaces={"w": document.nsmap["w"]}):
        element.tag = "deleted"
    etree.strip_elements(document, "deleted")


def _edited(part: bytes, edit: Callable[[etree._Element], None]) -> bytes:
    root = parse_xml(part)
    edit(root)
    return etree.tostring(root, encoding="utf-8")


def prepared(path: Path) -> bytes:
    """Returns a rewritten copy of the file for office-oxide to read.

    Pictures and videos are emptied, since they would take ten times their size in memory. A
    mark says where each picture stood.
    """
    data = io.BytesIO()
    with ZipFile(path) as source, ZipFile(data, "w") as package:
        marks = marks_by_part(source)
        for name in dict.fromkeys(source.namelist()):
            part = b"" if "/media/" in name else source.read(name)
            if CHART.fullmatch(name):
                part = _edited(part, spell_out)
            elif name.endswith(".xml"):
                part = _edited(part, _drop_deleted) if DELETED.search(part) else part
                part = _edited(part, spell_out_equations) if b"oMath" in part else part
                if marks and BODY.fullmatch(name):
                    part = _edited(
                        part, partial(mark_pictures, name=name, package=source, marks=marks)
                    )
                text = part.decode(errors="surrogateescape")
                for pattern, replacement in REWRITES.items():
                    text = re.sub(pattern, replacement, text, flags=re.DOTALL)
                part = text.encode(errors="surrogateescape")
            package.writestr(name, part)
    return data.getvalue()
