"""What memory tells the agent before a question. All of it is fresh and within the scope."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass

from core.library.documents import Document
from core.memory.answers import Citation


@dataclass(frozen=True, slots=True)
class KnownClaim:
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
    guidelines: str = ""
    """The user's own part of `guidelines.md`."""
    rules: Sequence[str] = ()
    """Confirmed cards that go into the system prompt."""
    find_rules: Callable[[str], Awaitable[Sequence[str]]] | None = None
    """Set when more rules exist than fit. The agent gets a tool that calls it with a topic."""
    claims: Sequence[KnownClaim] = ()
    notes: Sequence[Citation] = ()
    """Of kind `note`. The locator says who gave it, and `date` when."""
    leads: Sequence[Lead] = ()
    summaries: Callable[[Sequence[Document]], Awaitable[Mapping[int, str]]] | None = None
    """One line for each of these documents that has one, by document id."""
    stamp: str = ""
    """Differs once the guidelines, any confirmed card or these notes do."""
