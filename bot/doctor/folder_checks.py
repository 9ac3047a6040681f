"""Checks of the folder, the settings' meaning, the embedding model and OCR."""

import asyncio
from pathlib import Path
from tempfile import TemporaryDirectory

from bot.config.environment import DOTENV, Environment
from bot.config.settings import Settings
from bot.doctor.findings import Note
from bot.doctor.home_checks import remote_kind
from bot.platforms import NO_TOKENS
from core.access import is_under
from core.chat.platform import Finding
from core.library.folder.mount_check import why_missing
from core.library.folder.restrictions import UnknownRestriction
from core.library.folder.sync.disk_scan import scan_disk
from core.library.library import Library
from core.library.ocr.server import OcrUnavailable, ask_server, render
from core.library.ocr.words import load
from core.library.reading import Unreadable

SAMPLE = "4711"
OCR_SECONDS = 180


def check_choices(environment: Environment, settings: Settings) -> list[Finding]:
    tokens = {"slack": environment.slack_bot_token, "discord": environment.discord_token}
    joined = tuple(name for name, token in tokens.items() if token)
    found: list[Finding] = []
    if environment.secrets and DOTENV.is_file() and DOTENV.stat().st_mode & 0o044:
        found.append(Note("Secrets", "others can read .env", f"Run: chmod 600 {DOTENV.resolve()}"))
    if environment.anthropic_api_key:
        found.append(Finding("Models", f"{settings.query_model} and {settings.index_model}"))
    else:
        fix = "Set ANTHROPIC_API_KEY in .env."
        found.append(Note("Models", "no API key, so replies are passages only", fix))
    if not joined:
        return [*found, Note("Platforms", "no tokens", f"To join one, {NO_TOKENS}.")]
    found.append(Finding("Platforms", f"tokens for {' and '.join(map(str.title, joined))}"))
    if "discord" in joined and not any(s.place.startswith("discord") for s in settings.served):
        fix = 'Add [[served]] with place = "discord:SERVER_ID" to threadlore.toml.'
        found.append(Finding("Discord servers", "none is served, so nobody is answered", fix))
    losses = {
        "approvers": "cards are decided only at the command line",
        "report_channels": "reports and warnings are not posted",
    }
    for key, loss in losses.items():
        if not any(named.startswith(joined) for named in getattr(settings, key)):
            detail = f"none on a platform with tokens, so {loss}"
            subject = key.replace("_", " ").capitalize()
            found.append(Note(subject, detail, f"Set {key} in threadlore.toml."))
    return found


async def check_folder(library: Library, settings: Settings) -> list[Finding]:
    folder = library.folder
    if cause := await why_missing(library.db, folder):
        fix = "Mount it, let this user read it, or pass --folder with its present place."
        return [Finding("Folder", f"{folder} cannot be read: {cause}", fix)]
    seen = await asyncio.to_thread(scan_disk, folder)
    found = [Finding("Folder", f"{folder}, files: {len(seen.files):,}")]
    if not seen.files:
        found = [Note("Folder", f"{folder} holds no file to index", "Check that it is mounted.")]
    for path, cause in list(seen.failed.items())[:5]:
        fix = "Let this user read it, or list it in .threadloreignore."
        found.append(Note("Folder", f"{path}: {cause}", fix))
    if (kind := remote_kind(folder)) and not settings.folder.polling:
        detail = f"a {kind} mount does not report changes that are made elsewhere"
        found.append(Finding("Watching", detail, "Set folder.polling = true in threadlore.toml."))
    for served in settings.served:
        for top in served.paths or ():
            if not any(is_under(path, top) for path in seen.files):
                detail = f'the path "{top}" of {served.place} holds no file'
                found.append(Note("Served", detail, "Write it relative to the folder."))
    try:
        await library.restrictions.check()
    except UnknownRestriction as error:
        detail, _, fix = str(error).rpartition(". ")
        found.append(Finding("Restricted", detail, fix))
    return found


async def check_search(library: Library) -> list[Finding]:
    status = await library.search.status()
    if not status.problem:
        return [Finding("Embedding model", status.model)]
    if not status.model:
        return [Finding("Embedding model", "none is wanted, so search is by words")]
    fix = (
        "Search is by words until it loads. It is fetched from huggingface.co, or set "
        "search.embedding_model to a folder that holds it."
    )
    is_pending = "not been downloaded yet" in status.problem
    return [(Note if is_pending else Finding)("Embedding model", status.problem, fix)]


async def check_ocr(library: Library, live: bool) -> list[Finding]:
    """Reads a picture that is made for the purpose."""
    options, run = library.options.ocr, library.workers.run
    if not options.enabled:
        return [Finding("OCR", "turned off")]
    if options.server_url and not live:
        return [Note("OCR", "a server is named", "`threadlore doctor --live` tries it.")]
    engine, fix = "the built-in engine", "Install Threadlore again in an environment of its own."
    try:
        with TemporaryDirectory() as scratch:
            file = _sample(Path(scratch))
            if options.server_url:
                engine, fix = "the server", "Check OCR_SERVER_URL, or leave it empty."
                words = await ask_server(options.server_url, *await run(render, file, 1))
            else:
                words = await run(_recognise, file, seconds=OCR_SECONDS)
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
