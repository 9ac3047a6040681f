"""`threadlore mcp` serves MCP over stdio. Its subcommands set clients up and manage tokens."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.arguments import folder_and_home
from bot.cli.common import AsJson, Folder, plain_errors, print_json, print_text, with_setup
from bot.errors import UserError

if TYPE_CHECKING:
    from bot.mcp.clients import Client
    from bot.setup import Setup

app = typer.Typer(name="mcp")
token_app = typer.Typer(
    name="token", help="The tokens of the clients that come over HTTP.", no_args_is_help=True
)
app.add_typer(token_app)

Only = Annotated[
    list[str] | None, typer.Option(metavar="PATH", help="Show nothing else. May be repeated.")
]
Allow = Annotated[
    list[str] | None,
    typer.Option(metavar="PATH", help="Show this restricted path too. May be repeated."),
]
Name = Annotated[str, typer.Argument(help="The client's name, such as build-server.")]


@app.callback(invoke_without_command=True)
def mcp(
    context: typer.Context,
    only: Only = None,
    allow: Allow = None,
    directory: Annotated[
        Path | None, typer.Option(metavar="PATH", help="Run in this directory, and read its .env.")
    ] = None,
    folder: Folder = None,
) -> None:
    """Serve Claude Desktop, Claude Code, Cursor or another MCP client over stdio."""
    if context.invoked_subcommand:
        # Passed over in silence, `--only` would give a token more than was meant.
        if only or allow or directory or folder:
            raise typer.BadParameter("put the options last, after the subcommand")
        return

    async def serve(setup: "Setup") -> None:
        from bot.mcp import stdio
        from bot.mcp.clients import LOCAL

        await stdio.serve(setup, _client(LOCAL, only, allow))

    if sys.stdin.isatty():
        print("Waiting for an MCP client. `threadlore mcp config` sets one up.", file=sys.stderr)
    if directory:
        with plain_errors():
            os.chdir(directory.expanduser())
    with_setup(folder, serve)


@app.command()
def config(
    only: Only = None, allow: Allow = None, folder: Folder = None, as_json: AsJson = False
) -> None:
    """Print the lines that make a client start `threadlore mcp` for this folder."""

    async def work(setup: "Setup") -> None:
        from dotenv import dotenv_values

        from bot.config.variables import DOTENV
        from bot.mcp import client_config
        from bot.mcp.clients import LOCAL

        client = _client(LOCAL, only, allow)
        await _check_paths(setup, client)
        entry = client_config.stdio_entry(setup, client)
        if as_json:
            print_json(client_config.as_file(entry))
        else:
            print_text(client_config.as_text(entry))
        saved = dotenv_values(DOTENV, encoding="utf-8-sig")
        if not (saved.get("ANTHROPIC_API_KEY") or saved.get("THREADLORE_PROVIDER")):
            hint = f"For `ask` to write answers, put ANTHROPIC_API_KEY in {DOTENV.absolute()}."
            print(hint, file=sys.stderr)

    with_setup(folder, work)


@token_app.command()
def create(
    name: Name,
    only: Only = None,
    allow: Allow = None,
    history: Annotated[
        list[str] | None,
        typer.Option(
            metavar="PLACE",
            help="Show the public channels' history of this workspace or server. May be repeated.",
        ),
    ] = None,
    per_hour: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            min=0,
            help="Its hourly limit of questions, or 0 for none. Default: `questions_per_hour`.",
        ),
    ] = None,
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Make a token for one client, and print it once with the lines to paste."""

    async def work(setup: "Setup") -> None:
        from bot.mcp import client_config, tokens

        client = _client(name, only, allow, history=history or (), per_hour=per_hour)
        seen = await _check_paths(setup, client)
        token = tokens.create(setup.home, client)
        entry = client_config.http_entry(setup, token)
        if as_json:
            print_json({**client.model_dump(), "token": token, "url": entry["url"]})
        else:
            print_text(f"The token of {name}, which is shown only now:\n\n{token}\n")
            print_text(f"{_terms(client)}. {seen}\n\n{client_config.as_text(entry)}")
        if not setup.settings.mcp.http:
            hint = f"To use it, set mcp.http = true in {setup.home.settings}, and restart."
            print(hint, file=sys.stderr)

    with_setup(folder, work)


@token_app.command("list")
def list_tokens(folder: Folder = None, as_json: AsJson = False) -> None:
    """List the clients that have a token, with their paths and limits."""
    from bot.mcp import tokens

    with plain_errors():
        records = tokens.load(folder_and_home(folder)[1])
    if as_json:
        print_json([{**r.client.model_dump(), "created": r.created} for r in records])
    elif records:
        print_text("\n".join(f"{r.client.name} ({r.created}): {_terms(r.client)}" for r in records))
    else:
        print("No tokens yet. `threadlore mcp token create NAME` makes one.", file=sys.stderr)


@token_app.command()
def revoke(name: Name, folder: Folder = None) -> None:
    """Revoke a client's token. It stops working at once."""
    from bot.mcp import tokens

    with plain_errors():
        if not tokens.revoke(folder_and_home(folder)[1], name):
            raise UserError(
                f'"{name}" has no token. `threadlore mcp token list` names the clients.'
            )
    print_text(f"Revoked the token of {name}.")


def _client(name: str, only: list[str] | None, allow: list[str] | None, **more: object) -> "Client":
    """Make a client from the arguments, or raise `UserError` with the first mistake."""
    from pydantic import ValidationError

    from bot.mcp.clients import Client

    given = {"name": name, "only": only or None, "allow": allow or (), **more}
    try:
        return Client.model_validate(given)
    except ValidationError as error:
        first = error.errors()[0]
        if first["loc"] == ("name",):
            raise UserError(
                "A name has up to 40 small letters, digits, dots and dashes, such as build-server."
            ) from None
        cause = first["msg"].removeprefix("Value error, ")
        raise UserError(f"--{first['loc'][0]}: {cause}.") from None


async def _check_paths(setup: "Setup", client: "Client") -> str:
    """Refuse paths that make no sense, and say how much the client sees. A typo shows there."""
    from bot.mcp.clients import check_paths
    from bot.wiring import open_desk
    from core.access import Scope

    async with open_desk(setup) as desk:
        open_scope, catalog = desk.library.restrictions.open_scope, desk.library.catalog
        check_paths(client, open_scope)
        indexed = {channel.place for channel in await desk.library.history.channels()}
        if unknown := sorted(set(client.history) - indexed):
            raise UserError(
                f"--history: {unknown[0]} is no workspace or server with indexed history. "
                f"These are: {', '.join(sorted(indexed)) or 'none'}."
            )
        seen, every = [len(await catalog.documents(s)) for s in (client.scope(open_scope), Scope())]
    return f"That is {seen:,} of the {every:,} documents that are indexed now."


def _terms(client: "Client") -> str:
    terms = [
        "Sees all that is open" if client.only is None else f"Sees only {', '.join(client.only)}"
    ]
    if client.allow:
        terms.append(f"allowed the restricted {', '.join(client.allow)}")
    if client.history:
        terms.append(f"the public history of {', '.join(client.history)}")
    if client.per_hour is not None:
        terms.append(f"hourly limit {client.per_hour or 'none'}")
    return "; ".join(terms)
