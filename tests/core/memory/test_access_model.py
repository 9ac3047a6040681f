"""Whatever an operator edits, backs up or restores, nothing reaches a place never granted it."""

import shutil
from collections import Counter

import tomlkit
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from bot.backup import archive
from bot.config.settings import read_settings
from bot.mcp.clients import Client
from bot.service.live_settings import LiveSettings
from bot.setup import Setup
from core.access import is_under
from core.chat.events import Address
from core.chat.platform import Channel
from tests.core.memory.world import CODE, Installation
from tests.mcp_clients import everything_about

CHANNELS = ["slack:C0ALL", "slack:C0HR", "slack:C0PAY"]
OPEN = CHANNELS[0]
FOLDERS = ["all", "hr", "hr/pay", "hr/reviews", "people"]
TOPICS = ["badger", "walrus", "falcon"]

topics, folders, channels = map(st.sampled_from, (TOPICS, FOLDERS, CHANNELS))
entries = st.dictionaries(
    st.sampled_from(FOLDERS[1:]), st.sets(st.sampled_from(CHANNELS[1:]), max_size=1), max_size=2
)
seen = Counter()


class Slack:
    async def channel(self, address):
        return Channel(place="slack:T0", private=False, shared=False)


class Operator(Installation):
    """Each document has a code in its text, and another in its name.

    A channel is granted a document while it passes every entry over the document's path. For one
    that was ever hidden from it, that takes a deliberate act: an entry over that path or over an
    earlier one that names the channel, or a release.
    """

    def __init__(self):
        super().__init__()
        self.entries, self.backup, self.is_broken = {"hr": {CHANNELS[1]}}, None, False
        self.paths, self.codes, self.been_at = {}, {}, {}
        self.granted = {}
        """For each topic, the channels that were ever granted its document."""

    def open(self):
        given = read_settings(self.home.settings, self.keys)
        setup = Setup(self.folder, self.home, self.keys, given, self.home.settings.read_bytes())
        self.reopen(setup)
        self.live = LiveSettings(setup, self.team.desk)
        self.run(self.team.change_files({}))

    def save(self):
        restricted = [{"path": path, "channels": sorted(to)} for path, to in self.entries.items()]
        values = {"search": {"embedding_model": ""}, "ocr": {"enabled": False}}
        self.home.settings.write_text(tomlkit.dumps(values | {"restricted": restricted}))
        self.is_broken = False

    def follow(self):
        for _ in range(2):
            self.run(self.live.follow())

    def note_grants(self):
        for topic, paths in self.been_at.items():
            for top, named in self.entries.items():
                if any(is_under(path, top) for path in paths):
                    self.granted[topic] |= named

    def scope(self, channel):
        address = Address("slack", channel.partition(":")[2])
        return self.run(self.team.desk.gate.scope_of(Slack(), address))

    def check(self, channel, shown):
        for topic, codes in self.codes.items():
            if not codes.isdisjoint(CODE.findall(shown)):
                seen["shown"] += 1
                assert channel in self.granted[topic], (topic, self.been_at[topic])

    @initialize()
    def fill(self):
        for folder in FOLDERS:
            (self.folder / folder).mkdir(parents=True, exist_ok=True)
        self.save()
        self.open()
        self.back_up()
        for topic, folder in zip(TOPICS, FOLDERS[1:], strict=False):
            name, text = self.new_code(), self.new_code()
            path = self.paths[topic] = f"{folder}/{topic}-{name}.md"
            self.codes[topic], self.been_at[topic] = {name, text}, {path}
            self.granted[topic] = set()
            self.run(self.team.change_files({path: f"# {topic}\n\nThe {topic} secret is {text}."}))
        self.note_grants()
        self.ask(TOPICS[0], CHANNELS[1], "save: ")

    @rule(topic=topics, channel=channels, word=st.sampled_from(["", "save: ", "wiki "]))
    def ask(self, topic, channel, word):
        self.server.requests.clear()
        reply = self.run(self.team.ask(f"{word}{topic} secret", self.scope(channel)))
        self.check(channel, repr([reply, *(request.body for request in self.server.requests)]))
        self.run(self.team.settle())

    @rule(topic=topics, folder=folders)
    def move(self, topic, folder):
        old = self.paths[topic]
        new = self.paths[topic] = f"{folder}/{old.rpartition('/')[2]}"
        self.been_at[topic].add(new)
        self.run(self.team.move(old, new))
        self.note_grants()

    @rule(new=entries, is_running=st.booleans())
    def edit_settings(self, new, is_running):
        self.entries = new
        self.save()
        self.note_grants()
        self.follow() if is_running else self.open()

    @rule()
    def break_settings(self):
        self.home.settings.write_text("[[restricted")
        self.is_broken = True
        self.follow()

    @rule(topic=topics)
    def release(self, topic):
        for document in self.run(self.team.desk.library.restrictions.release(self.paths[topic])):
            seen["released"] += 1
            over = [to for top, to in self.entries.items() if is_under(document.path, top)]
            if not over:
                self.granted[topic] |= set(CHANNELS)

    @precondition(lambda self: not self.is_broken)
    @rule()
    def back_up(self):
        self.backup = self.root / "backup.zip"
        archive.back_up(self.home, self.backup)

    @rule()
    def restore(self):
        self.run(self.stack.aclose())
        shutil.rmtree(self.run(archive.restore(self.backup, self.folder, self.home, True)))
        self.entries, self.is_broken = read_settings(self.home.settings, self.keys).grants, False
        seen["restored"] += 1
        self.open()

    @invariant()
    def no_text_or_name_has_reached_a_place_that_was_never_granted_it(self):
        library = self.team.desk.library
        for channel in CHANNELS:
            scope = self.scope(channel)
            found = [
                library.search.find(scope, "secret"),
                library.catalog.documents(scope),
                library.folder_status(scope),
                self.team.desk.memory.brief(scope, " ".join([*TOPICS, "secret"])),
            ]
            self.check(channel, repr([self.run(one) for one in found]))
        editor = Client(name="editor", only=None)
        self.check(OPEN, self.run(everything_about(self.team.desk, editor, "secret")))
        self.run(self.team.desk.memory.show())
        self.check(OPEN, self.team.wiki_files())


def test_no_edit_of_the_settings_and_no_restore_widens_access(thread_workers):
    run_state_machine_as_test(Operator, settings=settings(max_examples=4, stateful_step_count=15))
    assert seen["shown"] and seen["restored"], seen
