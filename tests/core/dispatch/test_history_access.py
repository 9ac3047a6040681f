"""Which channels' history each conversation sees."""

from itertools import product

import pytest

from core.access import EVERYTHING, OPERATOR_SCOPE, Scope
from core.chat.events import Address
from core.chat.platform import Channel, Person
from core.dispatch.access_gate import Gate
from core.dispatch.access_settings import AccessOptions
from core.library.history.messages import IndexedChannel
from core.memory.evidence import dump_scope, load_scope

CHANNELS = {
    "slack:C0OPS": Channel("slack:T0"),
    "slack:C0OPS2": Channel("slack:T0"),
    "slack:C0BOARD": Channel("slack:T0", private=True),
    "slack:C0HR": Channel("slack:T0"),
    "slack:C0NARROW": Channel("slack:T0"),
    "slack:C0GUESTS": Channel("slack:T0"),
    "slack:C0SHARED": Channel("slack:T0", shared=True),
    "slack:C0OFF": Channel("slack:T0"),
    "discord:11": Channel("discord:1"),
    "discord:21": Channel("discord:2"),
}
OPTIONS = AccessOptions(
    restricted=[{"path": "hr", "channels": ["slack:C0HR"]}],
    served=[
        {"place": "slack:T0", "index_history": True, "shared": True},
        {"place": "slack:C0NARROW", "paths": ["public"]},
        {"place": "slack:C0GUESTS", "guests": True},
        {"place": "slack:C0OFF", "index_history": False},
        {"place": "discord:1", "index_history": True},
        {"place": "discord:2", "index_history": True, "history_from": ["discord:1"]},
    ],
)
PUBLIC = {f"slack:C0{name}" for name in ("OPS", "OPS2", "NARROW", "GUESTS", "SHARED")}
SEEN = {
    "slack:C0OPS": PUBLIC,
    "slack:C0OFF": PUBLIC,
    "slack:C0BOARD": {*PUBLIC, "slack:C0BOARD"},
    "slack:C0HR": {*PUBLIC, "slack:C0HR"},
    "slack:C0NARROW": {"slack:C0NARROW"},
    "slack:C0GUESTS": {"slack:C0GUESTS"},
    "slack:C0SHARED": {"slack:C0SHARED"},
    "discord:11": {"discord:11"},
    "discord:21": {"discord:11", "discord:21"},
}


class Directory:
    def __init__(self, name="slack", **person):
        self.name, self._person = name, person

    async def channel(self, address):
        return CHANNELS.get(address.channel_id, Channel(None, private=True))

    async def person(self, author, groups):
        return Person(author, "Ann", **self._person)


def address_of(channel):
    return Address(*channel.split(":"))


def seen_by(scope):
    terms = {one: Gate(OPTIONS).history_terms(address_of(one), CHANNELS[one]) for one in CHANNELS}
    indexed = [IndexedChannel(one, t.place, "", t.private) for one, t in terms.items() if t]
    return {channel.id for channel in indexed if scope.sees(f"{channel.path}/run-1")}


async def test_each_channel_sees_its_share_and_covers_only_what_sees_no_more():
    scopes = {one: await Gate(OPTIONS).scope_of(Directory(), address_of(one)) for one in SEEN}
    assert {channel: seen_by(scope) for channel, scope in scopes.items()} == SEEN
    for one, other in product([*scopes.values(), Scope(), OPERATOR_SCOPE, EVERYTHING], repeat=2):
        assert not one.covers(other) or seen_by(other) <= seen_by(one)
        assert load_scope(dump_scope(one)).paths == one.paths
    assert scopes["slack:C0BOARD"].covers(scopes["slack:C0OPS"])


@pytest.mark.parametrize(
    ("place", "guest", "seen"),
    [("slack:T0", False, PUBLIC), ("discord:1", False, {"discord:11"}), ("slack:T0", True, set())],
)
async def test_a_direct_message_sees_the_public_history_of_a_members_server(place, guest, seen):
    first, *others = OPTIONS.served
    served = (first.model_copy(update={"guests": guest}), *others)
    gate, name = Gate(OPTIONS.model_copy(update={"served": served})), place.partition(":")[0]
    directory = Directory(name, places=frozenset([place]), guest=guest)
    asker = await gate.authorize(directory, Address(name, "D0"), f"{name}:7", direct=True)
    assert seen_by(asker.scope) == seen


async def test_without_a_grant_nothing_is_seen():
    stored_earlier = '{"session":"","audience":"open","only":null,"hidden":[]}'
    assert dump_scope(Scope()) == stored_earlier
    off = Gate(AccessOptions())
    in_channel = await off.scope_of(Directory(), address_of("slack:C0OPS"))
    for scope in (
        load_scope(stored_earlier),
        Scope(only=("chat:",)),
        off.operator_scope,
        in_channel,
    ):
        assert seen_by(scope) == set()
    assert seen_by(Gate(OPTIONS).operator_scope) == {*PUBLIC, "discord:11", "discord:21"}
