"""An answer as sentences with what the checks found in them, and how that is shown to a reader."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Literal

from core.agent.citations.citable import Quote
from core.chat.rendering.choices import choice_list
from core.chat.rendering.markdown import escape
from core.chat.rendering.quoting import clipped, code_block
from core.memory.answers import Citation, Outcome, sources
from core.sentences import FENCED, Span

Verdict = Literal["unsupported", "contradicted"]
VERDICT_MARKS: dict[Verdict, str] = {
    "unsupported": "unsupported: I could not confirm this in the sources",
    "contradicted": "unsupported: the sources say otherwise",
}
NAMED_WORDS = 60
UNCITED_MARK = "*(⚠ unsupported: this answer cites no source, so I could not check it)*"


@dataclass(frozen=True, slots=True)
class Objection:
    """What the sentence check holds against a sentence."""

    verdict: Verdict
    reason: str
    """In the cheap model's words, so for the repair turn only."""


@dataclass(frozen=True, slots=True)
class Sentence:
    """One sentence of an answer, with its citations and what the checks found in it."""

    gap: str
    """The white space before it."""
    text: str
    citations: tuple[Citation, ...]
    figures: tuple[str, ...]
    """The figures in it that nothing supports."""
    miscited: bool
    """Whether it has citations, and none of them resolves."""
    miscalculated: tuple[str, ...] = ()
    """The results that do not follow from the arithmetic that it writes out."""
    quotes: tuple[Quote, ...] = ()
    objection: Objection | None = None
    pasted: Span | None = None
    """The text for pasting that it is a part of, if any."""

    @property
    def passed(self) -> bool:
        return not (self.figures or self.miscited or self.miscalculated or self.objection)


@dataclass(frozen=True, slots=True)
class CheckedAnswer:
    """The model's answer as checked sentences."""

    sentences: Sequence[Sentence]
    declared: Outcome | None = None
    is_uncited: bool = False
    """Whether it claims to answer, and rests on nothing that can be checked."""
    is_cut_short: bool = False
    is_unread: bool = False
    """Whether the sentence check was due, and gave no result."""
    choices: tuple[str, ...] = ()
    """What its question back offers as replies."""

    @property
    def small_talk(self) -> bool:
        return self.declared == "chat" and not self.citations

    @property
    def citations(self) -> tuple[Citation, ...]:
        return tuple(dict.fromkeys(c for sentence in self.sentences for c in sentence.citations))

    @property
    def faults(self) -> list[Sentence]:
        """The sentences that did not pass the checks."""
        return [sentence for sentence in self.sentences if not sentence.passed]

    @property
    def passed(self) -> bool:
        return not (self.faults or self.is_uncited)

    def with_objections_of(self, earlier: "CheckedAnswer") -> "CheckedAnswer":
        """Carry the objections to an earlier answer over to the sentences that are unchanged."""
        objections = {(s.text, s.citations): s.objection for s in earlier.sentences}
        sentences = [
            replace(sentence, objection=objections.get((sentence.text, sentence.citations)))
            for sentence in self.sentences
        ]
        return replace(self, sentences=sentences)

    def markdown(self) -> str:
        """Write the answer with source numbers, and a mark after each sentence that failed."""
        groups = enumerate(sources(self.citations), 1)
        numbers = {citation: number for number, group in groups for citation in group}
        runs = []
        for pasted, run in groupby(self.sentences, lambda sentence: sentence.pasted):
            write = _for_pasting if pasted else _with_marks
            runs.append(write(list(run), numbers).strip())
        parts = ["\n\n".join(runs)]
        if self.is_uncited and len(self.faults) < len(self.sentences):
            parts.append(f"\n\n{UNCITED_MARK}")
        if self.is_cut_short:
            parts.append("\n\n*(The answer was cut short.)*")
        return ("".join(parts) + choice_list(self.choices)).strip()


def _with_marks(sentences: Sequence[Sentence], numbers: Mapping[Citation, int]) -> str:
    markers = [_marker([sentence], numbers) for sentence in sentences]
    parts = []
    for index, sentence in enumerate(sentences):
        following = index + 1
        # A run of sentences from one source is marked once, at its end.
        runs_on = (
            following < len(sentences)
            and markers[following] == markers[index]
            and "\n" not in sentences[following].gap
        )
        tail = " ".join(filter(None, ("" if runs_on else markers[index], _mark(sentence))))
        parts += [sentence.gap, _ending_with(sentence.text, tail)]
    return "".join(parts)


def _for_pasting(sentences: Sequence[Sentence], numbers: Mapping[Citation, int]) -> str:
    """Write text as a block that is copied as it stands. Its sources and marks follow it."""
    text = "".join(sentence.gap + sentence.text for sentence in sentences).strip()
    if not FENCED.fullmatch(text):
        text = code_block(text)
    marks = [
        f"“{escape(clipped(sentence.text, NAMED_WORDS))}” {_mark(sentence)}"
        for sentence in sentences
        if not sentence.passed
    ]
    return "\n\n".join([f"{text}\n{_marker(sentences, numbers)}".strip(), *marks])


def _marker(sentences: Sequence[Sentence], numbers: Mapping[Citation, int]) -> str:
    cited = {numbers[citation] for sentence in sentences for citation in sentence.citations}
    return "".join(f"[{number}]" for number in sorted(cited))


def _mark(sentence: Sentence) -> str:
    if sentence.miscited:
        words = "unsupported: no source holds this"
    elif sentence.figures:
        words = f"unsupported by the sources: {_listed(sentence.figures + sentence.miscalculated)}"
    elif sentence.miscalculated:
        words = f"unsupported: the arithmetic does not give {_listed(sentence.miscalculated)}"
    elif sentence.objection:
        words = VERDICT_MARKS[sentence.objection.verdict]
    else:
        return ""
    return f"*(⚠ {words})*"


def _listed(figures: Sequence[str]) -> str:
    return ", ".join(map(escape, figures))


def _ending_with(sentence: str, tail: str) -> str:
    if not tail:
        return sentence
    if FENCED.match(sentence):
        return f"{sentence}\n{tail}"
    if sentence.endswith("|"):
        return f"{sentence[:-1].rstrip()} {tail} |"
    return f"{sentence} {tail}"
