"""Every document's name and range of passages, held in memory and kept current change by change."""

import math
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from core.access import Scope, is_under
from core.library.catalog import as_document
from core.library.documents import Document
from core.library.search.keyword.terms import fold
from core.library.search.named.name_tokens import marks
from core.library.search.options import SearchOptions
from core.library.search.selection import Selection
from core.library.search.versions.file_names import ARCHIVED, Edition, read_edition
from core.store.database import Queries

VIEWS = 32
CHANGES = """
    SELECT x.tick, x.document, d.*, c.title, c.date, c.pages, c.problem, c.sketch,
        (SELECT id FROM passages WHERE content = d.content ORDER BY ordinal LIMIT 1) first,
        (SELECT id FROM passages WHERE content = d.content ORDER BY ordinal DESC LIMIT 1) last
    FROM document_changes x
    LEFT JOIN documents d ON d.id = x.document LEFT JOIN contents c ON c.hash = d.content
    WHERE x.tick > ? ORDER BY x.tick
"""


@dataclass(frozen=True, slots=True, eq=False)
class ListedDocument:
    document: Document
    passages: range
    file: str
    """Its file name, without case or accents."""
    name: frozenset[str]
    """The marks in that."""
    folders: frozenset[str]
    edition: Edition
    authoritative: bool
    sketch: str


class Listing:
    def __init__(self, options: SearchOptions) -> None:
        self._options = options
        self._tick = 0
        self._views: dict[object, View] = {}
        self.entries: dict[int, ListedDocument] = {}
        self.by_mark: dict[str, set[ListedDocument]] = defaultdict(set)
        self.by_content: dict[str, set[ListedDocument]] = defaultdict(set)
        self.by_family: dict[str, set[ListedDocument]] = defaultdict(set)

    async def changes(self, db: Queries) -> list[sqlite3.Row]:
        return await db.rows(CHANGES, self._tick)

    def apply(self, changes: Iterable[sqlite3.Row]) -> None:
        for row in changes:
            if row["tick"] <= self._tick:
                continue
            if old := self.entries.pop(row["document"], None):
                self._remove(old)
            if row["path"] is not None:
                self._add(self._entry(row))
            self._tick = row["tick"]

    def view(self, scope: Scope, within: Sequence[str] = ()) -> "View":
        tops = tuple(top.strip("/") for top in within)
        key = (scope.only, scope.hidden, tops)
        view = self._views.pop(key, None) or View(self, scope, tops)
        self._views[key] = view
        if len(self._views) > VIEWS:
            del self._views[next(iter(self._views))]
        return view

    def _entry(self, row: sqlite3.Row) -> ListedDocument:
        document = as_document(row)
        path = document.path
        folder, _, name = fold(path).rpartition("/")
        edition = read_edition(path, document.title)
        # Where one marked folder lies inside another, the inner one decides.
        trusted = _depth_under(path, self._options.authoritative)
        archived = _depth_under(path, self._options.archived)
        if archived > trusted:
            edition = replace(edition, label=ARCHIVED)
        elif trusted:
            edition = replace(edition, label=read_edition(path[trusted:], document.title).label)
        return ListedDocument(
            document=document,
            passages=range(row["first"], row["last"] + 1) if row["first"] else range(0),
            file=name,
            name=frozenset(marks(name.rpartition(".")[0] or name)),
            folders=_folder_marks(folder),
            edition=edition,
            authoritative=trusted > archived and not edition.label,
            sketch=row["sketch"],
        )

    def _add(self, entry: ListedDocument) -> None:
        self.entries[entry.document.id] = entry
        for index, key in self._keys(entry):
            index[key].add(entry)
        for view in self._views.values():
            view.add(entry)

    def _remove(self, entry: ListedDocument) -> None:
        for index, key in self._keys(entry):
            index[key].remove(entry)
            if not index[key]:
                del index[key]
        for view in self._views.values():
            view.remove(entry)

    def _keys(self, entry: ListedDocument) -> list[tuple[dict[str, set[ListedDocument]], str]]:
        return [
            (self.by_content, entry.document.content),
            (self.by_family, entry.edition.family),
            *((self.by_mark, mark) for mark in entry.name | entry.folders),
        ]


class View:
    """The part of the listing that one scope sees."""

    def __init__(self, listing: Listing, scope: Scope, within: tuple[str, ...]) -> None:
        self._listing, self._scope, self._within = listing, scope, within
        self.entries: set[ListedDocument] = set()
        self._ranges: dict[str, range] = {}
        self._unseen: set[ListedDocument] = set()
        self.labels: dict[str, dict[ListedDocument, str]] = {}
        """Those of each family that has been looked at since it last changed."""
        for entry in listing.entries.values():
            self.add(entry)

    def add(self, entry: ListedDocument) -> None:
        document = entry.document
        inside = not self._within or any(is_under(document.path, top) for top in self._within)
        if inside and self._scope.sees(document.path, document.kept_under):
            self.entries.add(entry)
            self._ranges[document.content] = entry.passages
        else:
            self._unseen.add(entry)
        self._forget(entry)

    def remove(self, entry: ListedDocument) -> None:
        self.entries.discard(entry)
        self._unseen.discard(entry)
        if not self.copies(entry.document.content):
            self._ranges.pop(entry.document.content, None)
        self._forget(entry)

    def marked(self, mark: str) -> set[ListedDocument]:
        return self.entries & self._listing.by_mark.get(mark, set())

    def holders(self, mark: str) -> int:
        """How many paths in the whole folder have this mark."""
        return len(self._listing.by_mark.get(mark, ()))

    def rarity(self, holders: int) -> float:
        return math.log1p(len(self._listing.entries) / holders)

    def copies(self, content: str) -> set[ListedDocument]:
        return self.entries & self._listing.by_content.get(content, set())

    def family(self, name: str) -> set[ListedDocument]:
        return self.entries & self._listing.by_family.get(name, set())

    @cached_property
    def selection(self) -> Selection:
        others = {entry.document.content for entry in self._unseen} - self._ranges.keys()
        return Selection(self._ranges, list(others))

    def _forget(self, entry: ListedDocument) -> None:
        vars(self).pop("selection", None)
        self.labels.pop(entry.edition.family, None)


@lru_cache(5000)
def _folder_marks(folder: str) -> frozenset[str]:
    return frozenset(marks(folder))


def _depth_under(path: str, tops: Sequence[str]) -> int:
    """The length of the longest of these folders that holds the path, or 0."""
    bare = (top.strip("/") for top in tops)
    return max((len(top) for top in bare if is_under(path, top)), default=0)
