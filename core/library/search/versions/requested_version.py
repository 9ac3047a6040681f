"""Works out which version of a document a question asks for, such as "last year's"."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

from core.library.search.catalog_cache import CachedDocument, CatalogView
from core.library.search.keyword.name_tokens import YEAR, name_tokens
from core.library.search.keyword.terms import words
from core.library.search.named.mentions import Mentions
from core.library.search.version_names import ARCHIVED, EARLIER, LABELS
from core.library.search.versions.current_version import are_versions, label_of, version_labels

PAST = re.compile(
    r"(?<!how )\b(?:old|older|earlier|previous|prior|former|original|last year'?s)"
    r"((?: [\w-]+){1,3})",
    re.IGNORECASE,
)
BEFORE_A_VERB = {"to", "i", "we", "you"}
VERSION_WORDS = frozenset(name_tokens("version edition revision copy"))


@dataclass(frozen=True, slots=True)
class VersionRequest:
    """What a question says about the version that it wants."""

    asked: Mentions
    labels: set[str]
    past: set[str]
    """The name tokens that follow a word such as "previous"."""

    @classmethod
    def of(cls, asked: Mentions) -> "VersionRequest":
        """Reads the request from a question's mentions."""
        # "How do I draft a contract?" asks for no draft, and "old" may be about anything.
        labels = {
            LABELS[word]
            for before, word in pairwise(["", *words(asked.text)])
            if word in LABELS and word != "old" and before not in BEFORE_A_VERB
        }
        return cls(asked, labels, set(name_tokens(" ".join(PAST.findall(asked.text)))))

    def outranked(
        self, view: CatalogView, found: Iterable[CachedDocument]
    ) -> dict[CachedDocument, list[CachedDocument]]:
        """Returns those of `found` that are not wanted, each with the versions wanted instead."""
        wanted: dict[object, list[CachedDocument]] = {}
        outranked = {}
        for entry in found:
            version = entry.version
            if not version_labels(view, version.base_name):
                continue
            key = (version.base_name, version.is_set_aside or version.folder)
            if key not in wanted:
                namesakes = view.with_base_name(version.base_name)
                wanted[key] = self._wanted(
                    view, [other for other in namesakes if are_versions(entry, other)]
                )
            if entry not in wanted[key]:
                outranked[entry] = wanted[key]
        return outranked

    def _wanted(self, view: CatalogView, versions: list[CachedDocument]) -> list[CachedDocument]:
        """Returns the versions asked for, else those of a year that is named, else the current."""
        years = set(map(int, self.asked.years))
        if asked := [entry for entry in versions if self._asks_for(entry, label_of(view, entry))]:
            return [entry for entry in asked if _year(entry) in years] or asked
        spelt = [entry for entry in versions if self.asked.spells(entry.file)]
        current = [entry for entry in spelt or versions if not label_of(view, entry)]
        if spelt:
            return current or spelt
        past_years = years - {_year(entry) for entry in current}
        of_past_years = [entry for entry in versions if _year(entry) in past_years]
        return of_past_years + [
            entry for entry in current if not of_past_years or _year(entry) in years
        ]

    def _asks_for(self, entry: CachedDocument, label: str) -> bool:
        number = entry.version.number
        if number and f"v{number[0]}" in self.asked.sources:
            return all(str(part) in self.asked.sources for part in number[1:] if part)
        if label in (ARCHIVED, EARLIER):
            return ARCHIVED in self.labels or bool(self.past & (VERSION_WORDS | entry.name))
        return label in self.labels


def _year(entry: CachedDocument) -> int:
    if entry.version.date:
        return entry.version.date[0]
    in_title = map(int, YEAR.findall(entry.document.title))
    return max(in_title, default=entry.document.date.year)
