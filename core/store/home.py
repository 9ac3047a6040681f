"""The paths inside a home, and a safe way to write files there."""

from dataclasses import dataclass
from pathlib import Path
from tempfile import NamedTemporaryFile


@dataclass(frozen=True, slots=True)
class Home:
    """The folder in which the bot keeps its settings and state."""

    root: Path

    @property
    def settings(self) -> Path:
        return self.root / "threadlore.toml"

    @property
    def guidelines(self) -> Path:
        return self.root / "guidelines.md"

    @property
    def database(self) -> Path:
        return self.root / "threadlore.db"

    @property
    def wiki(self) -> Path:
        return self.root / "wiki"

    @property
    def outputs(self) -> Path:
        return self.wiki / "outputs"

    @property
    def files(self) -> Path:
        return self.root / "files"

    @property
    def index(self) -> Path:
        return self.root / "index"

    @property
    def mirrors(self) -> Path:
        return self.root / "mirrors"


def write_atomically(path: Path, data: bytes) -> None:
    """Write a file so that readers see the old one or the new one, never a part."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with NamedTemporaryFile(dir=path.parent, prefix=".writing-", delete=False) as file:
        temporary = Path(file.name)
    try:
        temporary.write_bytes(data)
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)
