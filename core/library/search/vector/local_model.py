"""Loads an embedding model that is on this machine. It never uses the network."""

from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from core.library.search.vector.encoder import Encoder, weights_in

_preloaded: dict[str, Future[Encoder | None]] = {}


def preload_model(name: str) -> None:
    """Begins to load a model on a thread, for the next `load_model` to take.

    Loading leaves the interpreter free, so a command can go on starting meanwhile.
    """
    if name:
        thread = ThreadPoolExecutor(1, "model")
        _preloaded[name] = thread.submit(_load, name)
        thread.shutdown(wait=False)


def load_model(name: str) -> Encoder | None:
    """Returns a model's encoder, or None if its files are not here. A damaged model raises."""
    preloaded = _preloaded.pop(name, None)
    return preloaded.result() if preloaded else _load(name)


def _load(name: str) -> Encoder | None:
    folder = _locate(name)
    return Encoder(folder) if folder and weights_in(folder) else None


def is_folder(name: str) -> bool:
    """Tells whether a model is named by its folder, and not by its name on the hub."""
    return name.startswith(("/", "~", ".")) or Path(name).is_dir()


def _locate(name: str) -> Path | None:
    """Returns the folder that is named, or the model's folder in the hub's cache.

    The hub's own look-up would import its whole HTTP client, so this follows the cache's layout.
    """
    if is_folder(name):
        return Path(name).expanduser().resolve()
    from huggingface_hub.constants import HF_HUB_CACHE

    cached = Path(HF_HUB_CACHE, f"models--{name.replace('/', '--')}")
    main = cached / "refs" / "main"
    return cached / "snapshots" / main.read_text() if main.is_file() else None
