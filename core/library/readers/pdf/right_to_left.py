"""Puts the glyphs of a line with Arabic or Hebrew into the order in which they are read."""

import unicodedata
from itertools import groupby, pairwise
from typing import Any

Glyph = dict[str, Any]

ALEFS = frozenset("اأإآ")
LAM = "ل"
DIRECTIONS = {"R": "right", "AL": "right", "L": "left", "EN": "digit", "AN": "digit"}
WITHIN_NUMBERS = frozenset(".,:/-+٫٬")
BESIDE_NUMBERS = frozenset("%$€£")


def in_reading_order(glyphs: list[Glyph], leftwards: bool) -> list[Glyph]:
    """Orders a level line's glyphs by where they stand, whatever order they were drawn in.

    `leftwards` is the direction of the line as a whole. Numbers, and words of the other direction,
    run against it.
    """
    _mend_ligatures(glyphs)
    clusters = sorted(_clusters(glyphs), key=_middle)
    pairs = zip(_ways(clusters, leftwards), clusters, strict=True)
    runs = [(way, [pair[1] for pair in run]) for way, run in groupby(pairs, lambda pair: pair[0])]
    stretches = [list(both) for _, both in groupby(runs, lambda run: run[0] == "left")]
    ordered = []
    for stretch in reversed(stretches) if leftwards else stretches:
        for way, run in reversed(stretch):
            ordered += reversed(run) if way == "right" else run
    return [glyph for cluster in ordered for glyph in cluster]


def _clusters(glyphs: list[Glyph]) -> list[list[Glyph]]:
    """Keeps vowel signs, and the letters of a ligature, with the glyph that they belong to."""
    clusters: list[list[Glyph]] = []
    for glyph in glyphs:
        if clusters and (_width(glyph) < 0.01 or unicodedata.combining(glyph["c"])):
            clusters[-1].append(glyph)
        elif clusters and _width(clusters[-1][0]) < 0.01:
            clusters[-1].append(glyph)
            clusters[-1][0]["bbox"] = glyph["bbox"]
        else:
            clusters.append([glyph])
    return clusters


def _ways(clusters: list[list[Glyph]], leftwards: bool) -> list[str]:
    """Tells for each cluster, from the left, whether it is `left`, `right` or a `digit`."""
    letters = [cluster[0]["c"] for cluster in clusters]
    base = "right" if leftwards else "left"
    ways = [base, *(DIRECTIONS.get(unicodedata.bidirectional(c), "") for c in letters), base]
    for at, letter in enumerate(letters, 1):
        digits = (ways[at - 1], ways[at + 1]).count("digit")
        if (letter in WITHIN_NUMBERS and digits == 2) or (letter in BESIDE_NUMBERS and digits):
            ways[at] = "digit"
    # A number after a Latin word belongs to it, as in "ISO 9001".
    strong = base
    for at, way in enumerate(ways):
        if way == "digit" and strong == "left":
            ways[at] = "left"
        elif way in ("left", "right"):
            strong = way
    known = [at for at, way in enumerate(ways) if way]
    for before, after in pairwise(known):
        lefts = (ways[before], ways[after]).count("left")
        ways[before + 1 : after] = [("right", base, "left")[lefts]] * (after - before - 1)
    return ways[1:-1]


def _width(glyph: Glyph) -> float:
    return float(glyph["bbox"][2] - glyph["bbox"][0])


def _middle(cluster: list[Glyph]) -> float:
    return float(cluster[0]["bbox"][0] + cluster[0]["bbox"][2])


def _mend_ligatures(glyphs: list[Glyph]) -> None:
    """Puts the letters of Arabic ligatures back in order.

    MuPDF reverses the letters of lam-alef. The alef that it splits off has no width.
    """
    for at in range(len(glyphs) - 1):
        alef, lam = glyphs[at : at + 2]
        if alef["c"] in ALEFS and lam["c"] == LAM and _width(alef) < 0.01:
            alef["c"], lam["c"] = lam["c"], alef["c"]
            alef["bbox"], lam["bbox"] = lam["bbox"], alef["bbox"]
