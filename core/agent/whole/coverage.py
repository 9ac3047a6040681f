"""What was read of the documents that a request is about, as code tells it under the answer."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from core.agent.whole.parts import place
from core.chat.rendering.markdown import escape
from core.library.documents import Passage

MOST_GAPS = 12


@dataclass(slots=True)
class Coverage:
    """The record of one answer's readings, and of what they have taken of its room and its cap."""

    notes: dict[str, str] = field(default_factory=dict)
    """One for each thing that was to be read whole, by its name."""
    with_gaps: set[str] = field(default_factory=set)
    """The names of those that were refused, or read only in part."""
    tokens: int = 0
    pending_usd: float = 0
    """The estimates of the readings in progress."""
    _begun: dict[str, tuple[Sequence[Passage], set[int]]] = field(default_factory=dict)

    def add(self, name: str, note: str, is_complete: bool) -> None:
        """Record a reading. It replaces an earlier try at the same thing."""
        self.notes[name] = note
        self.with_gaps.discard(name)
        if not is_complete:
            self.with_gaps.add(name)

    def begin(self, name: str, passages: Sequence[Passage]) -> None:
        """Record that the model has set out to read a file from its start, a stretch at a time."""
        self._begun.setdefault(name, (passages, set()))

    def go_on(self, name: str, read: Sequence[Passage]) -> None:
        """Record a stretch of a file, if it is being read from its start."""
        if name in self._begun:
            self._begun[name][1].update(passage.ordinal for passage in read)

    def notice(self) -> str:
        """Write the lines that follow the answer, in Markdown."""
        notes = list(self.notes.values())
        for name, (passages, read) in self._begun.items():
            stop = next((at for at, p in enumerate(passages) if p.ordinal not in read), None)
            if stop and name not in self.notes:
                notes.append(f"I read {place(name, passages[:stop])}, but not all of the rest.")
        return "".join(f"\n\n*{escape(note)}*" for note in notes)


def describe(subject: str, parts: int, gaps: Sequence[str], has_pictures: bool) -> str:
    """Say how much of a subject was read, and name what was not."""
    how = f", in {parts} parts" if parts > 1 else ""
    if gaps:
        more = [f"and {len(gaps) - MOST_GAPS} more"] if len(gaps) > MOST_GAPS else []
        missing = "; ".join([*gaps[:MOST_GAPS], *more])
        note = f"I could not read all of {subject}. Not covered: {missing}."
    else:
        note = f"I read all of {subject}{how}."
    return f"{note} That reading left out pictures and charts." if has_pictures else note
