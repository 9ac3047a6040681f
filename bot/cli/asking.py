"""`query`, `chat` and `search`."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.common import AsJson, Folder, print_json, print_text, tend_memory, with_desk
from bot.errors import UserError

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
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Answer one question, after catching up with changed files."""

    async def ask(desk: "Desk") -> None:
        from adapters.terminal.text import Stream
        from bot import operator
        from bot.service.index_sync import refresh
        from core.dispatch import answering
        from core.dispatch.commands import save as saving

        request = operator.request(_question(text), session)
        await refresh(desk)
        stream = Stream(sys.stdout)
        follow, where = _ignore if as_json else stream.follow, ""
        if save:
            answered, where = await saving.research(desk, request, follow, request.asker.id)
        else:
            answered = await answering.answer(desk, request, follow)
        await operator.record(desk, request, answered)
        if as_json:
            print_json(operator.as_json(answered.answer))
        else:
            stream.finish(operator.as_text(answered.answer))
        if where:
            print(where, file=sys.stderr)
        await tend_memory(desk)

    with_desk(folder, ask)


@app.command()
def chat(
    session: Annotated[
        str, typer.Option(metavar="NAME", help="The conversation to resume.")
    ] = "chat",
    folder: Folder = None,
) -> None:
    """Talk to the bot in the terminal."""

    async def converse(desk: "Desk") -> None:
        from bot import operator
        from bot.service.index_sync import refresh

        await refresh(desk)
        await operator.converse(desk, session, is_watching=False)
        await tend_memory(desk)

    with_desk(folder, converse)


@app.command()
def search(
    text: Annotated[str | None, typer.Argument(show_default=False)] = None,
    limit: Annotated[int, typer.Option("-k", min=1, max=1000, help="How many passages.")] = 10,
    batch: Annotated[
        typer.FileBinaryRead | None,
        typer.Option(metavar="FILE", help="JSON Lines of question and history. Prints JSON Lines."),
    ] = None,
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Show the same first search that the agent is given."""
    if (text is None) == (batch is None):
        raise typer.BadParameter("give either TEXT or --batch FILE")

    async def find(desk: "Desk") -> None:
        from bot import search_output
        from bot.service.index_sync import refresh
        from core.access import Scope
        from core.dispatch.commands import save as saving

        if batch:
            asked = search_output.read_batch(batch)
        else:
            asked = [search_output.Asked(question=_question(text or ""))]
        await refresh(desk)
        for one in asked:
            found = await search_output.search(desk.library, one, limit)
            kept = await saving.as_hits(desk, Scope(), one.question, limit // 2)
            found["hits"][limit - len(kept) :] = kept
            if batch or as_json:
                print_json(found)
            else:
                print_text(search_output.describe(found))

    with_desk(folder, find)


def _question(text: str) -> str:
    from core.dispatch.commands.registry import MAX_QUESTION

    if text == "-":
        text = sys.stdin.read(MAX_QUESTION + 1)
    if not text.strip():
        raise UserError("The question is empty.")
    if len(text) > MAX_QUESTION:
        raise UserError(f"The question is longer than {MAX_QUESTION:,} characters.")
    # Bytes that are not text in this locale arrive as surrogates, which nothing can store.
    return text.encode(errors="replace").decode().strip()


def _ignore(_: object) -> None:
    pass
