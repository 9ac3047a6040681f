"""Makes small Office files with pictures in them."""

import io
import zipfile

from PIL import Image

from tests.core.library.readers.files import docx, sample, zipped

LINKS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
DRAWING = "http://schemas.openxmlformats.org/drawingml/2006"
BLIP = f'<a:blip xmlns:a="{DRAWING}/main" xmlns:r="{LINKS}" r:embed="{{}}"/>'
PROSE = "The warehouse handles all returns in the same way, whichever shop they come from. " * 2


def png(colour="red", size=(600, 400)):
    data = io.BytesIO()
    Image.new("RGB", size, colour).save(data, "PNG")
    return data.getvalue()


def part(package, name):
    with zipfile.ZipFile(io.BytesIO(package)) as opened:
        return opened.read(name).decode()


def _linked(package, listing, folder, names):
    links = "".join(
        f'<Relationship Id="{name}" Type="{LINKS}/image" Target="{folder}/{name}"/>'
        for name in names
    )
    return {listing: part(package, listing).replace("</Relationships>", f"{links}</Relationships>")}


def paragraph(text):
    return f"<w:p><w:r><w:t>{text}</w:t></w:r></w:p>"


def drawing(name):
    inline = (
        f'<wp:inline xmlns:wp="{DRAWING}/wordprocessingDrawing">{BLIP.format(name)}</wp:inline>'
    )
    return f"<w:p><w:r><w:drawing>{inline}</w:drawing></w:r></w:p>"


def word_with(pictures, body=None):
    """A Word file with these pictures, by their names. They follow one paragraph of prose."""
    package = docx(body or paragraph(PROSE) + "".join(map(drawing, pictures)))
    media = {f"word/media/{name}": data for name, data in pictures.items()}
    links = _linked(package, "word/_rels/document.xml.rels", "media", pictures)
    return zipped(media | links, package)


def deck_with(pictures, background=False):
    """A deck with these pictures on its second slide."""
    package, name = sample("review.pptx"), "ppt/slides/slide2.xml"
    fills = [f"<p:blipFill>{BLIP.format(picture)}</p:blipFill>" for picture in pictures]
    shapes = "".join(f"<p:pic>{fill}</p:pic>" for fill in fills)
    slide = part(package, name).replace("</p:spTree>", f"{shapes}</p:spTree>")
    if background:
        slide = part(package, name).replace("<p:spTree>", f"<p:bg>{fills[0]}</p:bg><p:spTree>")
    media = {f"ppt/media/{name}": data for name, data in pictures.items()}
    links = _linked(package, "ppt/slides/_rels/slide2.xml.rels", "../media", pictures)
    return zipped({name: slide} | media | links, package)
