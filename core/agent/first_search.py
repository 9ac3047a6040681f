"""The search that is made before the model is asked. `threadlore search` shows it."""

from collections.abc import Sequence

from core.access import Scope
from core.chat.turns import Turn
from core.library.documents import Hit
from core.library.library import Library

SEARCHED_TURNS = 12


async def first_search(
    library: Library, scope: Scope, text: str, history: Sequence[Turn], limit: int
) -> list[Hit]:
    """Find the passages that the model is given with a question."""
    turns = searched_turns(history)
    return await library.search.find(scope, text, turns, limit=limit, will_analyse=True)


def searched_turns(history: Sequence[Turn]) -> list[tuple[str, str]]:
    """Return the roles and texts of the turns that a search takes into account."""
    # What a question points at says what it is about, as the asker's earlier words do.
    recent = history[-SEARCHED_TURNS:]
    return [("user" if turn.role == "quoted" else turn.role, turn.text) for turn in recent]
