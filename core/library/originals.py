"""Reads a document's own file, to be handed to a person."""

import hashlib

from core.library.documents import Document, digest, extension
from core.library.readers.file_types import FILE_TYPE_OF
from core.library.reading import Unreadable
from core.library.sources import Sources

CONTAINERS = ("zip", "mail", "outlook", "mailbox")
CHANGED = "it has changed or gone since it was indexed"


def read_original(sources: Sources, document: Document, max_bytes: int) -> bytes | None:
    """Returns a file's bytes, or None if it has more than `max_bytes`.

    Raises `Unreadable` unless they are the bytes that were indexed, and checked for credentials.
    """
    folder = sources.folder_of(document.path)
    if folder is None:
        raise Unreadable("it is not a file")
    try:
        path = (folder.root / folder.inner(document.path)).resolve()
        if not (path.is_relative_to(folder.root.resolve()) and path.is_file()):
            raise Unreadable(CHANGED)
        if path.stat().st_size > max_bytes:
            return None
        with path.open("rb") as file:
            data = file.read(max_bytes)
    except OSError:
        raise Unreadable("it cannot be opened just now") from None
    if hashlib.sha256(data).hexdigest() != digest(document.content):
        raise Unreadable(CHANGED)
    return data


def may_hide_credential(document: Document) -> bool:
    """Tells whether a file inside this one was held back as a credential, or was never checked."""
    if not document.problem:
        return False
    # Imported here, so that only workers load the readers at their start.
    from core.library.readers.containers.sections import held_back

    is_container = FILE_TYPE_OF.get(extension(document.path)) in CONTAINERS
    return is_container or held_back("") in document.problem
