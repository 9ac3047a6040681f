"""Gathers a question's briefing from the guidelines, cards, notes, wiki and saved answers."""

from collections.abc import Sequence
from functools import partial

from core.access import Scope
from core.cards import approved_rules
from core.chat.turns import Turn
from core.library.documents import Hit
from core.library.library import Library
from core.memory import notes, saved_answers, summaries
from core.memory.briefing import Briefing, KnownClaim, Lead, rules_about
from core.memory.cache import steering
from core.memory.guidelines import read_guidelines, says_anything
from core.memory.judge import Judge
from core.memory.keyword_ranking import asked_terms
from core.memory.options import MemoryOptions
from core.memory.wiki import claims, useful_claims
from core.memory.wiki.claims import Claim
from core.store.home import Home

SHARED_TERMS = 3
"""A claim must share this many keywords with a question, or half of them."""


class Briefer:
    """Reads what the agent is told before a question. It stores nothing."""

    def __init__(self, library: Library, home: Home, options: MemoryOptions) -> None:
        self._library = library
        self._db = library.db
        self._home = home
        self._options = options

    async def brief(self, scope: Scope, question: str, history: Sequence[Turn]) -> Briefing:
        """Return the briefing with the claims that share the most words with the question."""
        terms = _terms(question, history)
        return await self._briefing(scope, terms, await self._claims(scope, terms))

    async def after_search(
        self,
        judge: Judge,
        scope: Scope,
        question: str,
        history: Sequence[Turn],
        hits: Sequence[Hit],
    ) -> Briefing:
        """Return the briefing with only the claims that add something useful to these hits."""
        terms = _terms(question, history)
        near = await self._claims(scope, terms)
        promising = await useful_claims.promising(self._db, terms, near, hits)
        useful = await useful_claims.choose(judge, question, _said_before(history), promising)
        return await self._briefing(scope, terms, useful)

    async def stamp(self, scope: Scope, question: str) -> str:
        """Return the stamp that the question's briefing would have."""
        return _stamp(*await self._steering(scope, asked_terms(question)))

    async def _briefing(self, scope: Scope, terms: set[str], known: Sequence[Claim]) -> Briefing:
        guidelines, rules, noted = await self._steering(scope, terms)
        fitting = approved_rules.newest_within(rules, self._options.rule_tokens)
        labelled = await claims.labelled(self._library, scope, known)

        async def find_rules(topic: str) -> list[str]:
            return rules_about(rules, topic)

        return Briefing(
            guidelines=guidelines if says_anything(guidelines) else "",
            rules=fitting,
            find_rules=find_rules if len(fitting) < len(rules) else None,
            claims=[KnownClaim(claim.title, claim.text, claim.citations) for claim in labelled],
            notes=[note.citation for note in noted],
            leads=[
                Lead(one.question, one.answer.text, one.answer.citations)
                for one in await saved_answers.about(self._db, scope, terms, saved_answers.LEADS)
            ],
            summaries=partial(summaries.of, self._db, scope),
            stamp=_stamp(guidelines, rules, noted),
        )

    async def _steering(
        self, scope: Scope, terms: set[str]
    ) -> tuple[str, list[str], list[notes.Note]]:
        """Return what people have told the bot: the guidelines, the rules and the notes."""
        return (
            read_guidelines(self._home.guidelines),
            await approved_rules.in_force(self._db, scope),
            await notes.for_question(self._db, scope, terms),
        )

    async def _claims(self, scope: Scope, terms: set[str]) -> list[Claim]:
        return await claims.about(self._db, scope, terms, self._options.claims, SHARED_TERMS)


def _terms(question: str, history: Sequence[Turn]) -> set[str]:
    """Return the terms of a question and of the turn before, which may name its subject."""
    return asked_terms(f"{question} {_said_before(history)[:300]}")


def _said_before(history: Sequence[Turn]) -> str:
    return next((turn.text for turn in reversed(history) if turn.role == "user"), "")


def _stamp(guidelines: str, rules: Sequence[str], noted: Sequence[notes.Note]) -> str:
    return steering.stamp_of(guidelines, rules, [note.id for note in noted])
