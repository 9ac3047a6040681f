"""Works out which documents a person or a model means by a name."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from difflib import get_close_matches
from urllib.parse import unquote

from core.library.documents import Document, extension

LONGEST = 1000


def meant_by(name: str, documents: Sequence[Document]) -> list[Document]:
    """Returns the documents that match a name, in the strictest way in which any does."""
    path = _plain(unquote(name[:LONGEST]).strip(" \t\n\"'`“”‘’<>").replace("\\", "/"))
    path = path.removeprefix("./").strip("/")
    words = _words(path)
    if not words:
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
    words_by_document = {
        document: set(_words(f"{known[document]} {_plain(document.title)}")) for document in known
    }
    return _with_words(words, words_by_document)


def _with_words(words: list[str], known: dict[Document, set[str]]) -> list[Document]:
    """Returns the documents that have all the words.

    A long word may be misspelt. A year or a short word, such as UK, may not.
    """
    vocabulary = set().union(*known.values())

    def spellings(word: str) -> set[str]:
        if word in vocabulary or len(word) < 5 or not word.isalpha():
            return {word}
        return set(get_close_matches(word, vocabulary, cutoff=0.82))

    wanted = [spellings(word) for word in words]
    return [
        document
        for document, own_words in known.items()
        if all(own_words & alternatives for alternatives in wanted)
    ]


def _plain(text: str) -> str:
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text).casefold())


def _words(text: str) -> list[str]:
    return re.findall(r"\d+|[^\W\d_]+", text)


def _stem(path: str) -> str:
    suffix = extension(path)
    return path if suffix[1:].isdigit() else path.removesuffix(suffix)
