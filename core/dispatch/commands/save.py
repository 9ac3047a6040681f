"""`save`: research a question more deeply, and keep the answer."""

from dataclasses import replace
from typing import Any

from core.access import Scope
from core.chat.progress import OnProgress
from core.chat.rendering.markdown import escape
from core.dispatch import answering
from core.dispatch.desk import Answered, Desk, Request, Response
from core.memory import saved_answers
from core.memory.answers import day_of
from core.memory.keyword_ranking import asked_terms
from core.memory.memory import LEADS, Basis
from core.memory.wiki.files import saved_answer_files


async def save(desk: Desk, request: Request, on_progress: OnProgress) -> Response:
    asker = request.asker.id
    if not request.text:
        latest = await answering.last_answer(desk.db, request.asker.scope)
        if latest is None or not latest.question:
            return "There is no question here to save. Ask one first, or say `save: QUESTION`."
        request, asker = replace(request, text=latest.question), latest.person
    answered, line = await research(desk, request, on_progress, asker)
    told = replace(answered.answer, text=f"{answered.answer.text}\n\n*{escape(line)}*")
    # With that line in it, the text is not one to give again.
    return Answered(answered.question, told, Basis())


async def research(
    desk: Desk, request: Request, on_progress: OnProgress, asker: str
) -> tuple[Answered, str]:
    """The answer, and a line that says where it was saved or why it was not."""
    if earlier := await saved_answers.select(desk.db, "WHERE message = ?", request.key):
        kept = earlier[0]
        answered = Answered(kept.question, kept.answer)
    else:
        answered = await answering.answer(desk, request, on_progress, deep=True)
        if cause := saved_answers.why_not(answered.answer):
            return answered, f"Not saved, because {cause}."
        scope, people = request.asker.scope, (request.asker.id, asker)
        kept = await saved_answers.add(
            desk.library, request.key, scope, people, request.text, answered.answer
        )
    file = await saved_answer_files.write(desk.library, desk.home, kept)
    return answered, f"Saved as {file.relative_to(desk.home.root).as_posix()}."


async def as_hits(desk: Desk, scope: Scope, question: str, most: int) -> list[dict[str, Any]]:
    """The saved answers that the agent is given with a question, as `search` lists them."""
    hits = []
    for one in await saved_answers.about(desk.db, scope, asked_terms(question), min(most, LEADS)):
        path = (await saved_answer_files.file_of(desk.library, desk.home, one)).relative_to(
            desk.home.root
        )
        place = {"path": path.as_posix(), "page": None, "locator": one.question}
        hits.append(
            place | {"text": one.answer.text, "date": day_of(one.at), "label": "saved answer"}
        )
    return hits
