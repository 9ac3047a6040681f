import subprocess
import sys
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name

import pytest

from core.compat.moved import MOVED

RELEASED = Path(__file__).with_name("first_release_names.txt")
"""A line for each module: its path, and then its public names.

A minus marks a name that did not move but was deleted, because nothing does its job any longer.
"""


def test_every_name_of_the_first_release_that_was_not_deleted_can_be_imported_by_its_old_path():
    lines = [line.split() for line in RELEASED.read_text().splitlines()]
    missing = [
        f"{module}:{name}"
        for module, *names in lines
        for name in ("__name__", *names)
        if not name.startswith("-") and not hasattr(import_module(module), name)
    ]
    assert missing == []


def test_an_old_path_gives_the_very_thing_that_the_new_one_does():
    paths = {old: new for old, new in MOVED.items() if "." not in old.partition(":")[2]}
    assert [old for old, new in paths.items() if resolve_name(old) is not resolve_name(new)] == []


def test_a_renamed_member_answers_to_its_old_name():
    members = {old: new for old, new in MOVED.items() if "." in old.partition(":")[2]}
    assert members
    for old, new in members.items():
        stand_in = type("StandIn", (), {new.rpartition(".")[2]: new})
        assert resolve_name(old).fget(stand_in()) == new


@pytest.mark.parametrize(
    "statement",
    [
        "from bot.health.alerts import Alerts",
        "from adapters.slack import catchup",
        "import core.memory.views.views as views; views.Views",
        "from core.dispatch.commands import COMMANDS",
    ],
)
def test_an_old_path_works_as_a_program_s_first_import(statement):
    finished = subprocess.run([sys.executable, "-c", statement], capture_output=True, text=True)
    assert finished.returncode == 0, finished.stderr


def test_a_name_that_never_existed_is_still_an_error():
    with pytest.raises(ImportError, match="Cupboard"):
        from core.library.shelf import Cupboard  # noqa: F401
