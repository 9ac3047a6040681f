"""What memory tells the agent before a question. All of it is fresh and within the scope."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass

from core.library.documents import Document
from core.library.search.engine import keywords
from core.llm.messages import estimate_tokens
from core.memory.answers import Citation
from core.memory.keyword_ranking import best

FOUND_RULES = 10


@dataclass(frozen=True, slots=True)
class KnownClaim:
    """A wiki claim as the agent is shown it."""

    concept: str
    text: str
    citations: tuple[Citation, ...]
    """Its quotes, each with `evidence` and `claim` set. Only these can be cited."""


@dataclass(frozen=True, slots=True)
class Lead:
    """A saved answer. It shows where to look, and can never be cited."""

    question: str
    text: str
    citations: tuple[Citation, ...] = ()


@dataclass(frozen=True, slots=True)
class Briefing:
    """The guidelines, rules, claims, notes and leads that come with one question."""

    guidelines: str = ""
    """The user's own part of `guidelines.md`."""
    rules: Sequence[str] = ()
    """The rules of approved cards that go into the system prompt."""
    find_rules: Callable[[str], Awaitable[Sequence[str]]] | None = None
    """Set when more rules exist than fit. The agent gets a tool that calls it with a topic."""
    claims: Sequence[KnownClaim] = ()
    notes: Sequence[Citation] = ()
    """Of kind `note`. The locator says who gave it, and `date` when."""
    leads: Sequence[Lead] = ()
    summaries: Callable[[Sequence[Document]], Awaitable[Mapping[int, str]]] | None = None
    """One line for each of these documents that has one, by document id."""
    stamp: str = ""
    """Differs once the guidelines, any approved card or these notes do."""

    @property
    def tokens(self) -> int:
        """An estimate of what its claims and leads add to each request."""
        texts = [lead.question + lead.text for lead in self.leads]
        texts += [claim.text + "".join(c.quote for c in claim.citations) for claim in self.claims]
        return sum(map(estimate_tokens, texts))


def rules_about(rules: Sequence[str], topic: str) -> list[str]:
    """Return the rules that share the most words with a topic, for `Briefing.find_rules`."""
    found = best(set(keywords(topic)), [set(keywords(rule)) for rule in rules], least=1)
    return [rules[index] for index in found[:FOUND_RULES]]
