import io
import random
from pkgutil import resolve_name

import pymupdf
import pytest
from PIL import Image

from core.library.readers.file_types import FILE_TYPE_OF, SIGNED
from core.library.readers.registry import READERS
from core.library.reading import Unreadable
from tests.core.library.readers.files import SAMPLES, lines, pdf, read, sample, scanned, zipped
from tests.core.library.readers.test_spreadsheets import xlsx

PDF = pdf([(20, 40, "One")], [(20, 40, "Two")], size=(100, 100))
OFFICE = [f.name.removesuffix(".gz") for f in sorted(SAMPLES.glob("*.[!fm]*"))]
LOCKED = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(504) + "EncryptedPackage".encode("utf-16-le")
SEALED = {"META-INF/manifest.xml": "<manifest><encryption-data/></manifest>"}
FAR_APART = (
    '<row r="1"><c r="A1"><v>1</v></c></row><row r="999999"><c r="XFD999999"><v>1</v></c></row>'
)


def cause(name, data, **options):
    with pytest.raises(Unreadable) as refusal:
        read(name, data, **options)
    return str(refusal.value)


def test_every_file_type_has_a_reader():
    assert set(READERS) == set(FILE_TYPE_OF.values())
    assert all(callable(resolve_name(name)) for name in READERS.values())


def test_an_empty_file_of_any_kind_is_called_empty():
    assert {cause(f"a{suffix}", b"") for suffix in FILE_TYPE_OF} == {"empty"}


def test_random_bytes_are_never_taken_for_text():
    noise = random.Random(1).randbytes(4000)
    for suffix, file_type in FILE_TYPE_OF.items():
        expected = "damaged" if file_type in (*SIGNED, "mail", "mailbox", "stub") else "binary data"
        assert cause(f"a{suffix}", noise).startswith(expected), suffix


def test_an_unsupported_file_is_named_by_its_type():
    assert cause("a.DWG", b"x") == "unsupported file type (.dwg)"


def test_encrypted_files_are_called_password_protected():
    locked = pdf([(72, 72, "x")], encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="secret")
    files = {"a.pdf": locked, "a.docx": LOCKED, "a.xlsx": LOCKED, "a.pptx": LOCKED}
    files |= {name: zipped(SEALED, sample(name)) for name in ("policy.odt", "spend.ods")}
    doc = bytearray(sample("policy.doc"))
    doc[doc.index(b"\xec\xa5") + 11] |= 1  # fEncrypted
    xls = sample("spend.xls").replace(b"\xe1\0\2\0\xb0\4", b"\x2f\0\2\0\1\0")  # FilePass
    files |= {"a.doc": bytes(doc), "a.xls": xls}
    assert {cause(name, data) for name, data in files.items()} == {"password-protected"}


def test_a_pdf_that_only_forbids_editing_is_read():
    data = pdf([(72, 72, "Open")], encryption=pymupdf.PDF_ENCRYPT_AES_256, owner_pw="secret")
    assert lines("a.pdf", data) == ["Open"]


@pytest.mark.parametrize(
    ("name", "data", "truth"),
    [
        ("a.pdf", b"<!DOCTYPE html><p>Please sign in", "a web page"),
        ("a.pdf", sample("policy.docx"), "a Word file"),
        ("a.docx", PDF, "a PDF"),
        ("a.docx", b"Just words.", "text"),
        ("a.doc", sample("spend.xls"), "a spreadsheet"),
        ("a.txt", scanned(PDF), "a picture"),
        ("a.xlsx", zipped({"a.txt": "x"}), "a zip archive"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_mislabelled_file_is_told_what_it_is(name, data, truth):
    assert cause(name, data) == f"mislabelled: it is {truth}, but its name ends in {name[1:]}"


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.doc", sample("policy.rtf")),
        ("a.doc", sample("policy.docx")),
        ("a.doc", "MIME-Version: 1.0\nContent-Type: text/html\n\n<p>Country | City | Rate"),
        ("a.xls", "<table><tr><td>Country<td>City<td>Rate</table>"),
        ("a.xls", "Country\tCity\tRate\n".encode("utf-16")),
    ],
    ids=lambda value: value if len(value) < 6 else "",
)
def test_exports_that_office_opens_under_another_name_are_read(name, data):
    assert "Country | City | Rate" in lines(name, data)


@pytest.mark.parametrize("name", [*OFFICE, "a.pdf", "a.png"])
def test_a_half_copied_file_never_passes_for_whole(name):
    data = {"a.pdf": PDF, "a.png": scanned(PDF)}.get(name) or sample(name)
    try:
        problem = read(name, data[: len(data) * 2 // 3]).problem
    except Unreadable as refusal:
        problem = str(refusal)
    assert problem.startswith("damaged")


@pytest.mark.parametrize("name", [*OFFICE, "a.pdf"])
def test_flipped_bytes_give_text_that_can_be_stored_or_a_cause(name):
    chance, read_or_refused = random.Random(name), []
    for _ in range(15):
        data = bytearray(PDF if name == "a.pdf" else sample(name))
        for _ in range(4):
            data[chance.randrange(len(data))] = chance.randrange(256)
        try:
            read_or_refused += lines(name, bytes(data))
        except Unreadable as refusal:
            read_or_refused.append(str(refusal))
    assert read_or_refused and b"\0" not in "".join(read_or_refused).encode()


def test_a_quote_that_is_never_closed_is_found():
    assert cause("a.csv", 'a,b\n1,"2\n3,4\n') == "damaged: a quote on line 2 is never closed"


@pytest.mark.parametrize(
    ("name", "data", "limit"),
    [
        ("a.txt", b"x" * (2**20 + 1), {"max_file_mb": 1}),
        ("a.docx", zipped({"word/document.xml": bytes(2**21)}), {"max_unpacked_mb": 1}),
        ("a.pdf", PDF, {"max_pages": 1}),
        ("a.pptx", sample("review.pptx"), {"max_pages": 3}),
        ("a.odp", sample("review.odp"), {"max_pages": 3}),
        ("a.csv", b"a,b\n" * 6, {"max_cells": 10}),
        ("a.xls", sample("spend.xls"), {"max_cells": 10}),
        ("a.ods", sample("spend.ods"), {"max_cells": 10}),
        ("a.xlsx", xlsx(FAR_APART), {"max_cells": 10_000_000}),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_past_a_limit_is_told_which(name, data, limit):
    message = cause(name, data, **limit)
    assert message.startswith("too large") and message.endswith(f"({next(iter(limit))})")


def test_a_huge_picture_is_refused_before_it_is_unpacked():
    data = io.BytesIO()
    Image.new("1", (13_000, 13_000)).save(data, "PNG", compress_level=1)
    assert "150 megapixels" in cause("a.png", data.getvalue())


def test_endless_nesting_is_refused():
    assert cause("a.json", "[" * 100_000) == "too deeply nested"
    assert cause("a.yaml", "- " * 100_000) == "too deeply nested"
