"""Finds out where a file is seen and why, by putting each case to the access gate."""

from collections.abc import AsyncIterator, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, cast

from bot.access.labels import name_of
from bot.access.name_lookup import NameLookup
from bot.access.overview import describe_all
from core.access import Scope
from core.chat.events import Address
from core.chat.names import Kind, Named
from core.chat.platform import Channel, Person, Platform, PlatformError
from core.chat.platform_ids import ALWAYS_SERVED, is_group, platform_of, workspaces_in
from core.dispatch.access_gate import Denied, Gate

ANY = "ANY"
"""Stands for an id that no setting names."""


@dataclass(frozen=True, slots=True)
class File:
    """A path, with what restricts it."""

    path: str
    kept_under: str | None
    restricted_by: Sequence[str]
    unreleased: Sequence[str]
    """Those of `restricted_by` whose entry has gone."""

    def lines(self) -> Iterator[str]:
        if self.kept_under:
            yield f"{self.path} has left a restricted path, and counts as in it until released."
        for top in self.restricted_by:
            how = "has no entry, and is hidden until released" if top in self.unreleased else ""
            yield f"{top} {how or 'is restricted'}."
        if not self.restricted_by:
            yield f"{self.path} is not restricted."


@dataclass(frozen=True, slots=True)
class Case:
    """One kind of conversation, as the gate would be told of it."""

    about: Named
    is_direct: bool
    person: Person
    channel: Channel
    is_assumed: bool = False
    """Whether the platform could not be asked, so that the usual was taken for granted."""

    def where(self, name: str) -> str:
        """Describe the conversation, given the label of whom or what it is about."""
        if self.about.kind == Kind.WORKSPACE:
            return f"Other {'direct messages' if self.is_direct else 'channels'} in {name}"
        if self.about.kind == Kind.GROUP:
            return f"Direct messages with members of {name}"
        return f"Direct messages with {name}" if self.is_direct else name


@dataclass(frozen=True, slots=True)
class Visibility:
    """Whether a file is seen in one case."""

    case: Case
    sees: bool
    why: str
    guests: bool = False
    """Whether a guest who asks there sees it too."""

    def line(self, name: str) -> str:
        remarks = [self.why]
        if self.guests:
            remarks.append("guests too")
        if self.case.is_assumed:
            remarks.append("not looked up")
        return f"  {'yes' if self.sees else 'no':<5}{self.case.where(name)}: {'; '.join(remarks)}"

    def as_json(self) -> dict[str, Any]:
        about = self.case.about
        return {
            "id": about.id,
            "name": name_of(about) or None,
            "kind": about.kind,
            "direct": self.case.is_direct,
            "sees": self.sees,
            "guests": self.guests,
            "why": self.why,
            "assumed": self.case.is_assumed,
        }


async def who_sees(
    gate: Gate, lookup: NameLookup, file: File, asked: Sequence[Named] = ()
) -> list[Visibility]:
    """Judge the `asked`, or else all that the settings tell apart. Those who see it come first."""
    known = await describe_all(lookup, gate.options, gate.still_narrowed)
    places = {*gate.still_narrowed, *(entry.place for entry in gate.options.served)}
    deciding = places.union(*gate.options.grants.values())
    subjects = asked or [one for one in known.values() if one.id in deciding]
    groups = [identifier for identifier in known if is_group(identifier)]
    found = []
    for platform in sorted({*lookup.platforms, *(platform_of(one.id) for one in subjects)}):
        workspaces = await lookup.workspaces(platform) or _listed(platform, places)
        ours = [one for one in subjects if platform_of(one.id) == platform]
        everyone = {one.id: one for one in (*ours, *(() if asked else workspaces))}
        cases = _cases(lookup, platform, everyone.values(), workspaces, groups)
        found += [await _judge(gate, case, file) async for case in cases]
    return sorted(found, key=lambda one: not one.sees)


def _listed(platform: str, places: Iterable[str]) -> list[Named]:
    """Return what the settings say of a platform's workspaces, for when it cannot be asked."""
    ids = sorted(one for one in places if platform_of(one) == platform and workspaces_in(one))
    if not ids and platform in ALWAYS_SERVED:
        return [Named(f"{platform}:", Kind.WORKSPACE, "of the bot")]
    return [Named(identifier, Kind.WORKSPACE, "") for identifier in ids]


async def _cases(
    lookup: NameLookup,
    name: str,
    subjects: Iterable[Named],
    workspaces: Sequence[Named],
    groups: Sequence[str],
) -> AsyncIterator[Case]:
    platform = None if name in lookup.problems else lookup.platforms.get(name)
    for subject in subjects:
        home = subject if subject.kind == Kind.WORKSPACE else subject.workspace
        places = [home.id] if home else [workspace.id for workspace in workspaces]
        place = places[0] if places else None
        member = Person(f"{name}:{ANY}", "", places=frozenset(places))
        direct = Channel(place if name in ALWAYS_SERVED else None, private=True)
        is_unknown = platform is None
        match subject.kind:
            case Kind.WORKSPACE:
                yield Case(subject, False, member, Channel(place), is_unknown)
                yield Case(subject, True, member, direct, is_unknown)
            case Kind.GROUP:
                member = replace(member, groups=frozenset([subject.id]))
                yield Case(subject, True, member, direct, not subject.name)
            case Kind.PERSON:
                case = Case(subject, True, replace(member, id=subject.id), direct, True)
                with suppress(PlatformError):
                    if platform:
                        ours = [group for group in groups if platform_of(group) == name]
                        case = Case(subject, True, await platform.person(subject.id, ours), direct)
                yield case
            case Kind.CHANNEL:
                case = Case(subject, False, member, Channel(place), True)
                with suppress(PlatformError):
                    if platform:
                        case = Case(subject, False, member, await platform.channel(_address(case)))
                yield case


async def _judge(gate: Gate, case: Case, file: File) -> Visibility:
    try:
        scope = await _scope(gate, case)
    except Denied as refusal:
        return Visibility(
            case, False, f'the bot says "{str(refusal).partition(". ")[0].rstrip(".")}"'
        )
    sees, guests = scope.sees(file.path, file.kept_under), False
    if sees and case.about.kind != Kind.PERSON:
        with suppress(Denied):
            as_guest = await _scope(gate, replace(case, person=replace(case.person, guest=True)))
            guests = as_guest.sees(file.path, file.kept_under)
    return Visibility(case, sees, _why(scope, file), guests)


def _why(scope: Scope, file: File) -> str:
    """Find the parts of a scope that decide, by trying each alone."""
    reasons = []
    if scope.only is not None and not Scope(only=scope.only).sees(file.path):
        reasons.append(f"it sees only {', '.join(scope.only) or 'nothing'}")
    if lacking := _hiding(scope, file.path, file.kept_under):
        reasons.append(f"not named for {', '.join(lacking)}")
    if not reasons and file.restricted_by:
        reasons.append(f"named for {', '.join(file.restricted_by)}")
    return " and ".join(reasons) or "nothing hides it"


def file_at(path: str, kept_under: str | None, everyone: Scope, former: Iterable[str]) -> File:
    """Describe a path, given what everyone may see and the restricted paths that have no entry."""
    tops = _hiding(everyone, path, kept_under)
    is_kept = kept_under is not None and not everyone.sees(kept_under)
    return File(path, kept_under if is_kept else None, tops, [one for one in former if one in tops])


def _hiding(scope: Scope, path: str, kept_under: str | None) -> list[str]:
    alone = {top: Scope(hidden=(top,), lifted=scope.lifted) for top in scope.hidden}
    return [top for top in alone if not alone[top].sees(path, kept_under)]


async def _scope(gate: Gate, case: Case) -> Scope:
    platform = cast(Platform, _Supposing(case))
    return (await gate.authorize(platform, _address(case), case.person.id, case.is_direct)).scope


def _address(case: Case) -> Address:
    is_one_channel = case.about.kind == Kind.CHANNEL
    channel = case.about.id.partition(":")[2] if is_one_channel else ANY
    return Address(platform_of(case.about.id), channel)


class _Supposing:
    """Stands in for a platform, and answers the two questions that the gate asks of one."""

    def __init__(self, case: Case) -> None:
        self.name, self._case = platform_of(case.about.id), case

    async def person(self, person: str, groups: Sequence[str] = ()) -> Person:
        return self._case.person

    async def channel(self, address: Address) -> Channel:
        return self._case.channel
