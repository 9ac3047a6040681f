"""The line under a reworded answer that shows the question for which it was written."""

from dataclasses import replace

from core.chat.rendering.markdown import escape
from core.chat.rendering.quoting import clipped
from core.chat.sending import outbox
from core.chat.sending.post_keys import reply_key
from core.store.database import Queries

OPENING = "First asked as: "
LONGEST = 300
REPLIES = """
    SELECT given.message FROM traces first JOIN replies ON origin = first.message
    JOIN traces given ON given.id = replies.trace WHERE given.route = 'reworded'
"""


def as_text(question: str) -> str:
    return f"{OPENING}“{clipped(' '.join(question.split()), LONGEST)}”" if question else ""


def as_markdown(question: str) -> str:
    """Write the line. It must be the last paragraph of its post."""
    return f"*{escape(as_text(question))}*" if question else ""


async def withdraw_message(db: Queries, message: str) -> None:
    """Take a deleted question out of the replies that show it."""
    await _withdraw(db, "first.message = ?", message)


async def withdraw_person(db: Queries, person: str) -> None:
    """Take a person's questions out of the replies that show them."""
    await _withdraw(db, "first.person = ?", person)


async def _withdraw(db: Queries, where: str, value: str) -> None:
    for row in await db.rows(f"{REPLIES} AND {where}", value):
        if reply := await outbox.get(db, reply_key(row["message"])):
            rest, _, last = reply.post.text.rpartition("\n\n")
            if last.startswith(f"*{escape(OPENING)}"):
                await outbox.edit(db, reply, replace(reply.post, text=rest))
