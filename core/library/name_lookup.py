"""Works out which documents a person or a model means by a name."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from difflib import get_close_matches
from urllib.parse import unquote

from core.library.documents import Document, extension

LONGEST = 1000


def meant_by(name: str, documents: Sequence[Document]) -> list[Document]:
    """All that match in the strictest way in which any does."""
    path = _plain(unquote(name[:LONGEST]).strip(" \t\n\"'`“”‘’<>").replace("\\", "/"))
    path = path.removeprefix("./").strip("/")
    if not (words := _words(path)):
        return []
    known = {document: _plain(document.path) for document in documents}
    ways: list[Callable[[Document, str], bool]] = [
        lambda _, known: known == path,
        lambda _, known: known.startswith(f"{path}/"),
        lambda _, known: known.endswith(f"/{path}"),
        lambda _, known: f"/{_stem(known)}".endswith(f"/{path}"),
        lambda _, known: f"/{path}/" in known,
        lambda _, known: path.endswith(f"/{known}"),
        lambda _, known: _words(_stem(known.rpartition("/")[2])) == _words(_stem(path)),
        lambda document, _: _words(_plain(document.title)) == words,
    ]
    for way in ways:
        if found := [document for document in documents if way(document, known[document])]:
            return found
    return _with_words(words, {d: set(_words(f"{p} {_plain(d.title)}")) for d, p in known.items()})


def _with_words(words: list[str], known: dict[Document, set[str]]) -> list[Document]:
    """A long word may be misspelt. A year or a short one, such as UK, may not."""
    every = set().union(*known.values())
    wanted = [
        {word}
        if word in every or len(word) < 5 or not word.isalpha()
        else set(get_close_matches(word, every, cutoff=0.82))
        for word in words
    ]
    return [document for document, has in known.items() if all(has & one for one in wanted)]


def _plain(text: str) -> str:
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text).casefold())


def _words(text: str) -> list[str]:
    return re.findall(r"\d+|[^\W\d_]+", text)


def _stem(path: str) -> str:
    suffix = extension(path)
    return path if suffix[1:].isdigit() else path.removesuffix(suffix)
