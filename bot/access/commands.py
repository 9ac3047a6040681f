"""What each `threadlore config` command does. Each returns the lines to print."""

import shlex
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import PurePosixPath
from typing import Any

from bot.access.edits import AccessEdits, folder_path, not_restricted
from bot.access.labels import cautions, distinct_labels, label
from bot.access.name_lookup import CHANNEL, PEOPLE, PERSON, PLACE, Ambiguous, NameLookup
from bot.access.overview import Overview, describe_all
from bot.access.who_sees import file_at, who_sees
from bot.config.settings_file import SettingsFile
from bot.errors import UserError
from bot.setup import Setup
from bot.wiring import apply_settings
from core.access import Scope, is_same_path, is_under
from core.chat.names import Kind, Named
from core.chat.platform_ids import platform_of, workspaces_in
from core.dispatch.desk import Desk
from core.library.documents import Document
from core.library.folder.mount_check import why_missing
from core.library.folder.restrictions import UnknownRestriction

LISTS = {"approvers": PEOPLE, "report_channels": CHANNEL}


@dataclass(frozen=True, slots=True)
class Report:
    """What a command prints, as text or as JSON."""

    lines: Iterable[str]
    data: Mapping[str, Any] | None = None


class ConfigCommands:
    """Carries out one command. Every name is looked up before anything is saved."""

    def __init__(self, setup: Setup, desk: Desk, lookup: NameLookup) -> None:
        self._setup, self._desk, self._lookup = setup, desk, lookup
        self._edits = AccessEdits(SettingsFile(setup.home), desk.gate.still_narrowed)

    async def show(self) -> Report:
        overview, file = await self._overview(), self._setup.home.settings
        return Report(
            [f"Settings: {file}", *overview.lines()], {"file": str(file), **overview.as_json()}
        )

    async def who(self, text: str, channels: Sequence[str], people: Sequence[str]) -> Report:
        library = self._desk.library
        path = folder_path(text, self._setup)
        documents = await self._files()
        same = [one for one in documents if is_same_path(one.path, path)]
        document = next((one for one in same if one.path == path), same[0] if same else None)
        await self._check_exists(path)
        is_indexed = await self._is_indexed(path)
        file = file_at(
            document.path if document else path,
            document.kept_under if document else None,
            library.restrictions.open_scope,
            [former.path for former in library.restrictions.former],
        )
        asked = await self._viewers(channels, people)
        found = await who_sees(self._desk.gate, self._lookup, file, asked)
        copies = [
            one.path
            for one in documents
            if document and one.content == document.content and one != document
        ]
        names = distinct_labels(one.case.about for one in found)
        lines = [*file.lines(), *(one.line(names[one.case.about.id]) for one in found)]
        if not found:
            lines.append("No platform is set up, so it is seen only at the command line.")
        if not is_indexed:
            lines.append("It is not indexed at present, so only its path was judged.")
        elif not document:
            lines.append("This is a folder. What is in it may be restricted further.")
        if copies:
            lines.append(f"These copies have access of their own: {', '.join(copies)}")
        data = {
            "path": file.path,
            "indexed": is_indexed,
            "restricted_by": file.restricted_by,
            "unreleased": file.unreleased,
            "kept_under": file.kept_under,
            "copies": copies,
            "conversations": [one.as_json() for one in found],
        }
        return Report(lines, data)

    async def restrict(self, text: str, channels: Sequence[str], people: Sequence[str]) -> Report:
        path = folder_path(text, self._setup)
        try:
            await self._desk.library.restrictions.check([path])
        except UnknownRestriction:
            raise await self._no_such_path(path) from None
        viewers = await self._viewers(channels, people)
        self._edits.restrict(path, viewers)
        overview = await self._save()
        lines = self._about_restriction(overview, path)
        # The check above knows more ways to match, and passes over a folder that is away.
        with suppress(UserError):
            lines += await self._check_exists(path)
        for viewer in viewers:
            lines += self._edits.viewer_cautions(viewer)
        for outer in self._open_scope.hidden:
            if not is_same_path(outer, path) and self._open_scope.hides(outer, path):
                lines.append(f"It lies in {outer}, so it is seen only where that is seen too.")
        return Report(lines)

    async def shut_out(self, text: str, channels: Sequence[str], people: Sequence[str]) -> Report:
        path = folder_path(text, self._setup)
        entries = [e for e in self._setup.settings.restricted if is_same_path(e.path, path)]
        if not entries:
            raise not_restricted(path)
        if not (channels or people):
            raise UserError(
                "Say who is no longer to see it, with --channel or --person. "
                "To lift the restriction, use `threadlore config unrestrict`."
            )
        for names, kinds, key in ((channels, CHANNEL, "channels"), (people, PEOPLE, "people")):
            ids = [identifier for entry in entries for identifier in getattr(entry, key)]
            for name in names:
                self._edits.shut_out(path, await self._lookup.find_among(name, kinds, ids))
        return Report(self._about_restriction(await self._save(), path))

    async def unrestrict(self, text: str) -> Report:
        path = folder_path(text, self._setup)
        self._edits.unrestrict(path)
        overview = await self._save()
        if not any(is_same_path(path, former) for former in overview.unreleased):
            return Report([f"Removed the entry for {path}, which never matched anything."])
        release = shlex.join(["threadlore", "release", path, "--folder", str(self._setup.folder)])
        return Report(
            [
                f"Removed the entry for {path}, which stays hidden.",
                f"To show it to everyone, run: {release}",
            ]
        )

    async def add(self, key: str, names: Sequence[str]) -> Report:
        chosen = [await self._lookup.find(name, LISTS[key]) for name in names]
        for named in chosen:
            self._edits.add(key, named)
        lines = [(await self._save()).listed(key)]
        for named in chosen:
            lines += cautions(named)
        return Report(lines)

    async def remove(self, key: str, names: Sequence[str]) -> Report:
        for name in names:
            ids = getattr(self._setup.settings, key)
            self._edits.remove(key, (await self._lookup.find_among(name, LISTS[key], ids)).id)
        return Report([(await self._save()).listed(key)])

    async def set_owner(self, name: str, within: str | None) -> Report:
        place = None if within is None else await self._lookup.find(within, PLACE)
        owner = await self._lookup.find(name, PERSON, platform_of(place.id) if place else "")
        place = place or await self._only_workspace(platform_of(owner.id))
        earlier = next((e.owner for e in self._setup.settings.served if e.place == place.id), None)
        replaced = await self._lookup.describe(earlier, PERSON) if earlier else None
        self._edits.set_owner(place, owner, replaced)
        return Report([*self._about_place(await self._save(), place), *cautions(owner)])

    async def remove_owner(self, within: str | None) -> Report:
        owned = [entry.place for entry in self._setup.settings.served if entry.owner]
        if within is None and len(owned) != 1:
            raise UserError("Say where, with --in." if owned else "No owner is set.")
        place = await self._lookup.find_among(owned[0] if within is None else within, PLACE, owned)
        self._edits.remove_owner(place)
        return Report(self._about_place(await self._save(), place))

    async def serve(
        self, name: str, paths: Sequence[str] | None, terms: Mapping[str, object]
    ) -> Report:
        """Add a place to `[[served]]`, or change its entry.

        `paths` is as for `AccessEdits.serve`. A term that is None keeps its value.
        """
        place = await self._lookup.find(name, PLACE)
        paths = paths and [folder_path(path, self._setup) for path in paths]
        unchecked = [line for path in paths or () for line in await self._check_exists(path)]
        entry = self._edits.serve(place, paths)
        entry.update({key: value for key, value in terms.items() if value is not None})
        return Report([*self._about_place(await self._save(), place), *cautions(place), *unchecked])

    async def unserve(self, name: str) -> Report:
        listed = [entry.place for entry in self._setup.settings.served]
        place = await self._lookup.find_among(name, PLACE, listed)
        self._edits.unserve(place)
        await self._save()
        lines = [f"Removed the entry for {label(place)}."]
        if self._edits.is_served(place):
            paths = self._desk.gate.still_narrowed.get(place.id)
            limit = "" if paths is None else f", and sees only {', '.join(paths)}"
            lines.append(f"The bot still answers there{limit}.")
        return Report(lines)

    @property
    def _open_scope(self) -> Scope:
        return self._desk.library.restrictions.open_scope

    async def _viewers(self, channels: Sequence[str], people: Sequence[str]) -> list[Named]:
        return [
            *[await self._lookup.find(name, CHANNEL) for name in channels],
            *[await self._lookup.find(name, PEOPLE) for name in people],
        ]

    async def _only_workspace(self, platform: str) -> Named:
        """Return the served workspace or server of a platform, if there is just one."""
        listed = [
            Named(entry.place, Kind.WORKSPACE, "")
            for entry in self._setup.settings.served
            if platform_of(entry.place) == platform and workspaces_in(entry.place)
        ]
        known = await self._lookup.workspaces(platform) or listed
        served = list(filter(self._edits.is_served, known)) or known
        if len(served) > 1:
            raise Ambiguous("Without --in, the place", served)
        if not served:
            raise UserError("Say where, with --in and the id of a workspace, server or channel.")
        return served[0]

    async def _files(self) -> list[Document]:
        library = self._desk.library
        documents = await library.catalog.documents(Scope())
        return [one for one in documents if library.sources.folder_of(one.path)]

    async def _is_indexed(self, path: str) -> bool:
        return any(is_under(one.path, path) for one in await self._files())

    async def _check_exists(self, path: str) -> list[str]:
        """Refuse a path at which there is nothing. Returns a caution if that cannot be told."""
        folder = self._desk.library.sources.folder_of(path)
        if folder and ((folder.root / folder.inner(path)).exists() or await self._is_indexed(path)):
            return []
        if folder and folder.name and await why_missing(self._desk.db, folder):
            return [f"{folder.name} cannot be read at present, so check that {path} is right."]
        raise await self._no_such_path(path)

    async def _no_such_path(self, path: str) -> UserError:
        sources = self._desk.library.sources
        paths = [PurePosixPath(one.path) for one in await self._files()]
        known = {str(part) for one in paths for part in (one, *one.parents[:-1])}
        for folder in sources.folders:
            known |= {folder.name, *(folder.outer(entry.name) for entry in folder.root.glob("*"))}
        near = sorted(one for one in known if one.casefold().endswith(f"/{path.casefold()}"))
        near = near[:3] or get_close_matches(path, known, 3, 0.7)
        advice = f"Did you mean {' or '.join(near)}?" if near else "Write it as sources cite it."
        where = sources.of(path).name or sources.main.root
        return UserError(f"There is no {path} in {where}. {advice}")

    async def _save(self) -> Overview:
        """Save the edits, unless a running service would refuse them, and put them on record."""
        file = self._edits.file
        settings = file.checked(self._setup.environment)
        try:
            await self._desk.library.restrictions.check(list(settings.grants))
        except UnknownRestriction as error:
            raise UserError(
                f"Nothing was saved. {error} `threadlore config unrestrict` removes its entry."
            ) from None
        file.save()
        await apply_settings(self._desk, settings)
        return await self._overview()

    async def _overview(self) -> Overview:
        gate = self._desk.gate
        known = await describe_all(self._lookup, gate.options, gate.still_narrowed)
        unreleased = [former.path for former in self._desk.library.restrictions.former]
        return Overview(gate.options, known, unreleased, gate.still_narrowed)

    def _about_restriction(self, overview: Overview, path: str) -> list[str]:
        lines = []
        for listed, viewers in overview.access.grants.items():
            if is_same_path(listed, path):
                lines.append(overview.restricted(listed))
                if not viewers:
                    lines.append("Say who may see it, with --channel '#name' or --person @name.")
        return lines

    def _about_place(self, overview: Overview, place: Named) -> list[str]:
        return [overview.served(one) for one in overview.access.served if one.place == place.id]
