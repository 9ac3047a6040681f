"""An import hook that serves the old paths and names in `moved.py`.

Threadlore itself never uses an old path: mypy knows nothing of this hook, and would object.
"""

import sys
from collections import defaultdict
from collections.abc import Sequence
from importlib import import_module
from importlib.abc import Loader
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pkgutil import resolve_name
from types import ModuleType

from core.compat.moved import MOVED


def install() -> None:
    """Put the hook before Python's own finders."""
    sys.meta_path.insert(0, _Finder())


class _Finder:
    """Finds modules by their old paths, and those that answer to old names besides their own."""

    def __init__(self) -> None:
        self._old_names: dict[str, dict[str, str]] = defaultdict(dict)
        for old, new in MOVED.items():
            module, _, name = old.partition(":")
            if name:
                self._old_names[MOVED.get(module, module)][name] = new

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name in MOVED:
            return ModuleSpec(name, _AliasLoader())
        if name not in self._old_names:
            return None
        spec = PathFinder.find_spec(name, path)
        if spec and spec.origin:
            spec.loader = _OldNamesLoader(name, spec.origin, self._old_names[name])
        return spec


class _AliasLoader(Loader):
    """Gives the present module itself for its old path, so that there is only one of each."""

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = import_module(MOVED[module.__name__])


class _OldNamesLoader(SourceFileLoader):
    """Loads a module as usual, and then teaches it and its classes their old names."""

    def __init__(self, name: str, path: str, old_names: dict[str, str]) -> None:
        super().__init__(name, path)
        self._old_names = old_names

    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        vars(module)["__getattr__"] = self._look_up
        for old, new in self._old_names.items():
            owner, _, member = old.partition(".")
            if member:
                setattr(getattr(module, owner), member, _forward_to(new.rpartition(".")[2]))

    def _look_up(self, name: str) -> object:
        if name not in self._old_names:
            raise AttributeError(f"module {self.name!r} has no attribute {name!r}")
        return resolve_name(self._old_names[name])


def _forward_to(member: str) -> property:
    return property(lambda self: getattr(self, member))
