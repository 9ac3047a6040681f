"""What the agent is asked."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field

from core.access import Scope
from core.chat.turns import Turn
from core.library.attachments import Attachment
from core.library.documents import Hit
from core.llm.ledger import Charge
from core.memory.briefing import Briefing

FetchFile = Callable[[str], Awaitable[Attachment]]


@dataclass(frozen=True, slots=True)
class Searched:
    """What a question's first search found, and the folder's revision before it."""

    hits: Sequence[Hit]
    revision: int


@dataclass(frozen=True, slots=True)
class FileRules:
    """Which files may go with an answer where it is asked for."""

    originals: bool = False
    """Whether documents may be sent. A query's result always may."""
    max_bytes: int = 10 * 2**20
    is_local: bool = False
    """Whether the asker is at this machine, where a file's path is as good as the file."""


@dataclass(frozen=True, slots=True)
class Question:
    """A question with its scope, who pays for it, and what is already known."""

    text: str
    scope: Scope
    charge: Charge
    history: Sequence[Turn] = ()
    """The session so far, oldest first, without this question."""
    name: str = ""
    """The asker's name."""
    deep: bool = False
    """Whether to research more widely, within higher bounds."""
    briefing: Briefing = field(default_factory=Briefing)
    fetch_file: FetchFile | None = None
    """Reads the file that a turn with the role `file` names. Raises Unreadable."""
    searched: Searched | None = None
    """The result of `Agent.search`, if it has run. It is used unless the folder has changed."""
    file_rules: FileRules = field(default_factory=FileRules)
