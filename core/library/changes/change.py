"""What happened to one document over a period, summed up from the record's entries."""

import datetime
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from core.library.changes.locations import LOCATIONS, Location
from core.library.documents import Document

Kind = Literal["added", "edited", "renamed", "removed"]


@dataclass(frozen=True, slots=True)
class RecordEntry:
    """One row of the record."""

    id: int
    at: float
    kind: Kind
    document: int
    locations: list[Location]
    """Where the document lay: before and after, if there is both."""
    old_text: str | None
    new_text: str | None
    """The fingerprints of its text."""

    @classmethod
    def of(cls, row: sqlite3.Row) -> "RecordEntry":
        return cls(
            id=row["id"],
            at=row["at"],
            kind=row["kind"],
            document=row["document"],
            locations=LOCATIONS.validate_json(row["locations"]),
            old_text=row["old_text"],
            new_text=row["new_text"],
        )


@dataclass(frozen=True, slots=True)
class DocumentChange:
    """The net change to one document."""

    kind: Kind
    id: int
    """The document's id."""
    path: str
    at: float
    """When it was last seen to change."""
    document: Document | None = None
    """As it is now, unless it was removed."""
    old_path: str = ""
    """Its path before it was renamed."""
    edits: tuple[int, ...] = ()
    """The ids of its edits in the record, oldest first."""

    def describe(self) -> str:
        """Words it, as in `edited 3 times, last on 2026-03-02`. No path in it is escaped."""
        day = datetime.datetime.fromtimestamp(self.at, datetime.UTC).astimezone().date()
        if self.kind == "renamed":
            return f"renamed from {self.old_path} on {day}"
        when = f"{len(self.edits)} times, last on {day}" if len(self.edits) > 1 else f"on {day}"
        if self.kind == "added" and self.edits:
            return f"added, and then edited {when}"
        renamed = f", and renamed from {self.old_path}" if self.old_path else ""
        return f"{self.kind} {when}{renamed}"


def net_change(entries: Sequence[RecordEntry], document: Document | None) -> DocumentChange | None:
    """Sums up a document's entries, oldest first. Returns None if they cancel out."""
    first, last = entries[0], entries[-1]
    if document is None:
        if last.kind != "removed" or first.kind == "added":
            return None
        return DocumentChange("removed", last.document, last.locations[0].path, last.at)
    edits = [entry for entry in entries if entry.kind == "edited"]
    if edits and edits[0].old_text == edits[-1].new_text:
        edits = []
    ids = tuple(entry.id for entry in edits if entry.old_text != entry.new_text)
    if first.kind == "added":
        return DocumentChange("added", document.id, document.path, last.at, document, edits=ids)
    renames = [entry.locations[0].path for entry in entries if entry.kind == "renamed"]
    old_path = renames[0] if renames and renames[0] != document.path else ""
    if not (ids or old_path):
        return None
    kind: Kind = "edited" if ids else "renamed"
    return DocumentChange(kind, document.id, document.path, last.at, document, old_path, ids)
