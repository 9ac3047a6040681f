"""Runs rclone. These are all the commands that are ever given, and none writes to a remote."""

import asyncio
import datetime
import json
import os
import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from core.library.drives.remotes import Remote, parse_remote, without_secrets
from core.library.sources.options import DriveOptions

QUICK_SECONDS = 30
ALWAYS = ("--ask-password=false", "--use-json-log", "--log-level=ERROR")
READING = (
    "--drive-export-formats=docx,xlsx,pptx,pdf",
    "--drive-skip-dangling-shortcuts",
    "--use-server-modtime",  # Or S3 would be asked about each file on its own.
    "--no-unicode-normalization",
    "--retries=1",
    "--contimeout=20s",
    "--timeout=1m",
)
NOT_LISTED = "error listing: "
NEWER = {"RCLONE_NO_UPDATE_DIR_MODTIME": "true"}
"""Flags that older versions would refuse. As variables, they pass over them."""
LOCAL = ':local,encoding="Slash,Ctl,Del,Dot":'
"""This machine's disk, on which each file gets the very name that the listing gives it."""


class RcloneError(Exception):
    """rclone could not do what it was asked. The message holds no token and no password."""


class RcloneTimeout(RcloneError):
    """rclone was stopped at the time limit."""


class Listed(BaseModel):
    """A file or folder in a drive's listing."""

    path: str = Field(alias="Path")
    size: int = Field(alias="Size", default=-1)
    """-1 for a Google document, which has no size until it is exported."""
    modified: datetime.datetime = Field(alias="ModTime")
    is_folder: bool = Field(alias="IsDir", default=False)
    id: str = Field(alias="ID", default="")


LISTING = TypeAdapter(list[Listed], config={"defer_build": True})


class LogEntry(BaseModel):
    """A line of rclone's log."""

    msg: str = ""
    object: str = ""
    """The file or folder that it is about."""


class Rclone:
    """The rclone program. Each method raises `RcloneError`."""

    def __init__(self, options: DriveOptions) -> None:
        self._program, self._seconds = options.rclone, options.timeout_minutes * 60

    async def version(self) -> str:
        return (await self._run(["version"])).decode(errors="replace").partition("\n")[0]

    async def remotes(self) -> list[str]:
        """Returns the configured remotes, each with its colon."""
        return (await self._run(["listremotes"])).decode(errors="replace").splitlines()

    async def describe(self, remote: str) -> Remote:
        """Looks up which kind of drive a path leads to, and how that is set up."""
        try:
            configured = json.loads(await self._run(["config", "dump"]))
        except ValueError:
            raise RcloneError("rclone's configuration cannot be read") from None
        return parse_remote(remote, configured, os.environ)

    async def list_top(self, remote: str) -> list[Listed]:
        """Lists what stands at the top of a remote, which is quick."""
        return await self._list(remote, [], QUICK_SECONDS)

    async def list_all(self, remote: str, without: Sequence[str]) -> list[Listed]:
        """Lists all of a remote but what some of rclone's patterns name, or else fails."""
        flags = ["--recursive", "--ignore-case", *(f"--exclude={one}" for one in without)]
        return await self._list(remote, flags, self._seconds)

    async def download(self, remote: str, paths: Collection[str], into: Path) -> None:
        """Copies some files of a remote into a folder. One that fails stops no other."""
        names = "".join(f"{path}\n" for path in paths).encode()
        command = ["copy", *READING, "--files-from-raw=-"]
        await self._run(command, [remote, f"{LOCAL}{into.absolute()}"], self._seconds, names)

    async def _list(self, remote: str, flags: list[str], seconds: float) -> list[Listed]:
        output = await self._run(["lsjson", *READING, "--no-mimetype", *flags], [remote], seconds)
        try:
            return await asyncio.to_thread(LISTING.validate_json, output)
        except ValidationError:
            raise RcloneError("rclone's listing is damaged") from None

    async def _run(
        self,
        command: list[str],
        places: Sequence[str] = (),
        seconds: float = QUICK_SECONDS,
        given: bytes = b"",
    ) -> bytes:
        pipe = asyncio.subprocess.PIPE
        arguments = [*command, *ALWAYS, "--", *places]
        try:
            # Not a pipe, since uvloop raises if rclone has ended before that is written to.
            with TemporaryFile() as stdin:
                stdin.write(given)
                stdin.seek(0)
                process = await asyncio.create_subprocess_exec(
                    self._program,
                    *arguments,
                    stdin=stdin,
                    stdout=pipe,
                    stderr=pipe,
                    env=os.environ | NEWER,
                )
        except OSError as error:
            raise RcloneError(
                f"{self._program} cannot be started ({error.strerror}). "
                "Install rclone, or set drives.rclone to its path"
            ) from None
        try:
            output, log = await asyncio.wait_for(process.communicate(), seconds)
        except TimeoutError:
            raise RcloneTimeout(f"rclone did not finish in {seconds:g} seconds") from None
        finally:
            with suppress(ProcessLookupError):
                process.kill()
            await process.wait()
        if process.returncode:
            cause = _cause(log.decode(errors="replace").strip(), places[0] if places else "")
            raise RcloneError(cause or f"rclone ended with the code {process.returncode}")
        return output


def _cause(log: str, remote: str) -> str:
    """Says why rclone failed. It names a folder that could not be listed, so that one can act."""
    for entry in map(_entry, log.splitlines()):
        if entry.object and entry.msg.startswith(NOT_LISTED):
            why = without_secrets(entry.msg.removeprefix(NOT_LISTED), remote)
            return f'its folder "{entry.object}" cannot be listed ({why})'
    # Older versions end on a line that is not JSON.
    plain = re.split(r"(?m)^\d{4}/\d\d/\d\d \d\d:\d\d:\d\d ", log)[-1]
    return without_secrets(_entry(log.rpartition("\n")[2]).msg or plain, remote)


def _entry(line: str) -> LogEntry:
    try:
        return LogEntry.model_validate_json(line)
    except ValidationError:
        return LogEntry()
