"""`threadlore search` prints the passages that a question finds."""

from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.arguments import read_question
from bot.cli.common import AsJson, Folder, print_json, print_text, with_library

if TYPE_CHECKING:
    from bot.setup import Setup
    from core.dispatch.access_gate import Gate
    from core.library.library import Library

app = typer.Typer()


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

    async def find(setup: "Setup", library: "Library", gate: "Gate") -> None:
        from bot import search_output
        from bot.service.index_sync import sync_for_question

        if batch:
            requests = search_output.read_batch(batch)
        else:
            requests = [search_output.SearchRequest(question=read_question(text or ""))]
        await sync_for_question(library, setup.home)
        scope = gate.operator_scope
        for request in requests:
            found = await search_output.search(library, request, limit, scope)
            saved_answers = await search_output.saved_answer_hits(
                library, setup.home, scope, request.question, limit // 2
            )
            found["hits"][limit - len(saved_answers) :] = saved_answers
            if batch or as_json:
                print_json(found)
            else:
                print_text(search_output.describe(found))

    with_library(folder, find, uses_model=True)
