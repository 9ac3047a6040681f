"""A drive's mirror in the home: its files, and the records that are kept beside them.

`core.library.drives` writes a mirror. Everything else reads it as it reads any folder.
"""

import time
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from typing import ClassVar

from pydantic import BaseModel, Field, ValidationError

from core.library.sources import Folder, sharepoint
from core.library.sources.links import ids_in, link_below, link_by_id, path_below

OVERDUE_SECONDS = 24 * 3600


class MirroredFile(BaseModel):
    """A file of the drive that the mirror holds."""

    version: str
    """What the listing said of it. While that stays the same, it is not downloaded again."""
    id: str = ""
    is_settled: bool = True
    """Whether another edit would show in the listing, whose times may be whole seconds."""


class Manifest(BaseModel):
    """What a mirror holds and lacks. A mirror without one has never been filled."""

    backend: str = ""
    """The kind of drive, if its links go by id."""
    base_url: str = ""
    files: dict[str, MirroredFile] = Field(default={})
    left_out: dict[str, str] = Field(default={})
    """Path and cause, of what the drive has and the mirror lacks, unless it is ignored."""
    held_back: dict[str, str] = Field(default={})

    @cached_property
    def paths_by_id(self) -> dict[str, list[str]]:
        """A shortcut has the id of its target, so an id may stand at several paths."""
        paths: dict[str, list[str]] = {}
        for path, file in self.files.items():
            paths.setdefault(file.id, []).append(path)
        return paths


class LastSync(BaseModel):
    """How a mirror's syncs have fared."""

    at: float | None = None
    """When the last good one began."""
    problem: str | None = None
    """Why the last one failed. It may name a file, so it is for the operator alone."""


@dataclass(frozen=True, kw_only=True)
class Mirror(Folder):
    """A folder in the home that follows a drive."""

    kind: ClassVar[str] = "drive"
    remote: str = field(repr=False)
    """It may hold a password, so it is never shown as it stands."""
    sync_minutes: float = 5

    @property
    def manifest_file(self) -> Path:
        return self.root.with_name("manifest.json")

    @property
    def last_sync_file(self) -> Path:
        return self.root.with_name("last-sync.json")

    def manifest(self) -> Manifest | None:
        """Returns the manifest, which is parsed again only when it has changed."""
        try:
            status = self.manifest_file.stat()
            return _read_manifest(self.manifest_file, status.st_ino, status.st_mtime_ns)
        except (OSError, ValidationError):
            return None

    def last_sync(self) -> LastSync:
        try:
            return LastSync.model_validate_json(self.last_sync_file.read_bytes())
        except (OSError, ValidationError):
            return LastSync()

    def is_behind(self) -> bool:
        """Tells whether its last sync failed, or none has been made for long."""
        last = self.last_sync()
        due = (last.at or 0) + self.sync_minutes * 60
        return bool(last.problem) or time.time() > due + OVERDUE_SECONDS

    def link(self, inner: str) -> str:
        manifest = self.manifest() or Manifest()
        id = manifest.files[inner].id if inner in manifest.files else ""
        own = super().link(inner)
        if manifest.backend == sharepoint.BACKEND:
            return sharepoint.with_guid(own, id)
        return own or link_by_id(manifest.backend, id) or link_below(manifest.base_url, inner)

    def named_by(self, url: str) -> list[str]:
        manifest = self.manifest() or Manifest()
        ids = ids_in(manifest.backend, url)
        by_id = [path for id in ids for path in manifest.paths_by_id.get(id, ())]
        by_path = path_below(manifest.base_url, url)
        return [*by_id, *super().named_by(url), *filter(None, [by_path])]


@lru_cache(maxsize=32)
def _read_manifest(file: Path, *_version: int) -> Manifest:
    return Manifest.model_validate_json(file.read_bytes())
