"""`eval` and `cards`."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.common import AsJson, Folder, print_json, print_text, with_desk, with_setup
from bot.errors import UserError

if TYPE_CHECKING:
    from bot.setup import Setup
    from core.cards.cards import Actor, Card, Status
    from core.dispatch.desk import Desk

app = typer.Typer()
cards_app = typer.Typer(
    help="Guideline cards: the rules that the bot learns.", no_args_is_help=True
)
app.add_typer(cards_app, name="cards")
CardId = Annotated[int, typer.Argument(metavar="ID", max=2**62, min=0, help="The card's number.")]


@app.command("eval")
def evaluate(
    last: Annotated[
        int | None,
        typer.Option(
            metavar="N", min=1, max=10**9, help="Review the last N questions, not the last 7 days."
        ),
    ] = None,
    post: Annotated[
        bool, typer.Option("--post", help="Also post it, through the running service.")
    ] = False,
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Run the weekly review now, and print its report."""

    async def review(setup: "Setup") -> None:
        from bot import review
        from bot.wiring import open_desk
        from core.learning.report import report_text

        if post and not setup.settings.report_channels:
            raise UserError(
                f"There is nowhere to post. Add a line to {setup.home.settings}, such as "
                'report_channels = ["slack:C0OPS"], and restart the service.'
            )
        async with open_desk(setup) as desk:
            report = await review.evaluate(desk, setup.settings, last)
            if as_json:
                print_json(review.as_json(desk, report))
            else:
                print_text(_unescaped(report_text.text_of(report_text.full(report))).rstrip())
            if post:
                print(await review.post(desk, report), file=sys.stderr)

    with_setup(folder, review)


@cards_app.command("list")
def list_cards(folder: Folder = None, as_json: AsJson = False) -> None:
    """List every card, with its status and how often it was observed."""

    async def show_all(desk: "Desk") -> None:
        from core.cards import cards

        held = await cards.select(desk.db)
        if as_json:
            print_json([_as_json(card) for card in held])
        elif held:
            print_text("\n".join(["  ID  STATUS     SEEN  RULE", *map(_row, held)]))
        else:
            print("No cards yet. `threadlore cards propose TEXT` makes one.", file=sys.stderr)

    with_desk(folder, show_all)


@cards_app.command()
def show(card_id: CardId, folder: Folder = None, as_json: AsJson = False) -> None:
    """Show a card with its evidence, its preview and its audit trail."""

    async def show_one(desk: "Desk") -> None:
        import datetime
        from dataclasses import asdict
        from functools import partial

        from core.access import Scope
        from core.cards import cards, posted_cards
        from core.dispatch.jobs import weekly_report
        from core.learning.proposals import card_post

        card = await _get(desk, card_id)
        trail = [
            (datetime.datetime.fromtimestamp(change.at, datetime.UTC).astimezone(), change)
            for change in await cards.status_changes(desk.db, card.id)
        ]
        if as_json:
            changes = [
                {
                    "at": at.isoformat(timespec="seconds"),
                    "status": change.status,
                    **asdict(change.why),
                }
                for at, change in trail
            ]
            print_json(_as_json(card) | {"trail": changes})
            return
        link, status = partial(weekly_report.link, desk), f"Status: {card.status}."
        text = await card_post.offer(desk.db, Scope(), card, link, status, "")
        told = (
            f"{at:%Y-%m-%d %H:%M}  {posted_cards.told(change, is_first=change is trail[0][1])}"
            + f" ({change.why.person})" * bool(change.why.person)
            for at, change in trail
        )
        print_text("\n".join([_unescaped(text), "", *told]))

    with_desk(folder, show_one)


@cards_app.command()
def propose(
    text: Annotated[str, typer.Argument(help="One rule for how to behave.")],
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Make a candidate by hand. The next post includes it."""

    async def add(desk: "Desk") -> None:
        from core.cards.lifecycle import NoRule
        from core.dispatch.commands import rule

        try:
            card = await rule.propose(desk, text, _operator())
        except NoRule as error:
            raise UserError(str(error)) from None
        if card.status in ("rejected", "retired"):
            raise UserError(await rule.standing(desk, card))
        _tell(card, as_json)

    with_desk(folder, add)


@cards_app.command()
def approve(card_id: CardId, folder: Folder = None, as_json: AsJson = False) -> None:
    """Confirm a candidate. Its rule is in the very next request."""
    with_desk(folder, lambda desk: _move(desk, card_id, "confirmed", as_json))


@cards_app.command()
def reject(card_id: CardId, folder: Folder = None, as_json: AsJson = False) -> None:
    """Turn a candidate down. It will not be proposed again."""
    with_desk(folder, lambda desk: _move(desk, card_id, "rejected", as_json))


@cards_app.command()
def retire(card_id: CardId, folder: Folder = None, as_json: AsJson = False) -> None:
    """Take a rule out of force, or shelve a candidate."""
    with_desk(folder, lambda desk: _move(desk, card_id, "retired", as_json))


@cards_app.command()
def reopen(card_id: CardId, folder: Folder = None, as_json: AsJson = False) -> None:
    """Undo a decision: make the card a candidate again."""
    with_desk(folder, lambda desk: _move(desk, card_id, "candidate", as_json))


async def _move(desk: "Desk", card_id: int, status: "Status", as_json: bool) -> None:
    from core.dispatch.commands import rule

    await rule.move(desk, card_id, status, _operator())
    if (card := await _get(desk, card_id)).status != status:
        raise UserError(await rule.standing(desk, card))
    _tell(card, as_json)


async def _get(desk: "Desk", card_id: int) -> "Card":
    from core.cards import cards

    if card := await cards.get(desk.db, card_id):
        return card
    raise UserError(f"There is no card {card_id}. `threadlore cards list` shows them all.")


def _operator() -> "Actor":
    from bot.operator import OPERATOR
    from core.cards.cards import Actor

    return Actor(OPERATOR, "the operator")


def _tell(card: "Card", as_json: bool) -> None:
    if as_json:
        print_json(_as_json(card))
    else:
        print_text(
            f"Card {card.id} is {'a ' * (card.status == 'candidate')}{card.status}: {card.text}"
        )


def _row(card: "Card") -> str:
    from core.learning.proposals.card_post import only_where

    row = f"{card.id:>4}  {card.status:<9}  {card.observations:>4}  {card.text}"
    return f"{row} (only {where})" if (where := only_where(card)) else row


def _as_json(card: "Card") -> dict[str, object]:
    return {name: getattr(card, name) for name in ("id", "text", "status", "observations")}


def _unescaped(markdown: str) -> str:
    """People's text was escaped for a renderer, and here there is none."""
    from markdown_it.common.utils import unescapeAll

    return unescapeAll(markdown)
