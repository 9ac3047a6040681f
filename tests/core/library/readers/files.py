"""Makes small files, and reads them as the index would."""

import gzip
import io
import zipfile
from pathlib import Path

import pymupdf

from core.library.passage_splitter import split_into_passages
from core.library.readers import registry
from core.library.reading import ReadingOptions

SAMPLES = Path(__file__).parent / "samples"
WORD = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
MATH = 'xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math"'


def sample(name):
    packed = SAMPLES / f"{name}.gz"
    return (
        gzip.decompress(packed.read_bytes()) if packed.exists() else (SAMPLES / name).read_bytes()
    )


def read(name, data, **options):
    """Every test runs in a temporary folder of its own."""
    Path(name).write_bytes(data.encode() if isinstance(data, str) else data)
    return registry.read(Path(name), ReadingOptions(**options))


def lines(name, data, **options):
    passages = split_into_passages(read(name, data, **options))
    return [line for passage in passages for line in passage.text.splitlines()]


def locator_of(words, reading):
    return next(
        passage.locator for passage in split_into_passages(reading) if words in passage.text
    )


def zipped(parts, base=None):
    if base:
        with zipfile.ZipFile(io.BytesIO(base)) as source:
            parts = {name: source.read(name) for name in source.namelist()} | parts
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as package:
        for name, part in parts.items():
            package.writestr(name, part)
    return data.getvalue()


def docx(body):
    document = f"<w:document {WORD} {MATH}><w:body>{body}</w:body></w:document>"
    return zipped({"word/document.xml": document}, sample("policy.docx"))


def pdf(*pages, turn=0, size=(595, 842), **saving):
    """A page is a list of `(x, y, text)`, each with a font's size and name if it likes."""
    with pymupdf.open() as document:
        for texts in pages:
            page = document.new_page(width=size[0], height=size[1])
            for x, y, text, *font in texts:
                style = dict(zip(("fontsize", "fontname"), font, strict=False))
                page.insert_text((x, y), text, **style)
            page.set_rotation(turn)
        return document.tobytes(**saving)


def scanned(data, degrees=0):
    """The first page of a PDF as a PNG, turned clockwise."""
    with pymupdf.open(stream=data) as document:
        return document[0].get_pixmap(matrix=pymupdf.Matrix(2, 2).prerotate(degrees)).tobytes()


def with_scan(data, png):
    """A PDF with one more page, which is only a picture."""
    with pymupdf.open(stream=data) as document:
        picture = pymupdf.Pixmap(png)
        page = document.new_page(width=picture.width / 2, height=picture.height / 2)
        page.insert_image(page.rect, pixmap=picture)
        return document.tobytes(deflate=True)
