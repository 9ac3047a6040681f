"""The changes that can be made to the access settings. None opens more than it is asked to."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from pydantic import ValidationError

from bot.access.labels import cautions, label, name_of
from bot.config.settings_file import SettingsFile, Table, add_id, remove_id, set_id, set_list
from bot.errors import UserError
from bot.setup import Setup
from core.access import is_same_path
from core.chat.names import Kind, Named
from core.chat.platform_ids import ALWAYS_SERVED, platform_of
from core.dispatch.access_settings import Restricted

ADMITTING = ("guests", "shared", "send_files", "index_history")
"""The terms of a served place that let more people in, or more text out."""


def folder_path(text: str, setup: Setup) -> str:
    """Return a path as the settings have it: `hr/pay`, or `name/…` in a further folder."""
    roots = {entry.name: Path(entry.path) for entry in setup.settings.folders if entry.path}
    given = Path(text)
    for name, root in {"": setup.folder, **roots}.items():
        if given.is_absolute() and given.resolve().is_relative_to(root.resolve()):
            text = str(name / given.resolve().relative_to(root.resolve()))
    try:
        return Restricted(path=text.encode(errors="replace").decode()).path
    except ValidationError as error:
        raise UserError(error.errors()[0]["msg"].removeprefix("Value error, ") + ".") from None


def not_restricted(path: str) -> UserError:
    return UserError(f"No entry restricts {path}. `threadlore config show` lists them.")


class AccessEdits:
    """Edits a settings file. `still_narrowed` is as the access gate has it."""

    def __init__(self, file: SettingsFile, still_narrowed: Mapping[str, Sequence[str]]) -> None:
        self.file = file
        self._still_narrowed = still_narrowed

    def add(self, key: str, named: Named) -> None:
        """Add to `approvers` or `report_channels`."""
        add_id(self.file.top(key), key, named.id, name_of(named))

    def remove(self, key: str, identifier: str) -> None:
        remove_id(self.file.top(key), key, identifier)

    def restrict(self, path: str, viewers: Iterable[Named] = ()) -> None:
        """Restrict a path if it is not yet, and let these channels and people see it too."""
        if not self._restricting(path):
            self.file.add_entry("restricted")["path"] = path
        for viewer in viewers:
            key = "channels" if viewer.kind == Kind.CHANNEL else "people"
            add_id(self._restricting(path)[0], key, viewer.id, name_of(viewer))

    def shut_out(self, path: str, viewer: Named) -> None:
        for entry in self._restricting(path):
            for key in ("channels", "people"):
                remove_id(entry, key, viewer.id)

    def unrestrict(self, path: str) -> None:
        """Remove a path's entries. The home's record keeps it hidden until it is released."""
        if not self._restricting(path):
            raise not_restricted(path)
        while entries := self._restricting(path):
            self.file.remove_entry("restricted", entries[0])

    def serve(self, place: Named, paths: Sequence[str] | None = None) -> Table:
        """Return a place's entry, which is added if need be.

        `paths` becomes all that it sees, and an empty list takes that limit away.
        """
        entry = self._entry(place.id)
        if entry is None:
            if paths is None and place.id in self._still_narrowed:
                raise UserError(
                    f"Since its entry went, {label(place)} has seen only "
                    f"{', '.join(self._still_narrowed[place.id])}. Say what it is to see, with "
                    f"`threadlore config serve {place.id}` and --path or --all-paths."
                )
            entry = self.file.add_entry("served")
            set_id(entry, "place", place.id, name_of(place))
        if paths:
            set_list(entry, "paths", paths)
        elif paths is not None:
            entry.pop("paths", None)
        return entry

    def unserve(self, place: Named) -> None:
        """Remove a place's entry. The home's record keeps it to the paths that it had."""
        entry = self._entry(place.id)
        assert entry is not None
        others = [
            other
            for other in self.file.entries("served")
            if place.workspace is None or other["place"] == place.workspace.id
        ]
        for term in ADMITTING if place.kind == Kind.CHANNEL else ():
            if term in entry and not entry[term] and any(other.get(term) for other in others):
                raise UserError(
                    f"The entry of {label(place)} turns off {term}, which it would then take "
                    "from its workspace or server. If that is meant, turn it on there first."
                )
        self.file.remove_entry("served", entry)

    def is_served(self, place: Named) -> bool:
        """Whether the bot answers there already, so that listing the place lets nobody in."""
        places = [place.id, *([place.workspace.id] if place.workspace else [])]
        return platform_of(place.id) in ALWAYS_SERVED or any(map(self._entry, places))

    def viewer_cautions(self, viewer: Named) -> Iterator[str]:
        """Yield what the operator should know of someone who is to see a restricted path."""
        yield from cautions(viewer)
        if viewer.is_public:
            yield f"{label(viewer)} is public, so anyone who joins it can read these answers."
        if viewer.workspace and not self.is_served(viewer):
            yield _not_served(viewer.workspace)

    def would_widen(self, place: Named) -> bool:
        """Whether a bare entry for a place would let it see more than it does."""
        return not self.is_served(place) or place.id in self._still_narrowed

    def set_owner(self, place: Named, owner: Named, earlier: Named | None = None) -> None:
        if not self.is_served(place):
            raise UserError(_not_served(place))
        old_name = name_of(earlier) if earlier else ""
        set_id(self.serve(place), "owner", owner.id, name_of(owner), old_name)

    def remove_owner(self, place: Named) -> None:
        entry = self._entry(place.id)
        if entry is None or "owner" not in entry:
            raise UserError(f"No owner is set for {label(place)}.")
        del entry["owner"]

    def _entry(self, place: str) -> Table | None:
        return next((one for one in self.file.entries("served") if one["place"] == place), None)

    def _restricting(self, path: str) -> list[Table]:
        return [
            entry
            for entry in self.file.entries("restricted")
            if is_same_path(Restricted(path=str(entry["path"])).path, path)
        ]


def _not_served(place: Named) -> str:
    return (
        f"The bot does not answer in {label(place)}. "
        f"To change that, run: threadlore config serve {place.id}"
    )
