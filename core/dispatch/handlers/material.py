"""Turns what a message points at into turns, which reach the model as data."""

from core.chat import sessions
from core.chat.events import Message, Quoted
from core.chat.platform import Platform
from core.chat.turns import Turn
from core.dispatch.access_gate import Asker
from core.library.attachments import Attachments
from core.store.database import Database

MOST_QUOTED = 10
MOST_CHARACTERS = 2400
"""The most that a turn holds of one quoted text."""
HEADINGS = {
    "forward": "Forwarded message",
    "table": "Pasted table",
    "reply": "The message that they reply to",
}
REST_IN_CHAT = "The rest is only in the chat. Ask for it if you need it."


async def store_for_question(
    db: Database, attachments: Attachments, platform: Platform, message: Message, asker: Asker
) -> None:
    """Add what a question quotes to its session. A long text also becomes an attachment."""
    for number, quoted in enumerate(message.quoted[:MOST_QUOTED]):
        text, rest = await platform.readable(quoted.text), REST_IN_CHAT
        if len(text) > MOST_CHARACTERS and not quoted.from_bot:
            name, data = f"{quoted.kind}-{number + 1}.md", text.encode(errors="replace")
            await attachments.add(
                asker.scope, message.key_of(quoted.original), asker.id, name, data
            )
            rest = f"All of it is in the attachment {name}."
        turn = _quoted_turn(message, number, quoted, asker.name, _cut(text, rest))
        await sessions.add_turn(db, message.address.session, turn)


async def as_turns(platform: Platform, message: Message, name: str) -> list[Turn]:
    """Return a turn for each thing that an earlier message quotes, and each file that it has."""
    turns = []
    for number, quoted in enumerate(message.quoted[:MOST_QUOTED]):
        text = _cut(await platform.readable(quoted.text), REST_IN_CHAT)
        turns.append(_quoted_turn(message, number, quoted, name, text))
    for upload in message.all_uploads:
        key = sessions.material_key(message.key, len(turns), message.original_of(upload))
        turns.append(Turn("file", upload.name, message.author, name, key, addressed=False))
    return turns


async def app_post(platform: Platform, message: Message) -> Turn:
    """Return the turn for a workflow's or an alert's post."""
    text = _cut(await platform.readable(message.text), REST_IN_CHAT)
    posted = f"The automatic post that opened this thread:\n{text}"
    return Turn("quoted", posted, "", message.app, message.key, message.sent_at, addressed=False)


def _quoted_turn(message: Message, number: int, quoted: Quoted, name: str, text: str) -> Turn:
    writer = "you" if quoted.from_bot else " ".join(quoted.author.split())
    heading = HEADINGS[quoted.kind] + (f", written by {writer}" if writer else "")
    key = sessions.material_key(message.key, number, quoted.original)
    shown_by = "" if quoted.from_bot else name
    return Turn("quoted", f"{heading}:\n{text}", message.author, shown_by, key, addressed=False)


def _cut(text: str, where_rest: str) -> str:
    if len(text) <= MOST_CHARACTERS:
        return text
    return f"{text[:MOST_CHARACTERS]}\n(Cut here. {where_rest})"
