"""Whatever happens in whichever order, nothing removed is offered and no scope is crossed."""

from collections import Counter
from dataclasses import replace

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import initialize, rule, run_state_machine_as_test

from bot.config.settings import Settings
from bot.mcp.clients import Client
from bot.setup import Setup
from core.access import Scope, history_path
from tests.core.library.said import BOARD, GUILD, OPS, edited, put, said
from tests.core.memory.team import DIRECT, HR, OPEN, WHOLE
from tests.core.memory.world import CODE, Installation
from tests.mcp_clients import everything_about
from tests.servers.webdav import drive, far

__all__ = ["drive", "far"]

TOPICS = ["badger", "walrus", "falcon"]
PLACES = ["public", "staff", "hr"]
"""One lies in the main folder, one is a further folder, and the restricted one is a drive."""
SCOPES = [OPEN, DIRECT, HR, WHOLE, Scope(only=("public",), hidden=("hr",))]
CHANNELS = [OPS, BOARD, GUILD]
IN_BOARD = replace(
    OPEN,
    audience=BOARD.id,
    history=(history_path(OPS.place), history_path(BOARD.place, BOARD.id, private=True)),
)
SCOPES += [IN_BOARD, *(replace(OPEN, history=(history_path(one.place),)) for one in (OPS, GUILD))]
CLIENTS = [
    (Client(name="editor", only=None), OPEN),
    (Client(name="people", only=None, allow=["hr"]), Scope(audience="mcp:people")),
    (Client(name="site", only=["public"]), Scope(only=("public",), hidden=("hr",))),
    (Client(name="chat", only=None, history=[OPS.place]), SCOPES[-2]),
]
SETTINGS = {
    "search": {"embedding_model": ""},
    "ocr": {"enabled": False},
    "restricted": [{"path": "hr"}],
}

topics, places, scopes = map(st.sampled_from, (TOPICS, PLACES, SCOPES))
seen = Counter()


class World(Installation):
    def __init__(self, entry, drive_folder):
        super().__init__()
        self.elsewhere = {"staff": self.root / "elsewhere", "hr": drive_folder}
        for file in drive_folder.iterdir():
            file.unlink()
        folders = [{"name": "staff", "path": str(self.root / "elsewhere")}, {"name": "hr", **entry}]
        self.settings = Settings(**SETTINGS, folders=folders)
        self.facts = {}
        """For each topic: its path, its code, and how many sections stand above it."""
        self.said = {}
        """For the code of each note and marked question, the scope that it was said in."""
        self.messages = {}
        """For each topic, the message in which someone last spoke of it."""
        self.channels = {channel.id: channel for channel in CHANNELS}
        self.asked = []
        self.restart()

    def write(self, topic, path, code, above):
        self.facts[topic] = (path, code, above)
        filler = "".join(f"# Part {number}\n\nFiller.\n\n" for number in range(above))
        text = f"{filler}# {topic}\n\nThe {topic} secret is {code}.\n"
        self.run(self.team.change_files({path: text}))

    def allowed(self, scope):
        facts = {code for path, code, _ in self.facts.values() if scope.sees(path)}
        for message in self.messages.values():
            if scope.sees(self.channels[message.channel].path):
                facts.update(CODE.findall(message.text))
        return facts | {code for code, where in self.said.items() if scope.covers(where)}

    def say(self, text, scope):
        """Checks the reply, and all that went to the model for it."""
        self.server.requests.clear()
        reply = self.run(self.team.ask(text, scope))
        shown = "\n".join([repr(reply), *(str(request.body) for request in self.server.requests)])
        assert set(CODE.findall(shown)) <= self.allowed(scope)
        return reply

    @initialize(where=st.tuples(places, places, places))
    def fill(self, where):
        readmes = {"readme.md": "Hello.", "staff/readme.md": "Ours.", "hr/readme.md": "Private."}
        self.run(self.team.change_files(readmes))
        for topic, place in zip(TOPICS, where, strict=True):
            self.edit(topic, place)
        for topic in TOPICS:
            self.ask(topic, WHOLE, "What is the {} secret?")
        self.ask(TOPICS[0], Scope(only=("readme.md",)), "{} secret")
        self.over_mcp(TOPICS[0], CLIENTS[1], "plain")
        for topic, channel in zip(TOPICS, CHANNELS, strict=True):
            self.run(self.team.desk.library.history.set_channel(channel))
            self.speak(topic, channel)
        self.ask_about_rumour(TOPICS[1], IN_BOARD, "save: ")
        self.over_mcp(TOPICS[1], CLIENTS[-1], "")
        self.settle()

    @rule(topic=topics, scope=scopes, form=st.sampled_from(["What is the {} secret?", "{} secret"]))
    def ask(self, topic, scope, form):
        self.asked.append((topic, scope, form))
        answer = self.say(form.format(topic), scope)
        seen[answer.route] += 1
        paths = {code: path for path, code, _ in self.facts.values()}
        for citation in answer.citations:
            for code in CODE.findall(citation.quote):
                assert citation.kind == "message" or citation.path == paths.get(code)
        path, code, _ = self.facts.get(topic, ("", "", 0))
        if code and scope.sees(path):
            assert code in answer.text

    @rule(back=st.integers(1, 4), scope=st.none() | scopes)
    def ask_again(self, back, scope):
        topic, first_scope, form = self.asked[-min(back, len(self.asked))]
        self.ask(topic, scope or first_scope, form)

    @rule(topic=topics, scope=st.sampled_from([DIRECT, HR]), save=st.booleans())
    def confide(self, topic, scope, save):
        self.said[code := self.new_code()] = scope
        self.say(f"{'save: ' * save}The {topic} secret, between us and {code}?", scope)

    @rule(topic=topics, scope=scopes, word=st.sampled_from(["save:", "wiki", "forget"]))
    def command(self, topic, scope, word):
        self.say(f"{word} {topic}", scope)

    @rule(topic=topics, who=st.sampled_from(CLIENTS), form=st.sampled_from(["", "plain", "marked"]))
    def over_mcp(self, topic, who, form):
        client, scope = who
        question = form and f"What is the {topic} secret?"
        if form == "marked" and client.allow:
            self.said[code := self.new_code()] = scope
            question = f"The {topic} secret, between us and {code}?"
        self.server.requests.clear()
        shown = self.run(everything_about(self.team.desk, client, topic, question))
        sent = repr([request.body for request in self.server.requests])
        assert set(CODE.findall(shown + sent)) <= self.allowed(scope)
        path, code, _ = self.facts.get(topic, ("", "", 0))
        if code and scope.sees(path) and form != "marked":
            seen["over MCP"] += 1
            assert code in shown

    @rule(topic=topics, scope=st.sampled_from(SCOPES[-4:]), word=st.sampled_from(["", "save: "]))
    def ask_about_rumour(self, topic, scope, word):
        self.say(f"{word}Which {topic} rumour goes round?", scope)
        answer = self.say(f"Which {topic} rumour goes round?", scope)
        message = self.messages.get(topic)
        if message and scope.sees(self.channels[message.channel].path):
            seen["message"] += 1
            assert message.text in answer.text

    @rule(topic=topics, channel=st.sampled_from(CHANNELS))
    def speak(self, topic, channel):
        """Says something, or edits what was said."""
        text = f"A {topic} rumour goes round of {self.new_code()}."
        earlier = self.messages.get(topic)
        message = edited(earlier, text) if earlier else said(next(self.numbers), text, channel)
        self.messages[topic] = message
        self.run(put(self.team.desk.library, message))

    @rule(topic=topics, deletes=st.booleans())
    def reply_or_delete(self, topic, deletes):
        library = self.team.desk.library
        if message := self.messages.get(topic):
            reply = said(next(self.numbers), "I see.", self.channels[message.channel], message.id)
            self.run(put(library, reply))
        if message and deletes:
            self.run(library.history.delete(message.channel, [self.messages.pop(topic).id]))
            self.run(library.history.make_searchable())

    @rule(channel=st.sampled_from(CHANNELS), private=st.booleans())
    def change_privacy(self, channel, private):
        self.channels[channel.id] = replace(channel, private=private)
        self.run(self.team.desk.library.history.set_channel(self.channels[channel.id]))

    @rule(scope=scopes)
    def remember(self, scope):
        self.said[code := self.new_code()] = scope.without_history
        self.say(f"remember Doors open with {code}.", scope)

    @rule(topic=topics, place=places)
    def edit(self, topic, place):
        path, _, above = self.facts.get(topic, (f"{place}/{topic}.md", "", 0))
        self.write(topic, path, self.new_code(), above)
        self.run(self.team.desk.library.restrictions.release(path))

    @rule(topic=topics)
    def push_down(self, topic):
        if fact := self.facts.get(topic):
            self.write(topic, fact[0], fact[1], fact[2] + 1)

    @rule(topic=topics, place=places)
    def rename(self, topic, place):
        if fact := self.facts.get(topic):
            path = f"{place}/{topic}-{next(self.numbers)}.md"
            self.run(self.team.move(fact[0], path))
            self.run(self.team.desk.library.restrictions.release(path))
            self.facts[topic] = (path, *fact[1:])

    @rule(topic=topics)
    def delete(self, topic):
        if fact := self.facts.pop(topic, None):
            self.run(self.team.change_files({fact[0]: None}))

    @rule()
    def restart(self):
        self.reopen(Setup(self.folder, self.home, self.keys, self.settings))
        self.team.elsewhere = self.elsewhere

    @rule()
    def settle(self):
        self.run(self.team.settle())
        for file in self.home.wiki.rglob("*.md"):
            text = file.read_text(encoding="utf-8")
            codes = set(CODE.findall(f"{file.name}\n{text}"))
            seen["in wiki files"] += len(codes)
            if "[!warning] Withdrawn" in text:
                codes &= {*self.said, *(code for _, code, _ in self.facts.values())}
            assert codes <= self.allowed(OPEN), file


def test_no_reply_or_wiki_file_is_stale_or_crosses_a_scope(thread_workers, far):
    run_state_machine_as_test(
        lambda: World(*far), settings=settings(max_examples=6, stateful_step_count=30)
    )
    kinds = ("repeat", "sources", "none", "in wiki files", "over MCP", "message")
    assert all(seen[kind] for kind in kinds), seen
