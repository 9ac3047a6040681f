"""The settings under `[[folders]]` and `[drives]`."""

import os
import re
from pathlib import Path
from typing import Self

from pydantic import Field, PositiveFloat, field_validator, model_validator

from core.options import Options

REMOTE = re.compile(r"/|:?[\w.+@][\w.+@ -]*(?:,.*)?:", re.DOTALL)
"""How an rclone path starts: with a remote's name or a backend's, or at this machine's root."""


class FolderEntry(Options):
    """A further folder, on this machine or on a drive. Its documents are `name/…`."""

    name: str
    """The first part of its documents' paths."""
    path: str | None = None
    """Where it lies on this machine. Give either this or `remote`."""
    remote: str | None = Field(default=None, repr=False)
    """An rclone path, such as "gdrive:Handbook", which is mirrored in the home."""
    base_url: str = ""
    """Its web address. With it, sources become links. Most drives need none."""
    ignore: list[str] = Field(default=[])
    """Further lines for its `.threadloreignore`."""
    polling: bool | None = None
    """Takes the place of `folder.polling` for a `path`."""
    sync_minutes: PositiveFloat = 5
    """The pause between two syncs of a `remote`."""

    @field_validator("name")
    @classmethod
    def _plain_name(cls, name: str) -> str:
        if not (re.fullmatch(r"[^./\\:][^/\\:]{0,99}", name) and name.isprintable()):
            raise ValueError(
                f'"{name}" cannot name a folder. Write it like "handbook": at most 100 '
                "characters, with no slash, no colon and no dot in front"
            )
        if name != name.strip():
            raise ValueError(f'"{name}" starts or ends with a space. Take that out')
        return name

    @field_validator("path")
    @classmethod
    def _full_path(cls, path: str | None) -> str | None:
        if path is None:
            return None
        expanded = os.path.expanduser(path)  # noqa: PTH111
        if "\0" in path or not Path(expanded).is_absolute():
            raise ValueError(f'"{path}" is not a full path. Write it like "/srv/wiki"')
        return os.path.normpath(expanded)

    @field_validator("remote")
    @classmethod
    def _rclone_path(cls, remote: str | None) -> str | None:
        # The value is not repeated, since it may hold a password.
        if remote is not None and not (REMOTE.match(remote) and remote.isprintable()):
            raise ValueError('this is not an rclone path. Write it like "gdrive:Handbook"')
        return remote

    @field_validator("base_url")
    @classmethod
    def _web_address(cls, url: str) -> str:
        # Everyone is shown it in each link, so it must not hold a password.
        if url and not re.fullmatch(r"https?://[^\s/@]+(/\S*)?", url):
            raise ValueError(
                'write it like "https://wiki.example/Team%20Docs", with no space and no password'
            )
        return url

    @model_validator(mode="after")
    def _one_place(self) -> Self:
        if (self.path is None) == (self.remote is None):
            raise ValueError(f'give "{self.name}" either a path or a remote')
        return self


class DriveOptions(Options):
    rclone: str = Field(default="rclone", min_length=1)
    """The program that mirrors each `remote` in `[[folders]]`."""
    timeout_minutes: PositiveFloat = 60
    """How long a drive's listing, or its downloads, may take. Downloads go on at the next sync."""
