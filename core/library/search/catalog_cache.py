"""Holds each document's name, version and range of passages in memory, for the search."""

import datetime
import math
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path

from core.access import Scope, is_under
from core.library.catalog import as_document
from core.library.documents import Document
from core.library.search.keyword.name_tokens import LAST_DIGITS, LEADING_DIGITS, name_tokens
from core.library.search.keyword.terms import fold
from core.library.search.options import SearchOptions
from core.library.search.passage_selection import PassageSelection
from core.library.search.version_names import ARCHIVED, Version, read_version
from core.store.database import Queries

VIEWS = 32
NO_NAME = frozenset[str]()
ANY_CHANGE = "SELECT 1 FROM document_changes WHERE tick > ? LIMIT 1"
CHANGES = """
    SELECT x.tick, x.document, d.*, c.title, c.date, c.date_is_stated, c.pages, c.problem, c.sketch,
        (SELECT id FROM passages WHERE content = d.content ORDER BY ordinal LIMIT 1) first,
        (SELECT id FROM passages WHERE content = d.content ORDER BY ordinal DESC LIMIT 1) last
    FROM document_changes x
    LEFT JOIN documents d ON d.id = x.document LEFT JOIN contents c ON c.hash = d.content
    WHERE x.tick > ? ORDER BY x.tick
"""


@dataclass(frozen=True, slots=True, eq=False)
class CachedDocument:
    """A document with what the search needs to know of its path and its passages."""

    document: Document
    passages: range
    file: str
    """Its file name, without case or accents."""
    name: frozenset[str]
    """The name tokens of its file name."""
    folders: frozenset[str]
    """The name tokens of the folders above it."""
    version: Version
    authoritative: bool
    sketch: str


class CatalogCache:
    """All documents of the catalog, by id, name token, content and base name.

    It follows the catalog change by change, so that no search has to load it whole.
    """

    def __init__(self, options: SearchOptions, database: Path) -> None:
        self._options = options
        self.database = database
        """The database's file, from which the search thread reads text when it must."""
        self.tick = 0
        """The number of the last change that was applied."""
        self._views: dict[object, CatalogView] = {}
        self.entries: dict[int, CachedDocument] = {}
        self.files = 0
        """How many of the entries are no channel history."""
        self.by_token: dict[str, set[CachedDocument]] = defaultdict(set)
        self.by_content: dict[str, set[CachedDocument]] = defaultdict(set)
        self.by_base_name: dict[str, set[CachedDocument]] = defaultdict(set)

    async def is_behind(self, db: Queries) -> bool:
        """Tells whether there are changes to apply, in a fraction of the time of reading them."""
        return bool(await db.value(ANY_CHANGE, self.tick))

    def update(self, db: sqlite3.Connection) -> None:
        """Applies the catalog's changes to the cache and its views."""
        if not db.execute(ANY_CHANGE, [self.tick]).fetchall():
            return
        for row in db.execute(CHANGES, [self.tick]).fetchall():
            if old := self.entries.pop(row["document"], None):
                self._remove(old)
            if row["path"] is not None:
                self._add(self._entry(row))
            self.tick = row["tick"]

    def view(self, scope: Scope, within: Sequence[str] = ()) -> "CatalogView":
        """Returns the documents that a scope sees, below the paths in `within` if any.

        The most recently used views are kept.
        """
        tops = tuple(top.strip("/") for top in within)
        key = (scope.paths, tops)
        view = self._views.pop(key, None) or CatalogView(self, scope, tops)
        self._views[key] = view
        if len(self._views) > VIEWS:
            del self._views[next(iter(self._views))]
        return view

    def _entry(self, row: sqlite3.Row) -> CachedDocument:
        document = as_document(row)
        path = document.path
        passages = range(row["first"], row["last"] + 1) if row["first"] else range(0)
        if document.is_history:
            # Nobody calls a thread by its path, and it has no versions.
            return CachedDocument(
                document, passages, "", NO_NAME, NO_NAME, Version(path), False, ""
            )
        folder, _, name = fold(path).rpartition("/")
        version = read_version(path, document.title)
        # Where authoritative and archived folders are nested, the inner one decides.
        trusted = _depth_under(path, self._options.authoritative)
        archived = _depth_under(path, self._options.archived)
        if archived > trusted:
            version = replace(version, label=ARCHIVED)
        elif trusted:
            version = replace(version, label=read_version(path[trusted:], document.title).label)
        return CachedDocument(
            document=document,
            passages=passages,
            file=name,
            name=frozenset(name_tokens(name.rpartition(".")[0] or name)),
            folders=_folder_tokens(folder),
            version=version,
            authoritative=trusted > archived and not version.label,
            sketch=row["sketch"],
        )

    def _add(self, entry: CachedDocument) -> None:
        self.entries[entry.document.id] = entry
        self.files += not entry.document.is_history
        for index, key in self._keys(entry):
            index[key].add(entry)
        for view in self._views.values():
            view.add(entry)

    def _remove(self, entry: CachedDocument) -> None:
        self.files -= not entry.document.is_history
        for index, key in self._keys(entry):
            index[key].remove(entry)
            if not index[key]:
                del index[key]
        for view in self._views.values():
            view.remove(entry)

    def _keys(self, entry: CachedDocument) -> list[tuple[dict[str, set[CachedDocument]], str]]:
        if entry.document.is_history:
            return [(self.by_content, entry.document.content)]
        tokens = entry.name | entry.folders
        return [
            (self.by_content, entry.document.content),
            (self.by_base_name, entry.version.base_name),
            *((self.by_token, token) for token in tokens | _number_endings(tokens)),
        ]


class CatalogView:
    """The part of the catalog cache that one scope sees."""

    def __init__(self, cache: CatalogCache, scope: Scope, within: tuple[str, ...]) -> None:
        self._cache, self._scope, self._within = cache, scope, within
        self.entries: set[CachedDocument] = set()
        self._ranges: dict[str, range] = {}
        self._unseen: set[CachedDocument] = set()
        self.database = cache.database
        self.labels: dict[str, dict[CachedDocument, tuple[datetime.date, str]]] = {}
        """For each base name, the labels worked out since it last changed, each with its day."""
        for entry in cache.entries.values():
            self.add(entry)

    def add(self, entry: CachedDocument) -> None:
        document = entry.document
        inside = not self._within or any(is_under(document.path, top) for top in self._within)
        if inside and self._scope.sees(document.path, document.kept_under):
            self.entries.add(entry)
            self._ranges[document.content] = entry.passages
        else:
            self._unseen.add(entry)
        self._forget(entry)

    def remove(self, entry: CachedDocument) -> None:
        self.entries.discard(entry)
        self._unseen.discard(entry)
        if not self.copies(entry.document.content):
            self._ranges.pop(entry.document.content, None)
        self._forget(entry)

    def with_token(self, token: str) -> set[CachedDocument]:
        """Returns the documents in view whose path has this name token."""
        return self.entries & self._cache.by_token.get(token, set())

    def holders(self, token: str) -> int:
        """Counts the paths in the whole folder that have this name token."""
        return len(self._cache.by_token.get(token, ()))

    def rarity(self, holders: int) -> float:
        """Weighs a name token that so many documents have: the fewer, the higher."""
        return math.log1p(self._cache.files / holders)

    def token_rarity(self, token: str) -> float:
        """Weighs a name token of some path by how many paths have it."""
        return self.rarity(self.holders(token))

    def copies(self, content: str) -> set[CachedDocument]:
        """Returns the documents in view that have this content."""
        return self.entries & self._cache.by_content.get(content, set())

    def with_base_name(self, name: str) -> set[CachedDocument]:
        """Returns the documents in view that have this base name."""
        return self.entries & self._cache.by_base_name.get(name, set())

    def is_alone(self, entry: CachedDocument) -> bool:
        """Tells whether no other document in the whole folder has the same base name."""
        return len(self._cache.by_base_name.get(entry.version.base_name, ())) == 1

    @cached_property
    def selection(self) -> PassageSelection:
        """The passages of the documents in view."""
        others = {entry.document.content for entry in self._unseen} - self._ranges.keys()
        return PassageSelection(self._ranges, list(others))

    def _forget(self, entry: CachedDocument) -> None:
        """Drops the cached results that a change to this document makes stale."""
        vars(self).pop("selection", None)
        self.labels.pop(entry.version.base_name, None)


@lru_cache(5000)
def _folder_tokens(folder: str) -> frozenset[str]:
    return frozenset(name_tokens(folder))


def _number_endings(tokens: Iterable[str]) -> set[str]:
    """Returns the name tokens for the last digits of each long number."""
    return {
        token[start:].lstrip("0")
        for token in tokens
        if token.isdigit()
        for start in range(LEADING_DIGITS, len(token) - LAST_DIGITS + 1)
    }


def _depth_under(path: str, tops: Sequence[str]) -> int:
    """Returns the length of the longest of these folders that holds the path, or 0."""
    bare = (top.strip("/") for top in tops)
    return max((len(top) for top in bare if is_under(path, top)), default=0)
