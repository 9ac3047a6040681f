"""People who ask at a desk with no platform, and a cheap model that files what it is given."""

import json
from dataclasses import replace
from itertools import count

from core.access import Scope
from core.chat.events import Address
from core.chat.sending import outbox
from core.chat.sending.post_keys import reply_key
from core.dispatch import answering, question
from core.dispatch.access_gate import Asker
from core.dispatch.replies import answer_post
from core.dispatch.request import Request
from core.memory.history import exchanges

OPEN = Scope(hidden=("hr",))
HR = Scope(audience="slack:C0HR")
DIRECT = Scope(audience="slack:U0ANN", hidden=("hr",))
PUBLIC = Scope(only=("travel.md",), hidden=("hr",))
WHOLE = Scope()

RULE = "Everyone gets 25 days of leave a year."
LEAVE = "How many days of leave does everyone get?"
PARAPHRASE = "Days of leave per year?"
HOTELS = "Are hotels refunded?"
BONUS = "How large is the bonus pool?"
DOCUMENTS = {
    "leave.md": f"# Leave\n\n{RULE}\n\n# Parking\n\nBicycles go behind the shed.\n",
    "travel.md": "# Travel\n\nHotels are refunded up to 140 euros a night.\n",
    "hr/pay.md": "# Pay\n\nThe bonus pool is 90210 euros.\n",
}
NUMBERS = count(1)


def filed(quote, concept="Leave", **more):
    usual = {"text": quote, "quotes": [quote], "keywords": [], "related": [], "contradicts": []}
    return {"concept": concept, **usual, **more}


def cheap_model(request):
    """Files each cited sentence under its heading, and sums a document up in its own words."""
    shown = json.loads(request.text)
    if request.schema["title"] == "Summary":
        return {"summary": f"About {shown['opening']}"}
    return {
        "claims": [
            filed(quote, (passage["headings"] or ["Other"])[-1])
            for passage in shown["passages"]
            for quote in passage["cited"]
        ]
    }


class Team:
    def __init__(self, desk, folder):
        self.desk, self.folder = desk, folder
        self.elsewhere = {}
        """Where people keep the files of each entry in `[[folders]]`."""
        self.key = None
        """Of the latest message."""

    async def change_files(self, files):
        for path, data in files.items():
            file = self._file(path)
            file.parent.mkdir(parents=True, exist_ok=True)
            if data is None:
                file.unlink()
            else:
                file.write_bytes(data.encode() if isinstance(data, str) else data)
        await self._sync(files)

    async def move(self, old, new):
        self._file(new).parent.mkdir(parents=True, exist_ok=True)
        self._file(old).rename(self._file(new))
        await self._sync([old, new])

    def _file(self, path):
        name, _, inner = path.partition("/")
        return self.elsewhere[name] / inner if name in self.elsewhere else self.folder / path

    async def _sync(self, paths):
        library = self.desk.library
        if any(library.sources.of(path).kind == "drive" for path in paths):
            await library.drives.sync()
        await library.indexer.sync()

    async def ask(self, text, scope=OPEN, thread=None, person="slack:U0ANN", key=None):
        """An answer, or a command's reply. Each is in a new thread, unless `thread` names one.

        An empty `thread` is the top level of a direct conversation.
        """
        number = next(NUMBERS)
        self.key = key = key or f"slack:C0:{number}"
        address = Address("slack", "C0", str(number) if thread is None else thread or None)
        scope = replace(scope, session=address.session)
        request = Request(
            key, text, Asker(person, "Ann", scope, is_approver=True, is_operator=True), address
        )
        outcome = await question.respond(self.desk, request, lambda progress: None)
        if isinstance(outcome, str):
            return outcome
        async with self.desk.db.transaction() as tx:
            post = answer_post.as_post(outcome.answer, "", offer_person=False)
            await outbox.put(tx, reply_key(key), address, post, person)
            await answering.store(self.desk, tx, request, outcome)
        return outcome.answer

    async def route(self, *args, **how):
        return (await self.ask(*args, **how)).route

    async def learn(self, *args, **how):
        answer = await self.ask(*args, **how)
        await self.settle()
        return answer

    async def settle(self):
        await self.desk.memory.maintain_once(thorough=True)

    async def trace(self):
        return (await exchanges.of_message(self.desk.db, self.key)).id

    async def remark(self, key):
        return (await outbox.get(self.desk.db, reply_key(key))).remark

    async def claims(self, question, scope=OPEN):
        return [claim.text for claim in (await self.desk.memory.brief(scope, question)).claims]

    def wiki_file(self, name):
        return (self.desk.home.wiki / name).read_text(encoding="utf-8")

    def wiki_files(self):
        """The name and the text of everything under `wiki/`."""
        wiki = self.desk.home.wiki
        names = sorted(str(path.relative_to(wiki)) for path in wiki.rglob("*"))
        return "\n".join(
            [*names, *(self.wiki_file(name) for name in names if (wiki / name).is_file())]
        )
