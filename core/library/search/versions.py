"""Decides which editions of a document are current, and which a question wants."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from core.library.search.editions import ARCHIVED, DRAFT, EARLIER, LABELS, years_in
from core.library.search.listing import Entry, View
from core.library.search.marks import marks
from core.library.search.terms import words

ALIKE = 1 / 3
PAST = re.compile(
    r"(?<!how )\b(?:old|older|earlier|previous|prior|former|original|last year'?s)"
    r"((?: [\w-]+){1,3})",
    re.IGNORECASE,
)
EDITION_WORDS = frozenset(marks("version edition revision copy"))


def label_of(view: View, entry: Entry) -> str:
    """Only documents in view are compared, so that a label cannot betray a hidden one."""
    return _labels(view, entry.edition.family).get(entry, "")


def _labels(view: View, family: str) -> dict[Entry, str]:
    if family not in view.labels:
        editions = view.family(family)
        stated = {entry: entry.edition.label for entry in editions if entry.edition.label}
        view.labels[family] = dict.fromkeys(_superseded(editions), EARLIER) | stated
    return view.labels[family]


def _superseded(family: Collection[Entry]) -> list[Entry]:
    unlabelled = [entry for entry in family if not entry.edition.label]
    places = defaultdict(list)
    for entry in unlabelled:
        if entry.edition.order >= 0:
            places[entry.edition.place].append(entry)
    found = [entry for entry in unlabelled if entry.edition.order < 0 and places]
    for editions in places.values():
        dated = any(entry.edition.date for entry in editions)
        ages = {entry: _age(entry, dated) for entry in editions}
        newest = max(editions, key=lambda entry: (ages[entry], entry.document.path))
        found += [e for e in editions if ages[e] < ages[newest] and _replaces(newest, e)]
    return [entry for entry in found if not entry.authoritative]


def _age(entry: Entry, dated: bool) -> tuple[tuple[int, ...], tuple[int, ...], int]:
    """The time of saving counts only against a date in a name: any touch can change it."""
    edition = entry.edition
    date = edition.date or (entry.document.date.timetuple()[:3] if dated else ())
    return date, edition.number or (1,), edition.order


def _replaces(newer: Entry, older: Entry) -> bool:
    """Minutes and reports are named by day or month too, so those must also share their text."""
    if newer.document.content == older.document.content:
        return False
    if min(len(newer.edition.date), len(older.edition.date)) < 2:
        return True
    ours, theirs = set(newer.sketch.split()), set(older.sketch.split())
    return len(ours & theirs) > ALIKE * min(len(ours), len(theirs))


@dataclass(frozen=True, slots=True)
class Wish:
    """What a question says about the edition that it wants."""

    years: set[int]
    marks: set[str]
    labels: set[str]
    past: set[str]
    """The marks that follow a word such as "previous"."""

    @classmethod
    def of(cls, question: str) -> "Wish":
        # On its own, "old" is as likely to be about a person or a laptop.
        labels = {LABELS[word] for word in words(question) if word in LABELS and word != "old"}
        past = set(marks(" ".join(PAST.findall(question))))
        return cls(years_in(question), set(marks(question)), labels, past)

    def asks_for(self, view: View, entry: Entry) -> bool:
        label, edition = label_of(view, entry), entry.edition
        if edition.number and f"v{edition.number[0]}" in self.marks:
            return all(str(part) in self.marks for part in edition.number[1:])
        if label == DRAFT or not label:
            return label in self.labels
        return ARCHIVED in self.labels or bool(self.past & (EDITION_WORDS | entry.name))

    def outranked(self, view: View, found: Iterable[Entry]) -> dict[Entry, list[Entry]]:
        """Those of `found` that are not wanted, each with the editions that are wanted instead."""
        wanted: dict[object, list[Entry]] = {}
        outranked = {}
        for entry in found:
            edition = entry.edition
            if not _labels(view, edition.family):
                continue
            key = (edition.family, edition.strays or edition.place)
            if key not in wanted:
                family = view.family(edition.family)
                wanted[key] = self._wanted(view, [e for e in family if are_editions(entry, e)])
            if entry not in wanted[key]:
                outranked[entry] = wanted[key]
        return outranked

    def _wanted(self, view: View, editions: list[Entry]) -> list[Entry]:
        current = [entry for entry in editions if not label_of(view, entry)]
        of_now = {_year(entry) for entry in current}
        of_then = [entry for entry in editions if _year(entry) in self.years - of_now]
        if asked := [entry for entry in editions if self.asks_for(view, entry)]:
            return [entry for entry in asked if _year(entry) in self.years] or asked
        return of_then + [e for e in current if not of_then or _year(e) in self.years]


def are_editions(one: Entry, other: Entry) -> bool:
    """For two of one family. The same name in another folder is another document."""
    return one.edition.strays or other.edition.strays or one.edition.place == other.edition.place


def _year(entry: Entry) -> int:
    document = entry.document
    stated = entry.edition.date[:1] or years_in(document.title)
    return max(stated, default=document.date.year)
