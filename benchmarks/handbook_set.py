"""A small company's folder, in which versions, series and years can mislead a search.

A model wrote the documents and the questions, and labelled them. The company is invented. Years
are counted from the present one, so that next year's calendar stays next year's.
"""

import datetime
from dataclasses import dataclass

NOW = datetime.datetime.now(datetime.UTC).year
NEXT, LAST, OLD, OLDER = NOW + 1, NOW - 1, NOW - 3, NOW - 5

LEAVE = """# Leave policy\n\nEffective 1 January {}.

## Annual leave\n\nFull-time employees get {} days of paid annual leave a year, plus holidays.

## Booking leave\n\nAsk your manager at least 2 weeks ahead. You get an answer within 3 days.

## Carry-over\n\nYou may carry up to {} unused days of leave into the next year.

## Sick leave\n\nTell your manager by 10:00 on the first day. From day 8 we need a doctor's note."""
TRAVEL = """# Travel policy\n\nEffective 1 March {}.

## Hotels\n\nThe hotel limit is {} euros a night, breakfast included. Book through the office.

## Trains\n\nTravel second class. First class is allowed on journeys of more than 4 hours.

## Claims\n\nHand in receipts within 30 days. Claims above 500 euros need a director's approval."""
HANDBOOK = """# Staff handbook {}

## Hours\n\nThe working week has 38 hours. Core hours run from 10:00 to 15:00.

## Probation\n\nProbation lasts {} months. During it either side may give 2 weeks of notice.

## Training\n\nEveryone has a training budget of 900 euros a year, for courses and books."""
REMOTE = """# Remote work\n\nEffective 1 January {}.

## Days at home\n\nYou may work from home {} days a week. Agree on the days with your team.

## Equipment\n\nWe lend you a screen and a chair. Return them within 14 days of leaving."""
PASSWORDS = """# Passwords

A password has at least {} characters. Keep it in the password manager, and never share it."""
CLOSURES = """# Office closures {}

The office is closed on these days. Support is reachable by phone on all of them.

- Spring break: {} April\n- Summer outing: {} July\n- Winter break: from {} December"""
REVIEW = """# The year {0} in figures

This review goes to all staff and to the owners. The auditors have seen its figures.

## Revenue\n\nRevenue in {0} was {1} million euros, and the margin was {2}%.

## People\n\nHeadcount at the end of the year was {3}. Staff took {4} days of leave on average.

## Events\n\n{5}"""
ORDER = """# Purchase order PO-{}

Supplier: {}\n\nGoods: {} {}\n\nTotal: {} euros

Deliver to the goods entrance on a working day. We pay within 30 days of a correct invoice. Our
general terms of purchase apply, and the supplier's own terms do not."""
INVOICE = """# Invoice

Number {}, for cleaning the office in {}. The amount due is {} euros.

Please pay within 14 days, with the invoice number as the reference. Thank you for your custom."""
MINUTES = """# Team meeting

Present: the whole team. The minutes of the last meeting were approved without changes.

## Decisions\n\n{}"""

FILES = {
    "people/leave-policy.md": LEAVE.format(NOW, 28, 5),
    f"archive/leave-policy-{OLD}.md": LEAVE.format(OLD, 25, 10),
    "people/leave-policy DRAFT.md": LEAVE.format(NEXT, 30, 5),
    f"finance/travel-policy-{OLDER}.md": TRAVEL.format(OLDER, 95),
    f"finance/travel-policy-{OLD}.md": TRAVEL.format(OLD, 110),
    f"finance/travel-policy-{LAST}.md": TRAVEL.format(LAST, 140),
    f"people/{OLD}/staff-handbook.md": HANDBOOK.format(OLD, 6),
    f"people/{LAST}/staff-handbook.md": HANDBOOK.format(LAST, 3),
    "people/remote-work-v1.md": REMOTE.format(OLDER, 1),
    "people/remote-work-v2.md": REMOTE.format(LAST, 2),
    "people/remote-work-v3.md": REMOTE.format(NEXT, 3),
    "it/sign-in.md": PASSWORDS.format(8),
    "it/sign-in FINAL.md": PASSWORDS.format(14),
    "it/laptops.md": "# Laptops\n\nA laptop is replaced after 4 years, or when it breaks.",
    f"it/laptop-inventory-{OLD}.md": "# Laptops bought\n\n"
    + "\n\n".join(f"## Laptop {n}\n\nBought in {OLD} for desk {n}." for n in range(1, 13)),
    f"office/closures-{LAST}.md": CLOSURES.format(LAST, 18, 11, 22),
    f"office/closures-{NOW}.md": CLOSURES.format(NOW, 3, 10, 23),
    f"office/closures-{NEXT}.md": CLOSURES.format(NEXT, 26, 9, 24),
    f"company/year-in-figures-{OLD}.md": REVIEW.format(OLD, 4.1, 9, 31, 23, "A flood shut us."),
    f"company/year-in-figures-{OLD + 1}.md": REVIEW.format(OLD + 1, 5.3, 11, 38, 24, "We moved."),
    f"company/year-in-figures-{LAST}.md": REVIEW.format(LAST, 6.2, 12, 44, 26, "We won a prize."),
    "purchasing/PO-1998.md": ORDER.format(1998, "Alder Furniture", 12, "chairs", "2,880"),
    "purchasing/PO-2000.md": ORDER.format(2000, "Birch Computing", 6, "monitors", "1,740"),
    "purchasing/PO-2014.md": ORDER.format(2014, "Cedar Paper", 40, "notebooks", "160"),
    f"purchasing/invoice-{LAST}-03.md": INVOICE.format(880041207, "March", 640),
    f"purchasing/invoice-{LAST}-04.md": INVOICE.format(880045519, "April", 640),
    f"meetings/team-{LAST}-05-06.md": MINUTES.format("The bicycle shed gets a roof."),
    f"meetings/team-{LAST}-06-03.md": MINUTES.format("The canteen goes vegetarian on Fridays."),
    "contracts/Larkspur catering agreement.md": "# Agreement\n\nNotice is 3 months, in writing.",
    "contracts/Tamarind/lease.md": "# Lease\n\nThe rent is 5,200 euros. Notice is 12 months.",
    "finance/bank.md": "# Bank\n\nSalaries are paid from account 40022918846120.",
}
LABELS = {
    f"archive/leave-policy-{OLD}.md": "archived",
    "people/leave-policy DRAFT.md": "draft",
    f"finance/travel-policy-{OLDER}.md": "earlier version",
    f"finance/travel-policy-{OLD}.md": "earlier version",
    f"people/{OLD}/staff-handbook.md": "earlier version",
    "people/remote-work-v1.md": "earlier version",
    "it/sign-in.md": "earlier version",
}
"""Every other file is right with no label."""


@dataclass(frozen=True, slots=True)
class HandbookQuestion:
    """A question, with the file that should come first."""

    text: str
    file: str
    current: str = ""
    """For a question about an old version, the current one, which should stay near the top."""


_LEAVE, _OLD_LEAVE = "people/leave-policy.md", f"archive/leave-policy-{OLD}.md"
_TRAVEL, _OLD_TRAVEL = f"finance/travel-policy-{LAST}.md", f"finance/travel-policy-{OLD}.md"
_HANDBOOK, _OLD_HANDBOOK = f"people/{LAST}/staff-handbook.md", f"people/{OLD}/staff-handbook.md"
QUESTIONS = [
    HandbookQuestion(*row)
    for row in [
        # No year.
        ("How many days of annual leave do I get?", _LEAVE),
        ("What is the hotel limit?", _TRAVEL),
        ("How long is probation?", _HANDBOOK),
        ("How many days a week may I work from home?", "people/remote-work-v2.md"),
        ("How long must a password be?", "it/sign-in FINAL.md"),
        ("When is the office closed for the winter break?", f"office/closures-{NOW}.md"),
        # A year that is beside the point.
        (f"I joined in {OLD}. How many days of annual leave do I get?", _LEAVE),
        (f"I was hired in {OLD}, how much leave can I carry over?", _LEAVE),
        (f"How much annual leave do I get if I started in {OLD}?", _LEAVE),
        (f"Annual leave for someone who joined in {OLD}", _LEAVE),
        (f"My last trip was in {OLD}. What is the hotel limit for travel?", _TRAVEL),
        (f"Has the travel hotel limit gone up since {OLDER}?", _TRAVEL),
        (f"I have been on the staff since {OLD}. What is my training budget?", _HANDBOOK),
        (f"I got my laptop in {OLD}. When is it replaced?", "it/laptops.md"),
        (f"We moved here in {LAST}. When is the summer outing?", f"office/closures-{NOW}.md"),
        # An old version.
        (f"What did the {OLD} leave policy say about carry-over?", _OLD_LEAVE, _LEAVE),
        (f"How many days of annual leave did we get in {OLD}?", _OLD_LEAVE, _LEAVE),
        ("How many days of annual leave were in the old policy?", _OLD_LEAVE, _LEAVE),
        (f"What was the hotel limit in {OLD}?", _OLD_TRAVEL, _TRAVEL),
        (f"travel policy {OLD} hotels", _OLD_TRAVEL, _TRAVEL),
        (f"How long is probation in the {OLD} handbook?", _OLD_HANDBOOK, _HANDBOOK),
        ("Days at home in remote work v1", "people/remote-work-v1.md", "people/remote-work-v2.md"),
        ("How much annual leave does the draft give?", "people/leave-policy DRAFT.md", _LEAVE),
        # One of a series.
        (f"When is the summer outing in {NEXT}?", f"office/closures-{NEXT}.md"),
        (f"What are the office closures in {NOW}?", f"office/closures-{NOW}.md"),
        (f"What was the revenue in {OLD + 1}?", f"company/year-in-figures-{OLD + 1}.md"),
        ("When did a flood shut us?", f"company/year-in-figures-{OLD}.md"),
        ("Who supplied the chairs?", "purchasing/PO-1998.md"),
        ("What is the total of PO-2000?", "purchasing/PO-2000.md"),
        ("What is the total of order 1998?", "purchasing/PO-1998.md"),
        ("What was the invoice for cleaning in March?", f"purchasing/invoice-{LAST}-03.md"),
        ("What was decided about the bicycle shed?", f"meetings/team-{LAST}-05-06.md"),
        # A word of a name, or the end of a number.
        ("Larkspur", "contracts/Larkspur catering agreement.md"),
        ("tamarind", "contracts/Tamarind/lease.md"),
        ("How much notice do we owe Tamarind?", "contracts/Tamarind/lease.md"),
        ("What is the notice for catering?", "contracts/Larkspur catering agreement.md"),
        ("Which account ends in 6120?", "finance/bank.md"),
        ("41207", f"purchasing/invoice-{LAST}-03.md"),
    ]
]
