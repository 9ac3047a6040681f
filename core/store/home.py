"""Where one folder's state lives."""

from dataclasses import dataclass
from pathlib import Path
from tempfile import NamedTemporaryFile


@dataclass(frozen=True, slots=True)
class Home:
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
    def index(self) -> Path:
        return self.root / "index"


def write_atomically(path: Path, data: bytes) -> None:
    """Readers see the old file or the new one, never a part."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with NamedTemporaryFile(dir=path.parent, prefix=".writing-", delete=False) as file:
        draft = Path(file.name)
    try:
        draft.write_bytes(data)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
