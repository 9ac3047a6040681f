"""`threadlore cards` lists, shows and proposes cards, and decides on them."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.common import (
    AsJson,
    Folder,
    print_json,
    print_text,
    unescaped,
    with_desk,
)
from bot.errors import UserError

if TYPE_CHECKING:
    from core.cards.cards import Actor, Card, Status
    from core.dispatch.desk import Desk
    from core.store.database import Queries

app = typer.Typer(name="cards", help="Cards: the rules that the bot learns.", no_args_is_help=True)
CardId = Annotated[int, typer.Argument(metavar="ID", max=2**62, min=0, help="The card's number.")]


@app.command("list")
def list_cards(folder: Folder = None, as_json: AsJson = False) -> None:
    """List every card, with its status and how often it was observed."""

    async def show_all(desk: "Desk") -> None:
        from core.cards import cards

        all_cards = await cards.every(desk.db)
        if as_json:
            print_json([_as_json(card) for card in all_cards])
        elif all_cards:
            print_text("\n".join(["  ID  STATUS     SEEN  RULE", *map(_row, all_cards)]))
        else:
            print("No cards yet. `threadlore cards propose TEXT` makes one.", file=sys.stderr)

    with_desk(folder, show_all)


@app.command()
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

        card = await _get(desk.db, card_id)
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
        link = partial(weekly_report.link, desk.db, desk.platforms)
        status = f"Status: {_status_word(card)}."
        text = await card_post.offer(desk.db, Scope(), card, link, status, "")
        lines = [unescaped(text), ""]
        for position, (at, change) in enumerate(trail):
            line = f"{at:%Y-%m-%d %H:%M}  {posted_cards.told(change, is_first=position == 0)}"
            if change.why.person:
                line += f" ({change.why.person})"
            lines.append(line)
        print_text("\n".join(lines))

    with_desk(folder, show_one)


@app.command()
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
            card = await rule.propose(desk.db, text, _operator())
        except NoRule as error:
            raise UserError(str(error)) from None
        if card.status in ("rejected", "retired"):
            raise UserError(await why_unchanged(desk.db, card))
        _print_card(card, as_json)

    with_desk(folder, add)


@app.command()
def approve(card_id: CardId, folder: Folder = None, as_json: AsJson = False) -> None:
    """Approve a candidate. Its rule is in the very next request."""
    with_desk(folder, lambda desk: _change_status(desk, card_id, "confirmed", as_json))


@app.command()
def reject(card_id: CardId, folder: Folder = None, as_json: AsJson = False) -> None:
    """Turn a candidate down. It will not be proposed again."""
    with_desk(folder, lambda desk: _change_status(desk, card_id, "rejected", as_json))


@app.command()
def retire(card_id: CardId, folder: Folder = None, as_json: AsJson = False) -> None:
    """Take a rule out of force, or set a candidate aside."""
    with_desk(folder, lambda desk: _change_status(desk, card_id, "retired", as_json))


@app.command()
def reopen(card_id: CardId, folder: Folder = None, as_json: AsJson = False) -> None:
    """Undo a decision: make the card a candidate again."""
    with_desk(folder, lambda desk: _change_status(desk, card_id, "candidate", as_json))


async def _change_status(desk: "Desk", card_id: int, status: "Status", as_json: bool) -> None:
    from core.dispatch.approvals.decision import decide_card

    await decide_card(desk.db, desk.home, card_id, status, _operator())
    card = await _get(desk.db, card_id)
    if card.status != status:
        raise UserError(await why_unchanged(desk.db, card))
    _print_card(card, as_json)


async def why_unchanged(db: "Queries", card: "Card") -> str:
    """Say why a command left a card as it was."""
    from core.cards import cards, posted_cards

    if card.status == "candidate":
        return f"Card {card.id} is already a candidate."
    decision = posted_cards.told((await cards.status_changes(db, card.id))[-1])
    return (
        f"Card {card.id} was already {decision[0].lower()}{decision[1:]}. "
        f"`threadlore cards reopen {card.id}` makes it a candidate again."
    )


async def _get(db: "Queries", card_id: int) -> "Card":
    from core.cards import cards

    if card := await cards.get(db, card_id):
        return card
    raise UserError(f"There is no card {card_id}. `threadlore cards list` shows them all.")


def _operator() -> "Actor":
    from bot.operator import OPERATOR
    from core.cards.cards import Actor

    return Actor(OPERATOR, "the operator")


def _print_card(card: "Card", as_json: bool) -> None:
    if as_json:
        print_json(_as_json(card))
    elif card.status == "candidate":
        print_text(f"Card {card.id} is a candidate: {card.text}")
    else:
        print_text(f"Card {card.id} is {_status_word(card)}: {card.text}")


def _status_word(card: "Card") -> str:
    return "approved" if card.status == "confirmed" else card.status


def _row(card: "Card") -> str:
    from core.learning.proposals.card_post import only_where

    row = f"{card.id:>4}  {_status_word(card):<9}  {card.observations:>4}  {card.text}"
    where = only_where(card)
    return f"{row} (only {where})" if where else row


def _as_json(card: "Card") -> dict[str, object]:
    return {name: getattr(card, name) for name in ("id", "text", "status", "observations")}
