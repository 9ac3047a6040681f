"""Reads the small files that stand for a document in the cloud and hold only its address."""

import json
import re
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from core.library.reading import Paragraph, Reading, ReadingOptions, Unreadable

KINDS = {".gdoc": "Google Docs", ".gsheet": "Google Sheets", ".gslides": "Google Slides"}
ADDRESS = re.compile(r"(?:^URL=|<string>)(https?://[^\s<]+)", re.MULTILINE)
MISSING = "only a link to a document in the cloud, so its text is missing"


def read_cloud_link(path: Path, options: ReadingOptions) -> Reading:
    """Returns the link as the file's only text.

    It gives no title: that is the file's name, which search knows, and which can change on its own.
    """
    address = _address(path.read_bytes().decode("utf-8-sig", errors="replace"))
    if not address:
        raise Unreadable("damaged: a link to a document in the cloud, with no address in it")
    kind = KINDS.get(path.suffix.lower(), "the web")
    return Reading([Paragraph(f"Link to a document on {kind}: {address}")], problem=MISSING)


def _address(text: str) -> str:
    with suppress(ValueError):
        match json.loads(text):
            case {"url": str(url)} if url.startswith(("http://", "https://")):
                return url
            case {"doc_id": str(key)} if key:
                return f"https://drive.google.com/open?id={quote(key)}"
    found = ADDRESS.search(text)
    return found[1].replace("&amp;", "&") if found else ""
