"""Decides whether someone is answered, and within which scope. Whatever is unknown is closed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from core.access import OPEN, OPERATOR_SCOPE, Scope, history_path, is_under
from core.chat.events import Address
from core.chat.platform import Channel, Person, Platform
from core.chat.platform_ids import ALWAYS_SERVED, is_group, platform_of
from core.dispatch.access_settings import AccessOptions, Served
from core.dispatch.served_places import PathsByPlace
from core.library.folder.restrictions import Restrictions

UNLISTED = Served.model_construct(place="")
"""The entry for a place that is served without one."""


class Denied(Exception):
    """Someone may not be answered here. The message is the reply to them, in Markdown."""


@dataclass(frozen=True, slots=True)
class Asker:
    """The person whose message is being answered, with what they may see and do."""

    id: str
    name: str
    scope: Scope
    is_approver: bool = False
    owner: str | None = None
    """Whom "Ask a person" notifies here."""
    capped_place: str = ""
    """The served place whose cap their questions count against."""
    is_operator: bool = False
    """Whether they run the bot and ask at its command line. Nobody on a platform is."""
    may_get_files: bool = False
    """Whether a document's own file may be sent to them here."""


@dataclass(frozen=True, slots=True)
class HistoryTerms:
    """How a channel's history is indexed."""

    place: str
    private: bool
    """Whether it is for that channel alone."""
    days: int
    """How far back earlier messages are fetched."""


class Gate:
    """Applies the access settings to people and channels."""

    def __init__(self, options: AccessOptions, restrictions: Restrictions | None = None) -> None:
        self._restrictions = restrictions
        self.follow(options, {})

    def follow(self, options: AccessOptions, last_served: PathsByPlace) -> None:
        """Apply these settings from now on. `last_served` also holds the places that they omit."""
        self.options = options
        listed = {served.place for served in options.served}
        self.still_narrowed = {
            place: paths
            for place, paths in last_served.items()
            if paths is not None and place not in listed
        }
        """The paths of each place whose entry has gone. They hold until it is listed again."""
        self._served = {served.place: served for served in options.served}
        named = list(options.approvers)
        for restricted in options.restricted:
            named.extend(restricted.people)
        self._groups = sorted(set(filter(is_group, named)))

    @property
    def operator_scope(self) -> Scope:
        """What the command line sees: the whole folder, and the history of public channels."""
        return OPERATOR_SCOPE if self.options.indexes_history else Scope()

    async def authorize(
        self, platform: Platform, address: Address, author: str, direct: bool, outside: bool = False
    ) -> Asker:
        """Return the author as an asker with a scope, or raise `Denied`.

        `outside` is an event's own word that its channel is shared or its author external.
        """
        person = await self._person(platform, author)
        channel = await platform.channel(address)
        if direct:
            places = {*person.places, channel.place or ""}
            served = self._in_direct_message(platform, places, person.guest or outside)
            scope = self._scope(address, served, person.id, {person.id, *person.groups})
            if not (person.guest or outside):
                scope = replace(scope, history=self._public_history(platform.name, places))
        else:
            served = self._in_channel(address, channel, channel.shared or outside)
            if person.guest and not served.guests:
                raise Denied("I can't answer guests here. Please ask a member of the team.")
            scope = self._channel_scope(address, channel, served, outside)
        capped = "" if served.daily_usd is None else served.place
        owner = None if direct else served.owner
        return Asker(
            person.id,
            person.name,
            scope,
            self._is_approver(person),
            owner,
            capped,
            may_get_files=served.send_files,
        )

    async def scope_of(self, platform: Platform, address: Address) -> Scope:
        """Return the scope for a post that nobody asked for in a channel, or raise `Denied`."""
        channel = await platform.channel(address)
        served = self._in_channel(address, channel, channel.shared)
        return self._channel_scope(address, channel, served)

    async def approver(self, platform: Platform, author: str) -> Person | None:
        """Return the author if they are an approver, and else None."""
        person = await self._person(platform, author)
        return person if self._is_approver(person) else None

    async def answers_all(self, platform: Platform, address: Address) -> bool:
        """Whether questions in this channel are answered without a mention."""
        if not any(served.answer_all for served in self.options.served):
            return False
        served = self._entry(address, await platform.channel(address))
        return served is not None and served.answer_all

    def history_terms(self, address: Address, channel: Channel) -> HistoryTerms | None:
        """Say how what is said at an address is indexed, or return None if it is not."""
        try:
            served = self._in_channel(address, channel, channel.shared)
        except Denied:
            return None
        if not (served.index_history and channel.place) or channel.private_thread:
            return None
        return HistoryTerms(channel.place, self._is_private(address, channel), served.history_days)

    async def _person(self, platform: Platform, author: str) -> Person:
        groups = [group for group in self._groups if platform_of(group) == platform.name]
        return await platform.person(author, groups)

    def _is_approver(self, person: Person) -> bool:
        return not {person.id, *person.groups}.isdisjoint(self.options.approvers)

    def _entry(self, address: Address, channel: Channel) -> Served | None:
        """Return the channel's `[[served]]` entry, filled in from its workspace's."""
        workspace = self._served.get(channel.place or "")
        own = self._served.get(address.channel_id)
        if workspace is None or own is None:
            return own or workspace
        changes = {name: getattr(own, name) for name in own.model_fields_set}
        # The name of the place says whose cap applies.
        payer = workspace if own.daily_usd is None else own
        return workspace.model_copy(update={**changes, "place": payer.place})

    def _in_channel(self, address: Address, channel: Channel, shared: bool) -> Served:
        served = self._entry(address, channel)
        if served is None and address.platform not in ALWAYS_SERVED:
            raise Denied(
                "I am not set up to answer in this server. My operator must add these lines to "
                "`threadlore.toml`:\n"
                f'```toml\n[[served]]\nplace = "{channel.place}"\n```'
            )
        served = served or UNLISTED
        if shared and not served.shared:
            raise Denied("I can't answer in a channel that is shared with another organisation.")
        if served.paths is None:
            served = self._narrowed(served, channel.place or "")
        return self._narrowed(served, address.channel_id)

    def _narrowed(self, served: Served, place: str) -> Served:
        """Limit an entry to the paths that a place had when its own entry went."""
        paths = self.still_narrowed.get(place)
        if paths is None:
            return served
        if served.paths is not None:
            paths = _intersection(paths, served.paths)
        return served.model_copy(update={"paths": paths})

    def _in_direct_message(self, platform: Platform, places: set[str], guest: bool) -> Served:
        entries = [self._served[place] for place in sorted(places) if place in self._served]
        if not entries and platform.name in ALWAYS_SERVED:
            unlisted = UNLISTED
            for place in sorted(places):
                unlisted = self._narrowed(unlisted, place)
            entries = [unlisted]
        if not entries:
            raise Denied("I can't answer you, because you are in no server that I serve.")
        if guest:
            entries = [served for served in entries if served.guests]
        if not entries:
            raise Denied("I can't answer guests. Please ask a member of the team.")
        # Someone in several places sees what any of them does, and an uncapped one pays.
        payer = min(entries, key=lambda served: served.daily_usd is not None)
        paths = _union([served.paths for served in entries])
        # A place that sends files says nothing about the paths that only another one shows.
        sends = all(served.send_files for served in entries)
        return payer.model_copy(update={"paths": paths, "send_files": sends})

    def _is_private(self, address: Address, channel: Channel) -> bool:
        listed = any(address.channel_id in entry.channels for entry in self.options.restricted)
        return channel.private or listed

    def _channel_scope(
        self, address: Address, channel: Channel, served: Served, outside: bool = False
    ) -> Scope:
        if channel.private_thread:
            audience = address.session
        else:
            audience = address.channel_id if self._is_private(address, channel) else OPEN
        scope = self._scope(address, served, audience, {address.channel_id})
        return replace(scope, history=self._channel_history(address, channel, served, outside))

    def _channel_history(
        self, address: Address, channel: Channel, served: Served, outside: bool
    ) -> tuple[str, ...]:
        """Return the history that a channel sees: its own, and usually its server's public one."""
        place, own = channel.place, address.channel_id
        if not (place and self.options.indexes_history):
            return ()
        entry = self._served.get(own)
        is_narrowed = own in self.still_narrowed or (entry is not None and entry.paths is not None)
        if is_narrowed or served.guests or channel.shared or outside:
            seen = [history_path(place, own)] if served.index_history else []
        else:
            seen = [history_path(one) for one in sorted({place, *served.history_from})]
        if served.index_history and self._is_private(address, channel):
            seen.append(history_path(place, own, private=True))
        return tuple(seen)

    def _public_history(self, platform: str, places: set[str]) -> tuple[str, ...]:
        """Return the history that a member of these servers sees in a direct message."""
        if not self.options.indexes_history:
            return ()
        entries = [self._served[place] for place in places if place in self._served]
        seen = {other for served in entries for other in (served.place, *served.history_from)}
        if platform in ALWAYS_SERVED:
            seen |= places - {""}
        return tuple(map(history_path, sorted(seen)))

    def _scope(self, address: Address, served: Served, audience: str, names: set[str]) -> Scope:
        grants = self.options.grants
        everyone = Scope(hidden=tuple(grants))
        if self._restrictions:
            everyone = self._restrictions.open_scope
            grants = {one.path: set(one.viewers) for one in self._restrictions.former} | grants
        granted = {path for path, viewers in grants.items() if not names.isdisjoint(viewers)}
        hidden = tuple(sorted({*grants, *everyone.hidden} - granted))
        lifted = tuple((top, inner) for top, inner in everyone.lifted if top in hidden)
        only = None if served.paths is None else tuple(served.paths)
        return Scope(address.session, audience, only, hidden, lifted)


def _intersection(some: Sequence[str], others: Sequence[str]) -> list[str]:
    """Return the paths that lie within both lists."""
    pairs = [(one, other) for one in some for other in others]
    inner = {one for one, other in pairs if is_under(one, other)}
    return sorted(inner | {other for one, other in pairs if is_under(other, one)})


def _union(lists: Sequence[list[str] | None]) -> list[str] | None:
    """Merge lists of served paths, where None stands for the whole folder."""
    if any(paths is None for paths in lists):
        return None
    return sorted({path for paths in lists for path in paths or ()})
