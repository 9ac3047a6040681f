"""`threadlore query` answers one question."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.arguments import read_question
from bot.cli.common import AsJson, Folder, maintain_memory, print_json, with_desk

if TYPE_CHECKING:
    from core.dispatch.desk import Desk

app = typer.Typer()


@app.command()
def query(
    text: Annotated[str, typer.Argument(help="The question, or - to read it from stdin.")],
    session: Annotated[
        str | None, typer.Option(metavar="NAME", help="Go on with the conversation of this name.")
    ] = None,
    save: Annotated[
        bool, typer.Option("--save", help="Research more deeply, and keep the answer.")
    ] = False,
    afresh: Annotated[
        bool, typer.Option("--afresh", help="Write a new answer, even if one is remembered.")
    ] = False,
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Answer one question, after catching up with changed files."""

    async def ask(desk: "Desk") -> None:
        from adapters.terminal.text import Stream
        from bot import answer_output, operator
        from bot.service.index_sync import sync_for_question
        from core.dispatch import answering
        from core.dispatch.commands.save import research
        from core.dispatch.replies import local_files

        request = operator.request(read_question(text), session, desk.gate.operator_scope.history)
        await sync_for_question(desk.library, desk.home)
        stream = Stream(sys.stdout)
        follow = _ignore if as_json else stream.follow
        saved_notice = ""
        if save:
            answered, saved_notice = await research(desk, request, follow, request.asker.id)
        else:
            answered = await answering.answer(desk, request, follow, afresh=afresh)
        await operator.store(desk, request, answered)
        files = local_files.save(desk.home, desk.library.sources, answered.answer)
        if as_json:
            print_json(answer_output.as_json(answered.answer, files))
        else:
            stream.finish(answer_output.as_text(answered.answer, files))
        if saved_notice:
            print(saved_notice, file=sys.stderr)
        await maintain_memory(desk.home, desk.memory)

    with_desk(folder, ask)


def _ignore(_: object) -> None:
    pass
