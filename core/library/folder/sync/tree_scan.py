"""Scans paths of the library, in whichever folders they lie. It blocks, so run it in a thread."""

from collections.abc import Collection
from dataclasses import dataclass, field

from core.library.folder.disk_scan import DiskScan, FileState, FolderMissing, scan_disk
from core.library.sources import Folder, Sources

NAME_TAKEN = "its name is that of an entry in [[folders]], so rename one of the two"


@dataclass
class TreeScan:
    """The scans of one or more folders, under the library's paths. See `DiskScan`."""

    sources: Sources
    files: dict[str, FileState] = field(default_factory=dict)
    skipped: dict[str, str] = field(default_factory=dict)
    failed: dict[str, str] = field(default_factory=dict)
    _scans: dict[str, DiskScan] = field(default_factory=dict)

    def add(self, folder: Folder, scan: DiskScan) -> None:
        self._scans[folder.name] = scan
        self.files |= {folder.outer(path): state for path, state in scan.files.items()}
        self.skipped |= {folder.outer(path): cause for path, cause in scan.skipped.items()}
        self.failed |= {folder.outer(path): cause for path, cause in scan.failed.items()}
        # With a dot in front, since the plain path is the other folder's.
        self.failed |= {f"./{path}": NAME_TAKEN for path in scan.taken}

    def lacks(self, path: str) -> bool:
        """Tells whether a path that was scanned is surely no file to index."""
        source = self.sources.of(path)
        return self._scans[source.name].lacks(source.inner(path))

    def allows(self, path: str) -> bool:
        """Tells whether a `!` line lets a credential in. In a folder not scanned, none does."""
        source = self.sources.of(path)
        scan = self._scans.get(source.name)
        return scan is not None and scan.rules.allows(source.inner(path))


def scan_tree(sources: Sources, paths: Collection[str]) -> TreeScan:
    """Scans some paths, of which the empty one is all of the main folder and no other.

    Raises `FolderMissing`, with the folder's name.
    """
    tree = TreeScan(sources)
    for folder in sources.folders_of(paths):
        own = [folder.inner(path) for path in paths if sources.of(path) is folder]
        taken = [] if folder.name else [other.name for other in sources.named]
        try:
            tree.add(folder, scan_disk(folder.root, own, folder.ignore, taken))
        except FolderMissing as cause:
            cause.name = folder.name
            raise
    return tree
