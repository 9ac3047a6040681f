"""An embedding model of a few words, in which those on one line mean the same."""

import json

import numpy as np

MEANINGS = [
    "holiday vacation leave",
    "car vehicle automobile",
    "salary wages pay",
    "laptop computer notebook",
]
SIZE = 70  # No multiple of 64, so that the signs need padding.


def write_tiny_model(folder, seed=0):
    vocabulary = ["[UNK]", *" ".join(MEANINGS).split()]
    senses = np.random.default_rng(seed).standard_normal((SIZE, len(MEANINGS)))
    senses = np.linalg.qr(senses)[0].T
    rows = [senses[n] for n, line in enumerate(MEANINGS) for _ in line.split()]
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "model.onnx").write_bytes(_lookup_graph(np.array([np.zeros(SIZE), *rows], "<f4")))
    model = {
        "type": "WordPiece",
        "vocab": {word: n for n, word in enumerate(vocabulary)},
        "unk_token": "[UNK]",
        "continuing_subword_prefix": "##",
        "max_input_chars_per_word": 100,
    }
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "normalizer": {"type": "Lowercase"},
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "model": model,
    }
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    return folder


def _lookup_graph(table):
    """One Gather node, in the protocol buffer of onnx.proto."""
    floats, integers = 1, 7

    def value(name, kind):
        return _message((1, name), (2, _message((1, _message((1, kind))))))

    graph = _message(
        (1, _message((1, b"table"), (1, b"input_ids"), (2, b"out"), (4, b"Gather"))),
        (2, b"tiny"),
        (
            5,
            _message(
                *((1, n) for n in table.shape), (2, floats), (8, b"table"), (9, table.tobytes())
            ),
        ),
        (11, value(b"input_ids", integers)),
        (12, value(b"out", floats)),
    )
    return _message((1, 8), (7, graph), (8, _message((2, 13))))


def _message(*fields):
    return b"".join(
        _varint(number << 3) + _varint(value)
        if isinstance(value, int)
        else _varint(number << 3 | 2) + _varint(len(value)) + value
        for number, value in fields
    )


def _varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)
