"""`threadlore usage` counts questions, outcomes and cost by channel, person and day."""

import datetime
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.common import AsJson, Folder, print_json, print_text, with_setup
from bot.errors import UserError

if TYPE_CHECKING:
    from bot.setup import Setup

DAYS = 30
FIRST_DAY = datetime.date(2000, 1, 1)
LAST_DAY = datetime.date(2999, 12, 31)

app = typer.Typer()


class By(StrEnum):
    CHANNEL = "channel"
    PERSON = "person"
    DAY = "day"


@app.command()
def usage(
    days: Annotated[
        int | None, typer.Option(min=1, help=f"How many days to count. Default: {DAYS}.")
    ] = None,
    since: Annotated[
        str, typer.Option(metavar="DATE", help="The first day, in place of --days.")
    ] = "",
    until: Annotated[str, typer.Option(metavar="DATE", help="The last day. Default: today.")] = "",
    by: Annotated[
        By | None, typer.Option(metavar="|".join(By), help="Print only this table.")
    ] = None,
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Count questions, outcomes and cost by channel, person and day."""

    async def show(setup: "Setup") -> None:
        from bot.usage_output import describe, gather

        facts = await gather(setup, *_period(days, since, until))
        if as_json:
            print_json(facts)
        else:
            print_text(describe(facts, [by] if by else list(By)))

    with_setup(folder, show)


def _period(days: int | None, since: str, until: str) -> tuple[datetime.date, datetime.date]:
    """Return the first and the last day that the options mean."""
    if days and since:
        raise UserError("Give --days or --since, but not both.")
    last = _date("--until", until) if until else datetime.datetime.now().astimezone().date()
    if not since:
        back = min((days or DAYS) - 1, (last - FIRST_DAY).days)
        return last - datetime.timedelta(days=back), last
    first = _date("--since", since)
    if first > last:
        raise UserError(f"--since {first} is after the last day, {last}.")
    return first, last


def _date(option: str, given: str) -> datetime.date:
    try:
        date = datetime.date.fromisoformat(given)
    except ValueError:
        raise UserError(f'{option}: "{given}" is not a date. Write it like 2026-03-31.') from None
    if not FIRST_DAY <= date <= LAST_DAY:
        raise UserError(f"{option}: {date} is not between {FIRST_DAY} and {LAST_DAY}.")
    return date
