import pytest

from core.memory.cache.differences import difference

PASSAGES = [
    "Acme refunds hotels in Spain and France up to a limit.",
    "Staff of Acme may move to another office.",
    "Ask at Acme about leave.",
]
ANSWER = "At Acme the limit is 140 euros."


@pytest.mark.parametrize(
    ("one", "other", "kind"),
    [
        ("Leave after 5 years?", "Leave after 10 years?", "figure"),
        ("Leave after 5 years?", "Leave after 5 months?", "figure"),
        ("What is the limit?", "What was the limit in 2023?", "figure"),
        ("Are we open on 3 May?", "Are we open on 3 June?", "figure"),
        ("lunch on monday?", "lunch on friday?", "figure"),
        ("Which costs are refunded?", "Which costs aren't refunded?", "negation"),
        ("Travel with approval?", "Travel without approval?", "negation"),
        ("Wird das erstattet?", "Wird das nicht erstattet?", "negation"),
        ("sum up https://x.example/a.md", "sum up https://x.example/b.md", "link"),
        ("Hotel limit in Spain?", "Hotel limit in Italy?", "name"),
        ("hotel limit in spain?", "hotel limit in france?", "name"),
        ("Hotel limit in Spain?", "Hotel limit?", "name"),
        ("Do we use C++?", "Do we use C#?", "name"),
        ("Moving from UK to US?", "Moving from US to UK?", "direction"),
        ("UK to US", "US to UK", "direction"),
        ("Moving from the UK to the US?", "Moving to the UK from the US?", "direction"),
        ("change euros to dollars", "change dollars to euros", "direction"),
        ("Does Ann manage Bo?", "Does Bo manage Ann?", "direction"),
        ("Moving from the UK to the US?", "How to move to the US from the UK", None),
        ("Leave after five years?", "How much holiday when I have done 5 years", None),
        ("What does Acme pay for hotels?", "Hotel limit?", None),
        ("Is there an office in New York?", "do we have a NY office", None),
        ("I am under 18. What leave is OK?", "Leave for staff under 18?", None),
        ("What Is The Hotel Limit?", "what is the hotel limit for us", None),
        ("How do I get a refund?", "Where to send receipts to be paid back", None),
    ],
)
def test_what_keeps_two_questions_apart(one, other, kind):
    assert difference(one, other, ANSWER, PASSAGES) == kind
    assert difference(other, one, ANSWER, PASSAGES) == kind
