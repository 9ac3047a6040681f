"""Says how much each part of the search counts."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Weights:
    """The weights of the ranking, which are the same for every folder.

    The benchmark turns each off in turn to see what it gives.
    """

    meaning: float = 1
    """The ranking by vectors, where the ranking by words counts 1."""
    named: float = 3
    """Both rankings again, among the documents that the question names."""
    presence: float = 0.8
    """The share of the top score that a named document's best passage is lifted to."""
    exact: float = 2
    """The ranking of passages that hold a rare code or number from the question."""
    history: float = 0.3
    """The thread's previous question. Each one before it counts half as much again."""
    pairs: float = 0.5
    """Two words that stand together in both the question and the passage."""
    grams: float = 1
    """All the pieces of one word together, outside English."""
    typos: float = 0.6
    """A word that is one slip away from an unknown one."""
    first_page: float = 0.5
    """A name or a year on a document's first page, where one in its path counts 1."""
    outdated: float = 0.7
    """What a draft, an archived copy or an earlier version keeps of its score."""
    message: float = 0.75
    """What a message keeps of its score, so that a document which says as much goes first."""
    authoritative: float = 1.3
    same_document: float = 0.75
    """What a passage keeps for each one of its document that ranks above it."""
    same_page: float = 0.3
    same_text: float = 0.5
    """What a passage keeps once two that rank above it have the same text."""
