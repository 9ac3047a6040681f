import asyncio

import pytest

from core.llm.errors import OverBudget, OverRate
from core.llm.ledger import Charge, Ledger, LedgerOptions
from core.llm.prices import Price, Usage, price
from core.options import Options
from core.store.database import open_database

OPTIONS = LedgerOptions(daily_usd=1, background_usd=1, learning_usd=1)
ANSWER = Charge("answer", "slack:U1", "slack:T1", "q1")


class Clock:
    now = 1_800_000_000.0

    def __call__(self):
        return self.now


async def test_calls_in_flight_share_the_cap_across_connections(db, home):
    async with open_database(home.database) as other:
        ledgers = [Ledger(db, OPTIONS), Ledger(other, OPTIONS)] * 20
        calls = [ledger.reserve(ANSWER, "m", 0.25) for ledger in ledgers]
        results = await asyncio.gather(*calls, return_exceptions=True)
    assert sum(isinstance(result, OverBudget) for result in results) == 36


async def burst(ledger, really):
    """Make 100 calls at once, each estimated at two cents. Return how many were refused."""

    async def call():
        reserved = await ledger.reserve_in_turn(ANSWER, "m", 0.02)
        await asyncio.sleep(0.02)
        await ledger.settle(reserved, "end_turn", Usage(), really)

    results = await asyncio.gather(*(call() for _ in range(100)), return_exceptions=True)
    assert all(result is None or isinstance(result, OverBudget) for result in results)
    return 100 - results.count(None)


@pytest.mark.parametrize(("daily", "places"), [(0.5, {}), (20, {ANSWER.place: 0.5})])
async def test_calls_wait_for_estimates_to_settle_and_only_real_spending_refuses(db, daily, places):
    ledger = Ledger(db, LedgerOptions(daily_usd=daily), place_caps=places)
    assert await burst(ledger, really=1 / 512) == 0
    assert await burst(ledger, really=1 / 64) == 80


async def test_a_spent_place_does_not_wait_for_the_calls_of_others(db):
    ledger = Ledger(db, OPTIONS, place_caps={"discord:1": 0})
    await ledger.reserve_in_turn(ANSWER, "m", 0.25)
    with pytest.raises(OverBudget, match="discord:1"):
        await ledger.reserve_in_turn(Charge("answer", place="discord:1"), "m", 0.25)


async def test_new_limits_hold_from_the_next_call(db):
    ledger = Ledger(db, OPTIONS)
    await ledger.reserve(ANSWER, "m", 0.25)
    ledger.set_limits(LedgerOptions(daily_usd=0.25))
    with pytest.raises(OverBudget):
        await ledger.reserve_in_turn(ANSWER, "m", 0.25)


async def test_settling_frees_what_was_not_spent(db):
    ledger = Ledger(db, OPTIONS)
    await ledger.settle(await ledger.reserve(ANSWER, "m", 1), "end_turn", Usage(), 0.25)
    assert await ledger.left("answers") == 0.75


async def test_background_work_and_learning_leave_the_answers_budget_alone(db):
    ledger = Ledger(db, OPTIONS)
    for spent, refused in (("summary", "wiki"), ("judge", "miner")):
        await ledger.reserve(Charge(spent), "m", 5)
        with pytest.raises(OverBudget):
            await ledger.reserve(Charge(refused), "m", 0)
    assert await ledger.left("answers") == 1


async def test_a_place_stops_at_its_own_cap_and_others_go_on(db):
    ledger = Ledger(db, OPTIONS, place_caps={"discord:1": 0.25})
    await ledger.reserve(Charge("answer", place="discord:1"), "m", 0.25)
    with pytest.raises(OverBudget, match="discord:1"):
        await ledger.reserve(Charge("answer", place="discord:1"), "m", 0.25)
    await ledger.reserve(ANSWER, "m", 0.25)
    assert await ledger.left("answers") == 0.5


async def test_a_new_day_has_a_new_budget(db):
    ledger = Ledger(db, OPTIONS, clock=(clock := Clock()))
    await ledger.reserve(ANSWER, "m", 1)
    clock.now += 86_400
    await ledger.reserve(ANSWER, "m", 0.5)
    assert [(await ledger.spend(days))[0].usd for days in (1, 7)] == [0.5, 1.5]


async def test_a_person_is_limited_over_a_sliding_hour(db):
    ledger = Ledger(db, OPTIONS, questions_per_hour=2, clock=(clock := Clock()))
    await ledger.count_question("ana", "q1")
    clock.now += 600
    for question in ("q2", "q2", "q1"):
        await ledger.count_question("ana", question)
    await ledger.count_question("ben")
    with pytest.raises(OverRate, match="50 minutes"):
        await ledger.count_question("ana", "q3")
    clock.now += 3000
    await ledger.count_question("ana", "q3")


async def test_forgetting_a_person_keeps_the_money(db):
    ledger = Ledger(db, OPTIONS, questions_per_hour=5)
    await ledger.count_question(ANSWER.person)
    await ledger.reserve(ANSWER, "m", 0.25)
    await ledger.forget(ANSWER.person)
    names = await db.rows(
        "SELECT person || question FROM calls UNION SELECT person FROM admissions"
    )
    assert [name for (name,) in names] == [""]
    assert await ledger.left("answers") == 0.75


@pytest.mark.parametrize(
    ("model", "usage", "usd"),
    [
        ("claude-sonnet-5-5", Usage(1000, 1000, 1000, 1000), 0.0146),
        ("claude-sonnet-5-6", Usage(1000, 1000, 1000, 1000), 0.0146),
        ("claude-haiku-5-5", Usage(input=50_000), 0.005),
        ("claude-haiku-5-5", Usage(input=200_000), 0.1),
        ("a-model-of-the-future", Usage(input=1000, output=1000), 0.06),
    ],
)
def test_prices_match_the_published_ones_and_are_never_zero(model, usage, usd):
    assert price(model, usage) == pytest.approx(usd)


@pytest.mark.parametrize("model", ["eu.anthropic.claude-haiku-5-5-v1:0", "claude-haiku-5-5@2026"])
def test_a_clouds_name_for_a_model_has_that_models_price(model):
    assert price(model, Usage(input=50_000)) == pytest.approx(0.005)


async def test_calls_are_booked_at_the_operators_own_price(claude, claude_server, ledger):
    own = Price(model=claude.index_model, input=0, output=1e6)
    ledger.set_limits(LedgerOptions(prices=(own,)))
    await claude.extract(Options, "Reply.", "Text", ANSWER)
    [spend] = await ledger.spend()
    assert spend.usd == spend.output > 0
    usual = Price(model="m", input=2, output=10)
    assert price("m", Usage(1000, 1000, 1000, 1000), (usual,)) == pytest.approx(0.0147)
