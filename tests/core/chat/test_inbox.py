from dataclasses import replace
from itertools import permutations

import pytest

from core.chat import inbox
from core.chat.events import Address, Deletion, Edit, Message

ASKED = Message(Address("slack", "C1", "1"), "2", "slack:U1", "first", 10)
SECOND = Edit(replace(ASKED, text="second"), 20)
THIRD = Edit(replace(ASKED, text="third"), 30)
LANE = ASKED.address.session
DELETED = Deletion("slack", "C1", "2")


async def texts_waiting(db, events):
    for event in events:
        await inbox.accept(db, event)
    waiting = [await inbox.count_attempt(db, one.key) for one in await inbox.waiting(db, LANE, 9)]
    said = [event.message if isinstance(event, Edit) else event for event in waiting]
    return {message.text for message in said if isinstance(message, Message)}


@pytest.mark.parametrize("events", list(permutations([ASKED, SECOND, DELETED])))
async def test_a_deleted_message_never_waits_in_whatever_order_the_news_comes(db, events):
    assert await texts_waiting(db, events) == set()


@pytest.mark.parametrize("events", list(permutations([ASKED, SECOND, THIRD])))
async def test_only_the_latest_wording_waits_in_whatever_order_the_news_comes(db, events):
    assert await texts_waiting(db, events) == {"third"}


async def test_a_message_whose_id_only_begins_the_same_is_left_alone(db):
    other = replace(ASKED, id="21", text="other")
    assert await texts_waiting(db, [other, ASKED, DELETED]) == {"other"}
