"""`save`: research a question more deeply, and keep the answer."""

from dataclasses import replace

from core.chat.progress import OnProgress
from core.chat.rendering.markdown import escape
from core.dispatch import answering
from core.dispatch.desk import Desk
from core.dispatch.request import Answered, Request, Response
from core.memory import saved_answers
from core.memory.wiki.files import saved_answer_files


async def save(desk: Desk, request: Request, on_progress: OnProgress | None) -> Response:
    """Save the answer to the question that is given, or else to the thread's last one."""
    first_asker = request.asker.id
    if not request.text:
        latest = await answering.last_answer(desk.db, request.asker.scope)
        if latest is None or not latest.question:
            return "There is no question here to save. Ask one first, or say `save: QUESTION`."
        request, first_asker = replace(request, text=latest.question), latest.person
    answered, notice = await research(desk, request, on_progress, first_asker)
    with_notice = replace(answered.answer, text=f"{answered.answer.text}\n\n*{escape(notice)}*")
    # It gets no basis, because with that notice the text is not one to cache.
    return Answered(answered.question, with_notice)


async def research(
    desk: Desk, request: Request, on_progress: OnProgress | None, first_asker: str
) -> tuple[Answered, str]:
    """Answer in depth and save the answer. Returns it with a notice of where, or why not."""
    # After a crash the request comes again, and its answer may be saved already.
    if saved := await saved_answers.of_message(desk.db, request.key):
        answered = Answered(saved.question, saved.answer)
    else:
        answered = await answering.answer(desk, request, on_progress, deep=True)
        if cause := saved_answers.why_not(answered.answer):
            return answered, f"Not saved, because {cause}."
        scope, people = request.asker.scope, (request.asker.id, first_asker)
        saved = await saved_answers.add(
            desk.library, request.key, scope, people, request.text, answered.answer
        )
    file = await saved_answer_files.write(desk.library, desk.home, saved)
    return answered, f"Saved as {file.relative_to(desk.home.root).as_posix()}."
