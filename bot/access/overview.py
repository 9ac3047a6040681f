"""Shows the access settings with names in place of ids."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from bot.access.labels import distinct_labels, name_of
from bot.access.name_lookup import CHANNEL, PEOPLE, PLACE, Kinds, NameLookup
from core.chat.names import Named
from core.dispatch.access_settings import AccessOptions, Served

TITLES = {"approvers": "Approvers", "report_channels": "Report channels"}


@dataclass(frozen=True, slots=True)
class Overview:
    """The settings, and what is known of each id in them."""

    access: AccessOptions
    known: Mapping[str, Named]
    unreleased: Sequence[str]
    """The restricted paths whose entry has gone."""
    still_narrowed: Mapping[str, Sequence[str]]

    def lines(self) -> Iterator[str]:
        yield from map(self.listed, TITLES)
        yield from map(self.served, self.access.served)
        for place, paths in self.still_narrowed.items():
            yield f"No entry, but sees only {', '.join(paths)}: {self._labels([place])}"
        yield from map(self.restricted, self.access.grants)
        for path in self.unreleased:
            yield f"No entry, but hidden until it is released: {path}"
        if not (self.access.restricted or self.unreleased):
            yield "Restricted: nothing"

    def listed(self, key: str) -> str:
        """Describe `approvers` or `report_channels`."""
        return f"{TITLES[key]}: {self._labels(getattr(self.access, key)) or 'none'}"

    def served(self, entry: Served) -> str:
        terms = entry.model_dump(exclude_unset=True, exclude={"place", "paths", "owner"})
        details = [f"{key} = {str(value).lower()}" for key, value in terms.items()]
        if entry.owner:
            details.insert(0, f"owner {self._labels([entry.owner])}")
        if entry.paths is not None:
            details.insert(0, f"sees only {', '.join(entry.paths) or 'nothing'}")
        return "; ".join([f"Served: {self._labels([entry.place])}", *details])

    def restricted(self, path: str) -> str:
        entries = [entry for entry in self.access.restricted if entry.path == path]
        channels = self._labels(one for entry in entries for one in entry.channels)
        people = self._labels(one for entry in entries for one in entry.people)
        where = [f"in {channels}"] if channels else []
        if people:
            where.append(f"in direct messages with {people}")
        return f"Restricted: {path} is seen {'only ' + ' and '.join(where) if where else 'nowhere'}"

    def as_json(self) -> dict[str, Any]:
        """The settings as they are written, and beside them each id's name, or null."""
        return {
            **self.access.model_dump(include=set(AccessOptions.model_fields), exclude={"served"}),
            # What a channel's entry leaves out is its workspace's, and not the default.
            "served": [entry.model_dump(exclude_unset=True) for entry in self.access.served],
            "unreleased": self.unreleased,
            "still_narrowed": self.still_narrowed,
            "names": {one.id: name_of(one) or None for one in self.known.values()},
        }

    def _labels(self, ids: Iterable[str]) -> str:
        labels = distinct_labels(self.known.values())
        return ", ".join(labels[identifier] for identifier in dict.fromkeys(ids))


async def describe_all(
    lookup: NameLookup, access: AccessOptions, more_places: Iterable[str] = ()
) -> dict[str, Named]:
    """Look up every id in the settings."""
    kinds: dict[str, Kinds] = dict.fromkeys(more_places, PLACE)
    kinds |= dict.fromkeys(access.approvers, PEOPLE)
    kinds |= dict.fromkeys(access.report_channels, CHANNEL)
    for served in access.served:
        kinds[served.place] = PLACE
        if served.owner:
            kinds[served.owner] = PEOPLE
    for entry in access.restricted:
        kinds |= dict.fromkeys(entry.channels, PLACE) | dict.fromkeys(entry.people, PEOPLE)
    return {
        identifier: await lookup.describe(identifier, kinds[identifier]) for identifier in kinds
    }
