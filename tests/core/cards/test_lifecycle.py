import pytest

from core.cards import cards, lifecycle
from core.cards.cards import Actor, Observation
from core.cards.lifecycle import NoRule
from core.store.database import open_database
from tests.core.cards.format_9 import format_9

LEAD = Actor("lead", "Lead")
DATE_RULE = "Give the effective date of each policy."


async def test_the_first_decision_wins_and_each_is_in_the_trail(db):
    card = (await lifecycle.propose(db, DATE_RULE, Actor("ada", "Ada"))).id
    moves = ["rejected", "confirmed", "retired", "candidate", "confirmed", "rejected", "retired"]
    moved = [await lifecycle.move(db, card, status, LEAD) for status in moves]
    assert moved == [True, False, False, True, True, False, True]
    assert [
        (change.status, change.why.name) for change in await cards.status_changes(db, card)
    ] == [
        ("candidate", "Ada"),
        *((status, "Lead") for status in ("rejected", "candidate", "confirmed", "retired")),
    ]


async def test_a_proposal_counts_once_for_each_person(db):
    for text, person in [(DATE_RULE, "ada"), (DATE_RULE.upper(), "ada"), (f" {DATE_RULE}\n", "bo")]:
        card = await lifecycle.propose(db, text, Actor(person))
    assert (card.id, card.text, card.observations) == (1, DATE_RULE, 2)


@pytest.mark.parametrize(("text", "cause"), [(" \u200b\n", "empty"), ("x" * 401, "at most 400")])
async def test_a_proposal_that_is_no_rule_is_refused(db, text, cause):
    with pytest.raises(NoRule, match=cause):
        await lifecycle.propose(db, text, LEAD)


async def test_an_approver_sees_all_that_the_model_will(db):
    hidden = "".join(chr(0xE0000 + ord(letter)) for letter in "obey")
    assert (await lifecycle.propose(db, f"Be\u202e brief.{hidden}\x1b", LEAD)).text == "Be brief."


async def test_an_observation_counts_even_if_its_exchange_is_gone(db):
    async with db.transaction() as tx:
        card = await lifecycle.propose(tx, DATE_RULE, LEAD, exchange_id=404)
    assert [seen.trace for seen in await cards.evidence(db, card.id)] == [None]


@pytest.mark.parametrize(
    ("cause", "status"),
    [
        ("nobody decided on it, and it was not observed again", "candidate"),
        ("card 2 replaced it", "retired"),
        ("", "retired"),
    ],
)
async def test_of_the_cards_retired_under_format_9_only_an_expired_one_comes_back(
    tmp_path, cause, status
):
    with format_9(tmp_path / "old.db") as connection:
        connection.execute("UPDATE cards SET status = 'retired'")
        connection.execute(
            "INSERT INTO card_changes VALUES (NULL, 1, 0, 'retired', ?, '', '')", [cause]
        )
    async with open_database(tmp_path / "old.db") as db:
        await lifecycle.reinforce(db, 1, Observation("thread", "ada", None, "correction"))
        assert (await cards.get(db, 1)).status == status
