"""What someone says to the bot and what it responds, on a platform or in the terminal."""

from dataclasses import dataclass, field

from core.agent.question import FetchFile, FileRules
from core.chat.events import Address
from core.dispatch.access_gate import Asker
from core.memory.answers import Answer
from core.memory.memory import Basis


@dataclass(frozen=True, slots=True)
class Request:
    """A question or a command. After a crash it comes again, under the same key."""

    key: str
    text: str
    asker: Asker
    address: Address
    fetch_file: FetchFile | None = None
    file_rules: FileRules = field(default_factory=FileRules)
    is_doubtful: bool = False
    """Whether it is taken for a command, although it could also be an ordinary sentence."""


@dataclass(frozen=True, slots=True)
class Answered:
    """An answer that has yet to be stored, with what memory needs to know to cache it."""

    question: str
    answer: Answer
    basis: Basis = field(default_factory=Basis)


Response = Answered | str
"""An answer, or else Markdown that is not stored as an exchange, such as a command's reply."""
