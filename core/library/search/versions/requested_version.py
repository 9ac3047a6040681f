"""Works out which version of a document a question asks for, such as "last year's"."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, takewhile

from core.library.search.catalog_cache import CachedDocument, CatalogView
from core.library.search.keyword.name_tokens import YEAR, name_tokens
from core.library.search.keyword.terms import words
from core.library.search.named.mentions import Mentions
from core.library.search.version_names import ARCHIVED, EARLIER, LABELS
from core.library.search.versions.current_version import are_versions, label_of

PAST = re.compile(
    r"(?<!how )\b(?:old|older|earlier|previous|prior|former|original|last year'?s)"
    r"((?: [\w-]+){1,3})",
    re.IGNORECASE,
)
PRESENT = re.compile(r"\b(?:do|does|is|are|am|can|may|must|should|will|what.s|now)\b")
BEFORE_A_VERB = {"to", "i", "we", "you"}
VERSION_WORDS = frozenset(name_tokens("version edition revision copy"))


@dataclass(frozen=True)
class VersionRequest:
    """What a question says about the version that it wants. Most never need it worked out."""

    asked: Mentions

    @cached_property
    def labels(self) -> set[str]:
        # "How do I draft a contract?" asks for no draft, and "old" may be about anything.
        return {
            LABELS[word]
            for before, word in pairwise(["", *words(self.asked.text)])
            if word in LABELS and word != "old" and before not in BEFORE_A_VERB
        }

    @cached_property
    def past(self) -> set[str]:
        """The name tokens that follow a word such as "previous"."""
        return set(name_tokens(" ".join(PAST.findall(self.asked.text))))

    def outranked(
        self, view: CatalogView, found: Iterable[CachedDocument]
    ) -> dict[CachedDocument, list[CachedDocument]]:
        """Returns those of `found` that are not wanted, each with the versions wanted instead."""
        wanted: dict[object, list[CachedDocument]] = {}
        outranked = {}
        for entry in found:
            version = entry.version
            if not version.label and view.is_alone(entry):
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
        """Returns the versions that are asked for, or else the current ones."""
        labels = {entry: label_of(view, entry) for entry in versions}
        current = [entry for entry in versions if not labels[entry]]
        if spelt := [entry for entry in versions if self.asked.spells(entry.file)]:
            asked = [entry for entry in spelt if self._asks_for(entry, labels[entry])]
            return asked or [entry for entry in spelt if not labels[entry]] or spelt
        labelled = [entry for entry in versions if labels[entry]]
        if not labelled:
            return current
        of_year = [e for e in versions if str(_year(e)) in years_about(self.asked, e)]
        if asked := [entry for entry in labelled if self._asks_for(entry, labels[entry])]:
            return [entry for entry in asked if entry in of_year] or asked
        # A draft or an old copy of the current version's own year is not meant by that year.
        years = {_year(entry) for entry in current}
        past = [entry for entry in of_year if _year(entry) not in years]
        return past + [entry for entry in current if not past or entry in of_year]

    def _asks_for(self, entry: CachedDocument, label: str) -> bool:
        number = entry.version.number
        if number and f"v{number[0]}" in self.asked.sources:
            return all(str(part) in self.asked.sources for part in number[1:] if part)
        if label in (ARCHIVED, EARLIER):
            return ARCHIVED in self.labels or bool(self.past & (VERSION_WORDS | entry.name))
        return label in self.labels


def years_about(asked: Mentions, entry: CachedDocument) -> set[str]:
    """Returns the question's years that ask for an old version of this document.

    A year does so beside the document's name, as in "the 2023 policy", or in a question about the
    past. In "I joined in 2023. How much leave do I get?" it does neither.
    """
    if not asked.years:
        return set()
    years = set() if PRESENT.search(asked.text) else asked.years - asked.asides
    tokens = name_tokens(asked.text)
    name = name_tokens(entry.version.base_name)
    kinds = VERSION_WORDS.union(name[-1:])
    for at, token in enumerate(tokens):
        if token not in asked.years:
            continue
        after = list(takewhile((VERSION_WORDS | set(name)).__contains__, tokens[at + 1 :]))
        follows_name = token not in asked.asides and at and tokens[at - 1] in kinds
        precedes_name = kinds.intersection(after) and re.search(rf"{token} \w", asked.text)
        if follows_name or precedes_name:
            years.add(token)
    return years


def _year(entry: CachedDocument) -> int:
    if entry.version.date:
        return entry.version.date[0]
    in_title = map(int, YEAR.findall(entry.document.title))
    return max(in_title, default=entry.document.date.year)
