"""A team that talks to a desk with no platform, and a model whose review output a test sets."""

import itertools
import json
from dataclasses import replace

import pytest

from core.access import OPEN, Scope
from core.cards import cards
from core.chat import sessions
from core.chat.events import Address
from core.chat.turns import Turn
from core.dispatch import answering
from core.dispatch.access_gate import Asker
from core.dispatch.jobs import weekly_report
from core.dispatch.request import Request
from core.learning import period
from core.learning.options import ReviewOptions
from core.learning.proposals import card_post
from core.learning.report import report_text
from core.memory.evidence import open_scope
from core.memory.history import exchanges
from tests.core.dispatch.conftest import desk, settings
from tests.servers.claude_replies import emptiest

__all__ = ["desk", "settings"]

LEAVE = "How many days of leave does everyone get?"
HOTELS = "Up to how much are hotels refunded?"
BONUS = "How large is the bonus pool?"
DATE_RULE = "Give the effective date of each policy."
CORRECTIONS = ["No, it is 30.", "That is wrong.", "No, that is the old one."]
DOCUMENTS = {
    "leave.md": "# Leave\n\nEveryone gets 25 days of leave a year.\n",
    "travel.md": "# Travel\n\nHotels are refunded up to 140 euros a night.\n",
    "hr/pay.md": "# Pay\n\nThe bonus pool is 90210 euros.\n",
}


class Model:
    """`says[name]` answers each request for the shape of that name: a value, or a function."""

    def __init__(self, server):
        self.server, self.says = server, {}
        self.sorts(dict.fromkeys(CORRECTIONS, "correction"))
        self.says["NoGaps"] = lambda data: {
            "no_gaps": [
                {"message": m["message"], "kind": "no_question"}
                for m in data["messages"]
                if m["said"] in CORRECTIONS
            ]
        }
        self.says["RuleSubject"] = lambda data: {"is_general": data["rule"] == DATE_RULE}
        server.structured = self._answer

    def teaches(self, *rules, kind="rule"):
        self.says["Lessons"] = {
            "lessons": [{"kind": kind, "text": r, "windows": [1]} for r in rules]
        }

    def sorts(self, kinds):
        self.says["MessageKinds"] = lambda data: {
            "messages": [
                {"message": m["message"], "kind": kinds.get(m["said"], "none")}
                for m in data["messages"]
            ]
        }

    def relates(self, card, relation):
        self.says["Comparison"] = {"verdicts": [{"card": card, "relation": relation}]}

    def names_all(self, name):
        self.says["Topics"] = lambda data: {
            "topics": [{"name": name, "questions": [q["number"] for q in data["questions"]]}]
        }

    def asked(self, shape):
        return [r for r in self.server.requests if r.schema and r.schema["title"] == shape]

    def _answer(self, request):
        said = self.says.get(request.schema["title"], emptiest(request.schema))
        return said(json.loads(request.text)) if callable(said) else said


class Team:
    def __init__(self, desk):
        self.desk, self.db, self._numbers = desk, desk.db, itertools.count(1)
        self.open = open_scope(desk.library)

    async def ask(self, text, person="ada", after=None, audience=OPEN, hidden=None):
        """In a new thread, or in that of the exchange `after`."""
        address = Address("slack", "C1", str(next(self._numbers)))
        hidden = self.open.hidden if hidden is None else hidden
        scope = after.scope if after else Scope(address.session, audience, None, hidden)
        request = Request(address.session, text, Asker(person, person.title(), scope), address)
        answered = await answering.answer(self.desk, request, lambda progress: None)
        async with self.db.transaction() as tx:
            await answering.store(self.desk, tx, request, answered)
        return await exchanges.of_message(self.db, request.key)

    async def ask_directly(self, text, person="ada", **how):
        return await self.ask(text, person, audience=person, **how)

    async def say(self, text, after, person="bo"):
        """To colleagues, in the thread of the exchange `after`."""
        key = f"said:{next(self._numbers)}"
        turn = Turn("user", text, person, person.title(), key, addressed=False)
        await sessions.add_turn(self.db, after.scope.session, turn)
        return key

    async def dislike(self, exchange, person=None):
        await exchanges.vote(self.db, exchange.id, person or exchange.person, is_up=False)
        return exchange

    async def review(self, confirm_at=0, last=0, **options):
        """The report for the open scope."""
        review = weekly_report.review_of(self.desk, ReviewOptions(**options), confirm_at)
        within = period.latest(last) if last else period.past_week()
        found = await weekly_report.run(review, self.desk.home, {}, within, [])
        return await weekly_report.report_in(review, {}, self.open, found)

    async def page_for(self, report, **scope):
        within = replace(self.open, **scope)
        review = weekly_report.review_of(self.desk, report.options, 0)
        own = await weekly_report.report_in(review, {}, within, report.found)
        return report_text.text_of(report_text.full(own))

    async def offer(self, card, report):
        """A card as an open channel sees it."""
        why_not = report.found.not_previewed.get(card, "")
        held = await cards.get(self.db, card)
        return await card_post.offer(self.db, self.open, held, no_link, "", why_not)

    async def cards(self):
        return [(card.text, card.status, card.observations) for card in await cards.every(self.db)]

    def kept(self):
        """All the text that reviews have left in the home."""
        home = self.desk.home
        return "\n".join(f.read_text() for f in (*home.outputs.glob("eval-*.md"), home.guidelines))


@pytest.fixture
def model(claude_server):
    return Model(claude_server)


@pytest.fixture
async def team(desk, folder, model, monkeypatch):
    monkeypatch.setattr("core.learning.report.chart.draw", repr_of)
    for path, text in DOCUMENTS.items():
        (folder / path).parent.mkdir(exist_ok=True)
        (folder / path).write_text(text)
    await desk.library.indexer.sync()
    return Team(desk)


async def no_link(exchange):
    return ""


def repr_of(chart):
    """Drawing is slow, and has tests of its own."""
    return repr(chart).encode()
