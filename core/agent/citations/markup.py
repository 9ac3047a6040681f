"""Takes markup out of the model's text: its outcome, choices, text to paste and raw citations."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import cast, get_args

from core.chat.rendering.choices import LONGEST_CHOICE, MOST_CHOICES
from core.chat.rendering.quoting import clipped
from core.chat.rendering.splitting import utf16_length
from core.llm.messages import Block
from core.memory.answers import Outcome
from core.sentences import Span

CODE = r"(?P<code>```(?s:.*?)(?:```|\Z)|`[^`\n]*`)"
DECLARATION = re.compile(rf"{CODE}|</?(?P<outcome>{'|'.join(get_args(Outcome))}) ?/?> ?", re.I)
CHOICE_TAG = re.compile(
    rf"{CODE}|(?P<tag>(?:^[ \t]*(?:[-*]|\d[.)])[ \t]+)?<choice>(?P<label>[^\n]*?)"
    r"(?:</choice>|(?=<choice>)|$)|</?choices?>)",
    re.I | re.M,
)
PASTE_TAG = re.compile(rf"{CODE}|<(?P<slash>/?)paste>", re.I)
CITE_TAG = re.compile(
    r"""[<(](?:\w{1,10}:)?cite\s+index=\\?["'“]?(?P<index>[\d\s,:-]{0,200}+)[^<>()\n]{0,80}[>)]?"""
    r"|[<(]/(?:\w{1,10}:)?cite[>)]"
)
INDEX = re.compile(r"(\d{1,4})-(\d{1,4})(?::(\d{1,4}))?")


def without_declaration(blocks: Sequence[Block]) -> tuple[list[Block], Outcome | None]:
    """Return text blocks without their outcome tags, and the first outcome that they declare."""
    text = "".join(block["text"] for block in blocks)
    tags = [tag for tag in DECLARATION.finditer(text) if tag["outcome"]]
    return _without(blocks, tags), cast(Outcome, tags[0]["outcome"].lower()) if tags else None


def without_choices(blocks: Sequence[Block]) -> tuple[list[Block], tuple[str, ...]]:
    """Return text blocks without their choice tags, and the label of each choice."""
    text = "".join(block["text"] for block in blocks)
    tags = [tag for tag in CHOICE_TAG.finditer(text) if tag["tag"]]
    labels = (_label(tag["label"] or "") for tag in tags)
    return _without(blocks, tags), tuple(dict.fromkeys(filter(None, labels)))[:MOST_CHOICES]


def _label(words: str) -> str:
    """Fit a choice to a button, which counts an emoji as two characters."""
    label = clipped(CITE_TAG.sub("", words).replace("**", ""), LONGEST_CHOICE)
    return label if utf16_length(label) <= LONGEST_CHOICE else clipped(label, LONGEST_CHOICE // 2)


def _without(blocks: Sequence[Block], tags: Sequence[re.Match[str]]) -> list[Block]:
    """Cut tags out of text blocks. A tag may be split between two blocks."""
    if not tags:
        return list(blocks)
    letters = list(tags[0].string)
    for tag in tags:
        letters[tag.start() : tag.end()] = [""] * len(tag[0])
    kept, start = [], 0
    for block in blocks:
        end = start + len(block["text"])
        kept.append({**block, "text": "".join(letters[start:end])})
        start = end
    return kept


def without_paste_tags(text: str) -> tuple[str, list[Span]]:
    """Find the parts that are meant to be pasted. Their tags become as many line breaks."""
    tags = [tag for tag in PASTE_TAG.finditer(text) if not tag["code"]]
    starts = [tag.start() for tag in tags] + [len(text)]
    parts = [
        (tag.end(), end) for tag, end in zip(tags, starts[1:], strict=True) if not tag["slash"]
    ]
    return PASTE_TAG.sub(lambda tag: tag["code"] or "\n" * len(tag[0]), text), parts


def with_recovered_citations(blocks: Sequence[Block], results: Sequence[Block]) -> list[Block]:
    """Turn raw markup such as `(cite index="0-2">words</cite>` into blocks with citations.

    `results` are the request's search results, in order. Markup that points at none of them
    becomes a citation that does not resolve.
    """
    recovered: list[Block] = []
    for is_cited, group in groupby(blocks, lambda block: bool(block.get("citations"))):
        if is_cited:
            recovered += [{**block, "text": CITE_TAG.sub("", block["text"])} for block in group]
        else:
            recovered += _split_at_tags("".join(block["text"] for block in group), results)
    return recovered


def _split_at_tags(text: str, results: Sequence[Block]) -> Iterator[Block]:
    is_about_html = "<cite>" in text
    index: str | None = None
    start = 0
    for tag in CITE_TAG.finditer(text):
        if is_about_html and index is None and tag["index"] is None:
            continue
        yield _block(text[start : tag.start()], index, results)
        index, start = tag["index"], tag.end()
    yield _block(text[start:], index, results)


def _block(text: str, index: str | None, results: Sequence[Block]) -> Block:
    if index is None or not text.strip():
        return {"type": "text", "text": text}
    pointers = [_pointer(match, text, results) for match in INDEX.finditer(index)]
    return {"type": "text", "text": text, "citations": pointers or [{}]}


def _pointer(index: re.Match[str], text: str, results: Sequence[Block]) -> Block:
    """Find the blocks that an index names.

    The API does not document whether it counts from 0 or 1, so the words decide. The checks that
    follow treat the quote like any other.
    """
    result, first, last = int(index[1]), int(index[2]), int(index[3] or index[2])
    pointers = [
        {
            "source": results[result - base]["source"],
            "start_block_index": first - base,
            "end_block_index": last - base + 1,
            "cited_text": "".join(block["text"] for block in quoted),
        }
        for base in (0, 1)
        if 0 <= result - base < len(results) and first >= base
        if (quoted := results[result - base]["content"][first - base : last - base + 1])
    ]
    words = _words(text)
    return max(pointers, key=lambda p: len(words & _words(p["cited_text"])), default={})


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower()))
