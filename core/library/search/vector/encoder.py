"""Runs a sentence-embedding model that is saved as ONNX."""

import hashlib
import json
import os
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

WEIGHTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
TOKENIZER = "tokenizer.json"
POOLING = "1_Pooling/config.json"
MAX_TOKENS = 256


class Encoder:
    """Turns texts into vectors, with the model in a folder."""

    def __init__(self, folder: Path) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        self.folder, weights = folder, weights_in(folder)
        if weights is None:
            raise FileNotFoundError(f"{folder} needs a model.onnx and a {TOKENIZER}")
        # In one piece, since after each piece a thread must wait for its turn in the interpreter.
        self.key = hashlib.sha256(weights.read_bytes()).hexdigest()[:16]
        tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
        tokenizer.truncation, tokenizer.padding = Truncation(max_length=MAX_TOKENS), None
        self._tokenizer = tokenizer.compile()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 4
        self._session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
        self._inputs = [given.name for given in self._session.get_inputs()]
        pooling = json.loads((folder / POOLING).read_bytes()) if (folder / POOLING).exists() else {}
        self._pooled = slice(1 if pooling.get("pooling_mode_cls_token") else None)
        self.size = len(self._encode_one("size"))
        # A thread's questions come back as the history of the next one.
        self.encode_question = lru_cache(2000)(self._encode_one)

    def encode(self, texts: Sequence[str]) -> Floats:
        """Returns a unit vector for each text, one a row.

        Texts go singly: padding costs time and shifts quantised sums.
        """
        vectors = np.array([self._encode_one(text) for text in texts], np.float32)
        return vectors.reshape(-1, self.size)

    def count_tokens(self, text: str) -> int:
        return len(self._tokenizer.encode(text, add_special_tokens=False).ids)

    def _encode_one(self, text: str) -> Floats:
        text = text[: MAX_TOKENS * 20].encode(errors="replace").decode()
        ids = np.array([self._tokenizer.encode(text, encode_special_tokens=True).ids], np.int64)
        feed = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        output = self._session.run(None, {name: feed[name] for name in self._inputs})[0][0]
        return unit(np.atleast_2d(output)[self._pooled].mean(axis=0, dtype=np.float32))


def unit(vector: Floats) -> Floats:
    """Scales a vector to length 1."""
    return vector / max(float(np.linalg.norm(vector)), 1e-9)


def weights_in(folder: Path) -> Path | None:
    """Returns the folder's ONNX file, or None if that or the tokenizer is missing."""
    found = (folder / name for name in WEIGHTS if (folder / name).is_file())
    return next(found, None) if (folder / TOKENIZER).is_file() else None
