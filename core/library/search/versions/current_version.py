"""Decides which editions of a document are current, and which a question wants."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from itertools import pairwise

from core.library.search.keyword.terms import words
from core.library.search.listing import ListedDocument, View
from core.library.search.named.mentions import Mentions
from core.library.search.named.name_tokens import YEAR, marks
from core.library.search.versions.file_names import ARCHIVED, EARLIER, LABELS

ALIKE = 1 / 3
PAST = re.compile(
    r"(?<!how )\b(?:old|older|earlier|previous|prior|former|original|last year'?s)"
    r"((?: [\w-]+){1,3})",
    re.IGNORECASE,
)
BEFORE_A_VERB = {"to", "i", "we", "you"}
EDITION_WORDS = frozenset(marks("version edition revision copy"))


def label_of(view: View, entry: ListedDocument) -> str:
    """Only documents in view are compared, so that a label cannot betray a hidden one."""
    return _labels(view, entry.edition.family).get(entry, "")


def _labels(view: View, family: str) -> dict[ListedDocument, str]:
    if family not in view.labels:
        editions = view.family(family)
        stated = {entry: entry.edition.label for entry in editions if entry.edition.label}
        view.labels[family] = dict.fromkeys(_superseded(editions), EARLIER) | stated
    return view.labels[family]


def _superseded(family: Collection[ListedDocument]) -> list[ListedDocument]:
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
    return found


def _age(entry: ListedDocument, dated: bool) -> tuple[tuple[int, ...], tuple[int, ...], int]:
    """The time of saving counts only against a date in a name: any touch can change it."""
    edition = entry.edition
    date = edition.date or (entry.document.date.timetuple()[:3] if dated else ())
    return date, edition.number or (1,), edition.order


def _replaces(newer: ListedDocument, older: ListedDocument) -> bool:
    """Minutes and reports are named by day or month too, so those must also share their text."""
    if (
        newer.document.content == older.document.content
        or older.authoritative > newer.authoritative
    ):
        return False
    if min(len(newer.edition.date), len(older.edition.date)) < 2:
        return True
    ours, theirs = set(newer.sketch.split()), set(older.sketch.split())
    return len(ours & theirs) > ALIKE * min(len(ours), len(theirs))


@dataclass(frozen=True, slots=True)
class Wish:
    """What a question says about the edition that it wants."""

    asked: Mentions
    labels: set[str]
    past: set[str]
    """The marks that follow a word such as "previous"."""

    @classmethod
    def of(cls, asked: Mentions) -> "Wish":
        # "How do I draft a contract?" asks for no draft, and "old" may be about anything.
        labels = {
            LABELS[word]
            for before, word in pairwise(["", *words(asked.text)])
            if word in LABELS and word != "old" and before not in BEFORE_A_VERB
        }
        return cls(asked, labels, set(marks(" ".join(PAST.findall(asked.text)))))

    def outranked(
        self, view: View, found: Iterable[ListedDocument]
    ) -> dict[ListedDocument, list[ListedDocument]]:
        """Those of `found` that are not wanted, each with the editions that are wanted instead."""
        wanted: dict[object, list[ListedDocument]] = {}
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

    def _wanted(self, view: View, editions: list[ListedDocument]) -> list[ListedDocument]:
        """Those that are asked for, else those of a year that is named, else the current ones."""
        years = set(map(int, self.asked.years))
        if asked := [entry for entry in editions if self._asks_for(entry, label_of(view, entry))]:
            return [entry for entry in asked if _year(entry) in years] or asked
        spelt = [entry for entry in editions if self.asked.spells(entry.file)]
        current = [entry for entry in spelt or editions if not label_of(view, entry)]
        if spelt:
            return current or spelt
        past_years = years - {_year(entry) for entry in current}
        of_then = [entry for entry in editions if _year(entry) in past_years]
        return of_then + [entry for entry in current if not of_then or _year(entry) in years]

    def _asks_for(self, entry: ListedDocument, label: str) -> bool:
        number = entry.edition.number
        if number and f"v{number[0]}" in self.asked.sources:
            return all(str(part) in self.asked.sources for part in number[1:] if part)
        if label in (ARCHIVED, EARLIER):
            return ARCHIVED in self.labels or bool(self.past & (EDITION_WORDS | entry.name))
        return label in self.labels


def are_editions(one: ListedDocument, other: ListedDocument) -> bool:
    """For two of one family. The same name in another folder is another document."""
    return one.edition.strays or other.edition.strays or one.edition.place == other.edition.place


def _year(entry: ListedDocument) -> int:
    document = entry.document
    stated = entry.edition.date[:1] or map(int, YEAR.findall(document.title))
    return max(stated, default=document.date.year)
