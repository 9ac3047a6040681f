"""Holds the embedding model, and fetches it from the hub if this machine lacks it."""

import asyncio
import os
import time

import structlog

from core.library.reading import Unreadable
from core.library.search.vector.encoder import POOLING, TOKENIZER, WEIGHTS, Encoder
from core.library.search.vector.local_model import is_folder, load_model
from core.library.workers import Workers
from core.store.database import Database
from core.store.state import get_state, set_state

log = structlog.get_logger()

FAILURE = "search.download_failure"
ANSWER_SECONDS = 10
DOWNLOAD_SECONDS = 1800
RETRY_SECONDS = 600


class EmbeddingModel:
    """The embedding model that the settings name, which is loaded when it is first needed."""

    def __init__(self, name: str, db: Database, workers: Workers) -> None:
        self.name, self._db, self._workers = name, db, workers
        self._encoder: Encoder | None = None
        self._broken = ""
        self._loading = asyncio.Lock()
        self._next_download = 0.0

    async def load(self) -> Encoder | None:
        """Returns the encoder if the model is on this machine. It never uses the network."""
        if self.name and not self._encoder and not self._broken:
            async with self._loading:
                if not self._encoder:
                    await asyncio.to_thread(self._load_encoder)
        return self._encoder

    async def fetch(self) -> Encoder | None:
        """Returns the encoder, downloading the model first if need be, or None on failure."""
        wanted = self.name and not await self.load() and not self._broken
        if wanted and not is_folder(self.name) and time.monotonic() >= self._next_download:
            try:
                await self._workers.run(
                    download, self.name, seconds=DOWNLOAD_SECONDS, background=True
                )
            except Unreadable as error:
                log.warning("no embedding model, so search is by word", cause=str(error))
                await set_state(self._db, FAILURE, {self.name: str(error)})
            self._next_download = time.monotonic() + RETRY_SECONDS
        return await self.load()

    async def problem(self) -> str | None:
        """Says why there is no model to use, or returns None."""
        if not self.name:
            return "no embedding model is set (embedding_model)"
        if await self.load():
            return None
        if self._broken:
            return f"{self.name} could not be loaded: {self._broken}"
        if is_folder(self.name):
            return f"{self.name} is not a folder with a model.onnx and a {TOKENIZER}"
        if cause := (await get_state(self._db, FAILURE, {})).get(self.name):
            return f"{self.name} could not be downloaded: {cause}"
        return f"{self.name} has not been downloaded yet; `threadlore index` does that"

    async def awaits_download(self) -> bool:
        """Whether the model is missing only because no download has been tried yet."""
        if not self.name or await self.load() or self._broken or is_folder(self.name):
            return False
        return self.name not in await get_state(self._db, FAILURE, {})

    def _load_encoder(self) -> None:
        try:
            self._encoder = load_model(self.name)
        except Exception as error:  # onnxruntime and tokenizers raise bare ones.
            self._broken = _cause(error)
            log.warning("the embedding model could not be loaded", cause=self._broken)


def download(name: str) -> None:
    """Downloads a model from the hub. It runs in a worker, which can be stopped in the middle."""
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = os.environ["HF_HUB_DISABLE_PROGRESS_BARS"] = "1"
    from huggingface_hub import hf_hub_download, model_info

    try:
        files = [file.rfilename for file in model_info(name, timeout=ANSWER_SECONDS).siblings or []]
        weights = next((file for file in WEIGHTS if file in files), None)
        if weights is None:
            raise ValueError("it has no ONNX weights")
        optional = [POOLING] if POOLING in files else []
        # The tokenizer comes last, since it shows that the model is complete.
        for file in [*optional, weights, TOKENIZER]:
            hf_hub_download(name, file)
    except Exception as error:
        raise Unreadable(_cause(error)) from None


def _cause(error: Exception) -> str:
    return str(error).strip().partition("\n")[0][:200] or type(error).__name__
