"""Recognises words with RapidOCR, whose models come in its wheel."""

import functools
import os
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from core.library.ocr.pictures import fitted, picture
from core.library.ocr.words import Phrase, Word, dump

DETECTION_PIXELS = 2_000_000
CONFIDENCE = 0.6
SURE = 0.95
"""Text that reads this well is not tried upside down."""
MODELS = {
    "Det.model_path": "PP-OCRv6_det_small.onnx",
    "Rec.model_path": "PP-OCRv6_rec_small.onnx",
}


def recognise(file: Path, page: int) -> str:
    """Reads the words on one page, and returns them as the JSON of `words.dump`."""
    image = picture(file, page)
    boxes = _upright(image, _detect(image))
    # What cannot be read is kept without its letters, to show how much of the page that is.
    return dump(
        [
            [
                replace(w, text=w.text if score >= CONFIDENCE else "", confidence=score)
                for w in phrase
            ]
            for phrase, score in _read(image, boxes)
            if phrase
        ]
    )


@functools.cache
def _engine() -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import rapidocr

    models = Path(rapidocr.__file__).parent / "models"
    return rapidocr.RapidOCR(
        params={
            # Given paths, it never tries to download a model.
            **{setting: str(models / name) for setting, name in MODELS.items()},
            "Global.log_level": "critical",
            "Global.use_preprocess_img": False,
            "Global.use_vertical_padding": False,
            "Global.return_word_box": True,
            "Det.limit_side_len": 32,
            # A batch pads every line to the length of its longest.
            "Rec.rec_batch_num": 1,
            "EngineConfig.onnxruntime.intra_op_num_threads": 1,
        }
    )


def _detect(image: Image.Image) -> list[list[complex]]:
    """The corners of each phrase, clockwise from the picture's top left."""
    small = image.resize(fitted(image, DETECTION_PIXELS, most=2))
    if min(small.size) < 16:
        return []
    found = _engine()(small, use_cls=False, use_rec=False)
    boxes = getattr(found, "boxes", None)
    if boxes is None:
        return []
    return [[complex(*point) / small.width for point in box] for box in boxes]


def _upright(image: Image.Image, corners: list[list[complex]]) -> list[Word]:
    """Turns the boxes the way that their text reads.

    The shape of the boxes shows a sideways page, and a trial reading an upside-down one.
    """
    wide = sum(abs(b - a) for a, b, _, _ in corners)
    tall = sum(abs(d - a) for a, _, _, d in corners)
    boxes = [Word.within(box[1:] + box[:1] if tall > wide else box) for box in corners]
    flipped = [Word("", box.end, box.start, box.height) for box in boxes]
    score = _trial(image, boxes)
    return flipped if score < SURE and _trial(image, flipped) > score else boxes


def _trial(image: Image.Image, boxes: list[Word]) -> float:
    longest = sorted(boxes, key=lambda box: -abs(box.end - box.start))[:4]
    return sum(score for _, score in _read(image, longest)) / (len(longest) or 1)


def _read(image: Image.Image, boxes: list[Word]) -> Iterator[tuple[Phrase, float]]:
    for box in boxes:
        read = _engine().recognize_txt([_cut_out(image, box)])
        yield _words(box, read.txts[0], read.word_results[0]), float(read.scores[0])


def _cut_out(image: Image.Image, box: Word) -> Any:
    a, b, c, d = (corner * image.width for corner in box.corners())
    size = max(1, round(abs(b - a))), max(1, round(abs(d - a)))
    quad = [axis for point in (a, d, c, b) for axis in (point.real, point.imag)]
    strip = image.transform(
        size, Image.Transform.QUAD, quad, Image.Resampling.BICUBIC, fillcolor="white"
    )
    return np.asarray(strip)[:, :, ::-1]


def _words(box: Word, text: str, steps: Any) -> Phrase:
    """Gives each word of a phrase its own box.

    The model says at which of its steps along the box it saw each letter.
    """
    places = [(step + 0.5) / steps.line_txt_len for word in steps.word_cols for step in word]
    margin = 0.55 * (places[-1] - places[0]) / (len(text) - 1) if len(places) > 1 else 0.3
    words, seen = [], 0
    for word in re.findall(r"\S+", text):
        first, last = places[seen], places[seen + len(word) - 1]
        words.append(box.part(word, max(0, first - margin), min(1, last + margin)))
        seen += len(word)
    return words
