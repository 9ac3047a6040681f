"""Checks of the models that run on this machine: the embedding model and OCR."""

from pathlib import Path
from tempfile import TemporaryDirectory

from bot.doctor.findings import Advisory
from core.chat.platform import Finding
from core.library.ocr.options import OcrOptions
from core.library.ocr.server import OcrUnavailable, ask_server, render
from core.library.ocr.words import load
from core.library.reading import Unreadable
from core.library.search.engine import SearchEngine
from core.library.workers import Workers

SAMPLE = "4711"
OCR_SECONDS = 180


async def check_search(search: SearchEngine) -> list[Finding]:
    """Check that the embedding model loads, if one is set."""
    status = await search.status()
    if not status.problem:
        return [Finding("Embedding model", status.model)]
    if not status.model:
        return [Finding("Embedding model", "none is wanted, so search is by words")]
    fix = (
        "Search is by words until it loads. It is fetched from huggingface.co, or set "
        "search.embedding_model to a folder that holds it."
    )
    if status.awaits_download:
        return [Advisory("Embedding model", status.problem, fix)]
    return [Finding("Embedding model", status.problem, fix)]


async def check_ocr(options: OcrOptions, workers: Workers, live: bool) -> list[Finding]:
    """Have OCR read a test picture. An OCR server is tried only if `live`."""
    if not options.enabled:
        return [Finding("OCR", "turned off")]
    if options.server_url and not live:
        return [Advisory("OCR", "a server is named", "`threadlore doctor --live` tries it.")]
    engine, fix = "the built-in engine", "Install Threadlore again in an environment of its own."
    try:
        with TemporaryDirectory() as scratch:
            file = _sample(Path(scratch))
            if options.server_url:
                engine, fix = "the server", "Check OCR_SERVER_URL, or leave it empty."
                words = await ask_server(options.server_url, *await workers.run(render, file, 1))
            else:
                words = await workers.run(_recognise, file, seconds=OCR_SECONDS)
    except (Unreadable, OcrUnavailable, ImportError) as error:
        return [Finding("OCR", f"{engine} failed: {error}", fix)]
    if not any(SAMPLE in word.text for phrase in load(words) for word in phrase):
        return [Finding("OCR", f"{engine} misread a test picture", fix)]
    return [Finding("OCR", f"{engine} read a test picture")]


def _sample(directory: Path) -> Path:
    from PIL import Image, ImageDraw

    image, file = Image.new("RGB", (480, 120), "white"), directory / "sample.png"
    ImageDraw.Draw(image).text((30, 30), f"Door code {SAMPLE}", "black", font_size=48)
    image.save(file)
    return file


def _recognise(file: Path) -> str:
    from core.library.ocr.engine import recognise

    return recognise(file, 1)
