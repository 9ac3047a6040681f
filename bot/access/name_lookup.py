"""Turns `@name` and `#channel` into ids, and ids into names, on every platform that has tokens."""

import difflib
import re
import unicodedata
from collections.abc import AsyncIterator, Collection, Iterable, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress

from bot.access.ids_only import IdsOnly
from bot.access.labels import SIGNS, full_label, label
from bot.config.environment import Environment
from bot.config.settings_file import one_line
from bot.errors import UserError
from bot.platforms import NO_TOKENS, UnusableTokens, with_bot_token
from core.chat.names import Kind, Named, Names, names_of
from core.chat.platform import Gone, Platform, PlatformError
from core.chat.platform_ids import (
    PLATFORM_IDS,
    is_group,
    is_id,
    may_be_person,
    may_be_place,
    platform_of,
    with_platform,
    workspaces_in,
)

PERSON = (Kind.PERSON,)
PEOPLE = (Kind.PERSON, Kind.GROUP)
CHANNEL = (Kind.CHANNEL,)
PLACE = (Kind.CHANNEL, Kind.WORKSPACE)
VIEWER = (*CHANNEL, *PEOPLE)
WORDS = {
    Kind.PERSON: "person",
    Kind.GROUP: "group",
    Kind.CHANNEL: "channel",
    Kind.WORKSPACE: "workspace or server",
}
SUGGESTIONS = 5

Kinds = Sequence[Kind]


class Ambiguous(UserError):
    """Several have the name."""

    def __init__(self, text: str, matches: Sequence[Named], advice: str = "Give its id") -> None:
        super().__init__(f"{text} could mean any of these. {advice} instead:{_listing(matches)}")
        self.text, self.matches = text, matches


class NameLookup:
    """Looks up names and ids. `problems` says why a platform that has tokens cannot be asked."""

    def __init__(self, platforms: Mapping[str, Platform], problems: dict[str, str]) -> None:
        self.platforms = platforms
        self.problems = problems
        self._listed: dict[tuple[str, Kind], list[Named]] = {}

    async def find(self, text: str, kinds: Kinds, platform: str = "") -> Named:
        """Return the one that an id or a name means, or raise `UserError`. Nothing is guessed."""
        if identifier := as_id(text):
            return await self.describe(_checked(identifier, kinds), kinds)
        platform, name, kinds = _parse(text, kinds, platform)
        known = await self._candidates(platform, name, kinds)
        matches = [
            one for one in known if _fold(name) in _spellings(one) or one.id == with_platform(text)
        ]
        usable = [one for one in matches if not (one.is_bot or one.is_closed)]
        if matches and not usable:
            closed = "archived" if matches[0].kind == Kind.CHANNEL else "deactivated"
            raise UserError(f"{label(matches[0])} is {'a bot' if matches[0].is_bot else closed}.")
        if not usable:
            raise UserError(_unknown(text, name, kinds, known))
        return _only(text, usable)

    async def find_among(self, text: str, kinds: Kinds, ids: Collection[str]) -> Named:
        """Return the one of these ids that is meant, even if it is a person who has left."""
        listed = [await self.describe(identifier, kinds) for identifier in dict.fromkeys(ids)]
        if identifier := as_id(text):
            matches = [one for one in listed if one.id == identifier]
        else:
            platform, name, kinds = _parse(text, kinds)
            # Only a listing has all of a person's names.
            known = [*listed, *await self._candidates(platform, name, kinds)]
            matches = [
                one
                for one in known
                if one.id in ids and one.id.startswith(platform) and _fold(name) in _spellings(one)
            ]
        if not matches:
            present = _listing(listed) or " there are none."
            raise UserError(f"{one_line(text)} is not among these:{present}")
        return _only(text, matches)

    async def describe(self, identifier: str, kinds: Kinds) -> Named:
        """Return what is known of an id. Its name is empty if it cannot be looked up."""
        platform, possible = platform_of(identifier), _kinds_of(identifier, kinds)
        if platform in self.platforms and platform not in self.problems:
            try:
                with suppress(Gone):
                    if found := await self._describe(platform, identifier, possible):
                        return found
            except PlatformError as error:
                self.problems[platform] = str(error)
        return Named(identifier, (possible or kinds)[0], "")

    async def workspaces(self, platform: str) -> list[Named]:
        """List the workspaces or servers that the bot is in, or none if that cannot be asked."""
        if platform not in self.platforms or platform in self.problems:
            return []
        try:
            return await self._list(platform, [Kind.WORKSPACE])
        except PlatformError as error:
            self.problems[platform] = str(error)
            return []

    async def _describe(self, platform: str, identifier: str, kinds: Kinds) -> Named | None:
        for one in await self._list(platform, kinds):
            if one.id == identifier:
                return one
        return await self._names(platform).person(identifier) if Kind.PERSON in kinds else None

    async def _candidates(self, only: str, name: str, kinds: Kinds) -> list[Named]:
        """List those who may have a name. Every platform must answer, or a namesake is missed."""
        asked = [one for one in (*self.platforms, *self.problems) if only in ("", one)]
        if not asked:
            raise UserError(
                f"A name can be looked up only with a token. Give the id, or {NO_TOKENS}."
            )
        found = []
        for platform in asked:
            try:
                if platform not in self.problems:
                    found += await self._list(platform, kinds)
                    if Kind.PERSON in kinds:
                        found += await self._names(platform).people(name)
            except PlatformError as error:
                self.problems[platform] = str(error)
            if platform in self.problems:
                others = [f"{one}:{SIGNS[kinds[0]]}{name}" for one in asked if one != platform]
                raise UserError(
                    f"Names cannot be looked up on {platform.title()}. {self.problems[platform]} "
                    + (f"Give the id, or write {others[0]}." if others else "An id still works.")
                )
        return [one for one in found if one.kind in kinds]

    async def _list(self, platform: str, kinds: Kinds) -> list[Named]:
        """List a platform's groups and places, as far as `kinds` has any. Each is asked once."""
        names = self._names(platform)
        listings = {
            Kind.GROUP: names.groups,
            Kind.CHANNEL: names.channels,
            Kind.WORKSPACE: names.workspaces,
        }
        for kind in kinds:
            if kind in listings and (platform, kind) not in self._listed:
                self._listed[platform, kind] = await listings[kind]()
        return [one for kind in kinds for one in self._listed.get((platform, kind), ())]

    def _names(self, platform: str) -> Names:
        return names_of(self.platforms[platform]) or IdsOnly(self.platforms[platform])


@asynccontextmanager
async def open_lookup(environment: Environment) -> AsyncIterator[NameLookup]:
    """Yield a look-up on the platforms that have a token. It calls none until it is asked."""
    platforms, problems = {}, {}
    async with AsyncExitStack() as stack:
        for setup in with_bot_token(environment):
            try:
                platforms[setup.name] = setup.make_adapter(environment)
            except UnusableTokens as error:
                problems[setup.name] = str(error)
            else:
                stack.push_async_callback(platforms[setup.name].close)
        yield NameLookup(platforms, problems)


def as_id(text: str) -> str | None:
    """Return the text as an id with its platform, or None if it is a name."""
    text = text.strip()
    # A name in capitals, such as HR, has the form of a Slack id but for the digits.
    identifier = text if text.isalpha() else with_platform(text)
    return identifier if is_id(identifier) else None


def split_names(line: str) -> list[str]:
    """Split a typed line into names and ids.

    A name may have spaces. After an `@` it may have commas too, as `@Lee, Pat` has.
    """
    found: list[str] = []
    for gap, word in re.findall(r"([\s,]*)([^\s,]+)", line):
        last = found[-1] if found else ""
        is_open = last and not as_id(last) and ("," not in gap or "@" in last)
        if is_open and not (as_id(word) or re.match(r"(\w+:)?[@#]", word)):
            found[-1] += gap + word
        else:
            found.append(word)
    return found


def _parse(text: str, kinds: Kinds, platform: str = "") -> tuple[str, str, Kinds]:
    """Split `slack:@dana` into the platform, the name, and the kinds that its sign allows."""
    name = text.strip()
    prefix, _, rest = name.partition(":")
    if prefix.lower() in PLATFORM_IDS:
        platform, name = prefix.lower(), rest
    if name.startswith(("@", "#")):
        signed = [kind for kind in kinds if SIGNS[kind] == name[0]]
        if not signed:
            raise UserError(f"{one_line(text)} is not a {_words(kinds)}.")
        name, kinds = name[1:].strip(), signed
    if not name:
        raise UserError("A name is empty. Write it like @dana, or in quotes like '#general'.")
    return platform, one_line(name), kinds


def _kinds_of(identifier: str, kinds: Kinds) -> Kinds:
    """Return those of `kinds` that an id's form allows."""
    is_workspace = workspaces_in(identifier) == [identifier]
    is_unmistakable = not PLATFORM_IDS[platform_of(identifier)].people_look_like_places
    allowed = {
        Kind.PERSON: may_be_person(identifier),
        Kind.GROUP: is_group(identifier),
        Kind.CHANNEL: may_be_place(identifier) and not (is_workspace and is_unmistakable),
        Kind.WORKSPACE: is_workspace,
    }
    return [kind for kind in kinds if allowed[kind]]


def _checked(identifier: str, kinds: Kinds) -> str:
    if not _kinds_of(identifier, kinds):
        raise UserError(f"{identifier} is not a {_words(kinds)}.")
    return identifier


def _only(text: str, matches: Iterable[Named]) -> Named:
    distinct = list({one.id: one for one in matches}.values())
    if len(distinct) == 1:
        return distinct[0]
    text, platforms = one_line(text), [platform_of(one.id) for one in distinct]
    if alone := [f"{name}:{text}" for name in platforms if platforms.count(name) == 1]:
        raise Ambiguous(text, distinct, f"Write {' or '.join(alone)}, or give its id")
    raise Ambiguous(text, distinct)


def _listing(several: Iterable[Named]) -> str:
    return "".join(f"\n  {one.id}  {full_label(one)}" for one in several)


def _unknown(text: str, name: str, kinds: Kinds, known: Iterable[Named]) -> str:
    def nearness(one: Named) -> float:
        spellings = _spellings(one)
        words = {word for spelling in spellings for word in re.findall(r"[^\W_]+", spelling)}
        ratios = [difflib.SequenceMatcher(None, wanted, s).ratio() for s in spellings | words]
        return 1 if any(s.startswith(wanted) for s in spellings) else max(ratios, default=0)

    wanted = _fold(name)
    scores = {one: nearness(one) for one in known if not (one.is_bot or one.is_closed)}
    near = sorted((one for one in scores if scores[one] >= 0.7), key=lambda one: -scores[one])
    message = f"No {_words(kinds)} is called {one_line(text)}."
    if near:
        message += (
            f" Did you mean {' or '.join(list(dict.fromkeys(map(label, near)))[:SUGGESTIONS])}?"
        )
    if Kind.CHANNEL in kinds:
        message += " The bot knows of a private channel only once it has been invited there."
    return message


def _words(kinds: Kinds) -> str:
    return " or ".join(WORDS[kind] for kind in kinds)


def _spellings(named: Named) -> set[str]:
    return {_fold(name) for name in (named.name, *named.other_names) if name}


def _fold(name: str) -> str:
    """Drop the differences that nobody types: of case, of encoding and between apostrophes."""
    return unicodedata.normalize("NFKC", one_line(name)).casefold().replace("\u2019", "'")
