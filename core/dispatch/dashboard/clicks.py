"""Does what a button on a dashboard asks for, if the person could be offered that button now."""

import time

from core.chat.events import DashboardRequest, Message, Reaction, Sign
from core.chat.platform import Accept
from core.dispatch.approvals.decision import handle_decision
from core.dispatch.dashboard import questions, waiting
from core.dispatch.dashboard.page import REFRESH
from core.dispatch.dashboard.reader import Reader
from core.dispatch.desk import Desk
from core.library.folder.overview import read_overview

DECIDED = {Sign.APPROVE: "✅ You approved {what}.", Sign.REJECT: "❌ You rejected {what}."}
ASKED = "💬 I will answer that in our direct messages."
NO_LONGER = "That is no longer on offer, so nothing was changed. This is how things stand now."


async def on_click(desk: Desk, accept: Accept, reader: Reader, request: DashboardRequest) -> str:
    """Act on a request's button, if it has one. Returns a line that says what happened."""
    if request.button in ("", REFRESH.id):
        return ""
    for one in await waiting.waiting_for(desk.db, reader.asker):
        for sign, notice in DECIDED.items():
            if request.button == waiting.button_of(one, sign):
                key = waiting.key_of(one)
                click = Reaction(request.id, request.platform, "", "", request.person, sign)
                counts = await handle_decision(
                    desk.db, desk.home, desk.gate, reader.platform, key, click
                )
                return notice.format(what=f"{key.kind} {one.id}") if counts else NO_LONGER
    overview = await read_overview(desk.db, reader.asker.scope)
    for question in await questions.suggestions(desk.db, reader, overview):
        if request.button == question.button:
            await accept(_as_asked(reader, request, question.text))
            return ASKED
    return NO_LONGER


def _as_asked(reader: Reader, request: DashboardRequest, text: str) -> Message:
    """Make the `/ask` that the person could have typed. The click's id makes it one question."""
    return Message(
        reader.direct,
        request.id,
        request.person,
        text,
        time.time(),
        mentions_bot=True,
        direct=True,
        slash=True,
    )
