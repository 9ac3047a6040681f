"""Reads meeting transcripts and subtitles as each speaker's sentences, located by their time."""

import html
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import pysubs2
import webvtt

from core.library.readers.common.decoding import decode
from core.library.readers.text import text_blocks
from core.library.reading import Block, Heading, Paragraph, Reading, ReadingOptions

SECTION = 600
"""Characters after which the next sentence starts a section, which has its own time."""
LONGEST_SECTION = 900
"""Automatic captions have no full stops, so they are cut here."""
PAUSE_SECONDS = 60
VOICE = re.compile(r"<v(?:\.[^\s>]*)?\s+([^>]*)>")
TAG = re.compile(r"</?(?:[bicuv]|font|lang|ruby|rt)(?:[.\s][^>]*)?>|<[\d:.]+>", re.IGNORECASE)
NAMED = re.compile(r"([^\W\d_][^\s:]*(?: [^\s:]+){0,3}): (.*)")
"""Zoom and others write the speaker's name before the words."""
SENTENCE_END = re.compile(r"[.!?…。！？؟][\"'”’»)\]]*$")
SRT_TIMES = re.compile(r"^([\d:]+),(\d+ *--> *[\d:]+),", re.MULTILINE)
"""Converters leave the commas of SRT in a WebVTT file."""
SPOKEN_CUE = re.compile(r"^\d\S* *-->.*\n(?=.*\w)", re.MULTILINE)
NO_CUES = "it has no times, so it was read as plain text"


@dataclass(frozen=True, slots=True)
class Speech:
    """Words that one person says, from a second of the recording on."""

    second: int
    speaker: str
    text: str


def read_transcript(path: Path, options: ReadingOptions) -> Reading:
    source = re.sub(r"\r*\n|\r", "\n", decode(path.read_bytes(), options)).lstrip()
    cues = _cues(source)
    blocks = list(_sections(_speeches(cues)))
    if not blocks and not source.startswith("WEBVTT"):
        return Reading(text_blocks(source), problem=NO_CUES)
    # The libraries pass over a cue whose times they cannot read.
    lost = len(SPOKEN_CUE.findall(source)) - len(cues)
    return Reading(blocks, problem=f"damaged: {lost} of its cues were lost" if lost > 0 else None)


def _cues(source: str) -> list[tuple[int, list[str]]]:
    """Returns the second at which each cue starts, and its lines."""
    if source.startswith("WEBVTT"):
        source = SRT_TIMES.sub(r"\1.\2.", source)
        return [(cue.start_in_seconds, cue.lines) for cue in webvtt.from_string(source).captions]
    events = pysubs2.SSAFile.from_string(source, "srt", keep_html_tags=True)
    return [(event.start // 1000, event.plaintext.splitlines()) for event in events]


def _speeches(cues: list[tuple[int, list[str]]]) -> Iterator[Speech]:
    """Yields each line of the cues without its tags, with the speaker if the cue names one."""
    before, rolls = "", any(re.search(r"<[\d:.]+><c", line) for _, ls in cues for line in ls)
    for second, lines in cues:
        speaker = ""
        for line in lines:
            # With its group, the split gives words, and then each voice and its words.
            parts = [speaker, *VOICE.split(line)]
            for voice, words in zip(parts[::2], parts[1::2], strict=True):
                speaker, text = _plain(voice), _plain(words)
                if not VOICE.search(line) and (named := _named(text)):
                    speaker, text = named
                # Captions that roll up the screen show each line again in the next cue.
                if text and not (rolls and text == before):
                    yield Speech(second, speaker, text)
                before = text or before


def _named(text: str) -> tuple[str, str] | None:
    """Splits `Ada Byron: words` into name and words, and leaves `The plan is: wait` alone."""
    found = NAMED.fullmatch(text)
    if found and not found[1].split()[-1][0].islower() and not found[1][0].islower():
        return found[1], found[2]
    return None


def _plain(text: str) -> str:
    return " ".join(html.unescape(TAG.sub("", text)).split())


def _sections(speeches: Iterable[Speech]) -> Iterator[Block]:
    """Joins what one speaker says in a row, under a heading with the time every few sentences."""
    turn: Speech | None = None
    size = last_second = 0
    for speech in speeches:
        is_midsentence = turn is not None and not SENTENCE_END.search(turn.text)
        if turn and is_midsentence and not speech.speaker:
            speech = replace(speech, speaker=turn.speaker)
        goes_on = turn is not None and speech.speaker == turn.speaker
        is_full = size > (LONGEST_SECTION if goes_on and is_midsentence else SECTION)
        starts_section = not turn or is_full or speech.second - last_second > PAUSE_SECONDS
        if turn and goes_on and not starts_section:
            turn = replace(turn, text=f"{turn.text} {speech.text}")
        else:
            if turn:
                yield _paragraph(turn)
            if starts_section:
                yield Heading(_clock(speech.second), 1)
                size = 0
            turn, size = speech, size + len(speech.speaker)
        size, last_second = size + len(speech.text) + 1, speech.second
    if turn:
        yield _paragraph(turn)


def _paragraph(turn: Speech) -> Paragraph:
    return Paragraph(f"{turn.speaker}: {turn.text}" if turn.speaker else turn.text)


def _clock(second: int) -> str:
    return f"{second // 3600:02}:{second // 60 % 60:02}:{second % 60:02}"
