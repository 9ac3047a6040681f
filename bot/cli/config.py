"""`threadlore config` shows and changes who may see and do what, by name."""

import sys
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperCommand

from bot.cli.common import AsJson, Folder, print_json, print_text, with_setup

if TYPE_CHECKING:
    from bot.access.commands import ConfigCommands, Report
    from bot.setup import Setup

QUOTE_HINT = (
    "Write a name in quotes if it has a # or a space, as in '#general' and '@Sam Weber'. "
    "A shell drops all that follows a bare #."
)


class TakesNames(TyperCommand):
    """A command that says how a shell may have dropped or split a name on its line."""

    def parse_args(self, ctx: Any, args: list[str]) -> Any:
        try:
            return super().parse_args(ctx, args)
        except typer.TyperException as error:
            if type(error) is typer.BadParameter:
                raise  # A value is wrong, so it is not missing.
            ctx.fail(f"{error.format_message()}\n{QUOTE_HINT}")


app = typer.Typer(
    name="config", help="Show and change who may see and do what, by name.", no_args_is_help=True
)
approver = typer.Typer(help="Approvers decide on cards and notes.", no_args_is_help=True)
report_channel = typer.Typer(help="Where the weekly report and warnings go.", no_args_is_help=True)
app.add_typer(approver, name="approver")
app.add_typer(report_channel, name="report-channel")

FolderPath = Annotated[str, typer.Argument(metavar="PATH")]
Place = Annotated[str, typer.Argument(metavar="PLACE")]
People = Annotated[list[str], typer.Argument(metavar="@NAME...")]
Channels = Annotated[list[str], typer.Argument(metavar="'#CHANNEL'...")]
ChannelOption = Annotated[
    list[str] | None,
    typer.Option("--channel", metavar="'#CHANNEL'", help="A channel. May be repeated."),
]
PersonOption = Annotated[
    list[str] | None,
    typer.Option("--person", metavar="@NAME", help="The direct messages of a person or group."),
]


@app.command()
def show(folder: Folder = None, as_json: AsJson = False) -> None:
    """Show the approvers, report channels, served places and restricted paths, with names."""
    _run(folder, lambda config: config.show(), as_json)


@app.command(cls=TakesNames)
def who(
    path: FolderPath,
    channel: ChannelOption = None,
    person: PersonOption = None,
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Show who can see a file, and why. The options ask about certain channels and people only."""
    _run(folder, lambda config: config.who(path, channel or (), person or ()), as_json)


@app.command(cls=TakesNames)
def restrict(
    path: FolderPath,
    channel: ChannelOption = None,
    person: PersonOption = None,
    remove: Annotated[bool, typer.Option("--remove", help="Take those away instead.")] = False,
    folder: Folder = None,
) -> None:
    """Hide a file or folder from all but the channels and people named, now or earlier."""
    if remove:
        _run(folder, lambda config: config.shut_out(path, channel or (), person or ()))
    else:
        _run(folder, lambda config: config.restrict(path, channel or (), person or ()))


@app.command()
def unrestrict(path: FolderPath, folder: Folder = None) -> None:
    """Remove a path's restriction from the settings. It stays hidden until you `release` it."""
    _run(folder, lambda config: config.unrestrict(path))


@app.command(cls=TakesNames)
def owner(
    name: Annotated[str | None, typer.Argument(metavar="@NAME", show_default=False)] = None,
    place: Annotated[
        str | None,
        typer.Option("--in", metavar="PLACE", help="One channel or server, not the whole team."),
    ] = None,
    remove: Annotated[bool, typer.Option("--remove", help="Have no owner there.")] = False,
    folder: Folder = None,
) -> None:
    """Set who answers when the bot cannot: the person whom "Ask a person" notifies."""
    if remove == (name is not None):
        raise typer.BadParameter(f"Give either a name or --remove.\n{QUOTE_HINT}")
    if name is None:
        _run(folder, lambda config: config.remove_owner(place))
    else:
        _run(folder, lambda config: config.set_owner(name, place))


@app.command(cls=TakesNames)
def serve(
    place: Place,
    path: Annotated[
        list[str] | None, typer.Option(help="All that is seen there. May be repeated.")
    ] = None,
    all_paths: Annotated[
        bool, typer.Option("--all-paths", help="Take away its limit to certain paths.")
    ] = False,
    guests: Annotated[bool | None, typer.Option(help="Answer guests.")] = None,
    shared: Annotated[bool | None, typer.Option(help="Answer in shared channels.")] = None,
    answer_all: Annotated[bool | None, typer.Option(help="Answer without a mention.")] = None,
    send_files: Annotated[bool | None, typer.Option(help="Send documents on request.")] = None,
    index_history: Annotated[bool | None, typer.Option(help="Index what is said.")] = None,
    daily_usd: Annotated[float | None, typer.Option(min=0, help="Its daily budget.")] = None,
    folder: Folder = None,
) -> None:
    """Answer in a channel, workspace or server, or change on what terms. Other terms are kept."""
    if path and all_paths:
        raise typer.BadParameter("Give either --path or --all-paths.")
    terms = {
        "guests": guests,
        "shared": shared,
        "answer_all": answer_all,
        "send_files": send_files,
        "index_history": index_history,
        "daily_usd": daily_usd,
    }
    _run(folder, lambda config: config.serve(place, [] if all_paths else path or None, terms))


@app.command(cls=TakesNames)
def unserve(place: Place, folder: Folder = None) -> None:
    """Remove a place's entry. If the bot still answers there, it sees no more paths than before."""
    _run(folder, lambda config: config.unserve(place))


@approver.command("add")
def add_approvers(names: People, folder: Folder = None) -> None:
    """Let people, user groups or roles decide on cards and notes."""
    _run(folder, lambda config: config.add("approvers", names))


@approver.command("remove")
def remove_approvers(names: People, folder: Folder = None) -> None:
    """Take approvers off the list."""
    _run(folder, lambda config: config.remove("approvers", names))


@report_channel.command("add", cls=TakesNames)
def add_report_channels(names: Channels, folder: Folder = None) -> None:
    """Post the weekly report and warnings in these channels too."""
    _run(folder, lambda config: config.add("report_channels", names))


@report_channel.command("remove", cls=TakesNames)
def remove_report_channels(names: Channels, folder: Folder = None) -> None:
    """Post them there no longer."""
    _run(folder, lambda config: config.remove("report_channels", names))


def _run(
    folder: Path | None,
    command: "Callable[[ConfigCommands], Awaitable[Report]]",
    as_json: bool = False,
) -> None:
    from bot.access.commands import ConfigCommands
    from bot.access.name_lookup import open_lookup
    from bot.wiring import open_desk

    async def work(setup: "Setup") -> None:
        async with open_desk(setup) as desk, open_lookup(setup.environment) as lookup:
            report = await command(ConfigCommands(setup, desk, lookup))
        if as_json:
            print_json(report.data)
        else:
            print_text("\n".join(report.lines))
        for platform, problem in lookup.problems.items():
            print(f"No names from {platform.title()}: {problem}", file=sys.stderr)

    with_setup(folder, work)
