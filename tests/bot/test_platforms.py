"""A chat platform is described in two modules, and the rest of `bot` and `core` follows them."""

import ast
import json
import re
from pathlib import Path

import pytest
from pydantic import SecretStr, ValidationError

from bot import platforms
from bot.config import environment
from bot.config.settings import Settings, read_settings
from core.chat import platform_ids
from core.chat.platform import Finding, Person
from tests.core.conftest import ThreadWorkers

ROOT = Path(__file__).parents[2]
MAY_NAME_A_PLATFORM = {"bot/platforms.py", "core/chat/platform_ids.py", "core/compat/moved.py"}

PIGEON_IDS = platform_ids.PlatformIds(
    name="pigeon",
    pattern=r"pigeon:(bird|flock|loft|perch)-[a-z]+",
    person_prefixes=("pigeon:bird-",),
    group_prefixes=("pigeon:flock-",),
    people_look_like_places=False,
    workspace_word="loft",
    workspace_pattern=r"pigeon:loft-[a-z]+",
    always_served=False,
    example_person="pigeon:bird-ada",
    example_channel="pigeon:perch-ops",
    example_forms=("pigeon:bird-ada",),
)


class Pigeon:
    """As much of an adapter as `init` and `doctor` use."""

    name = "pigeon"

    def __init__(self, variables):
        self.token = variables.pigeon_token.get_secret_value()

    async def check(self, report_channels):
        assert self.token == "coo"
        return [
            Finding("Pigeon loft Home", "the bot is in pigeon:loft-home"),
            *(Finding(f"Report channel {one}", "the bot can post") for one in report_channels),
        ]

    async def person(self, person, groups=()):
        return Person(person, "Ada", places=("pigeon:loft-home",))

    async def close(self):
        pass


@pytest.fixture
def pigeon(monkeypatch):
    """Adds what a third platform would add: its ids, its variable and its entry."""

    class WithPigeon(environment.Environment):
        pigeon_token: SecretStr | None = None

    setup = platforms.PlatformSetup(
        ids=PIGEON_IDS,
        tokens=("pigeon_token",),
        make_adapter=Pigeon,
        instructions=lambda: "Ask the keeper for a token.",
    )
    monkeypatch.setitem(platform_ids.PLATFORM_IDS, "pigeon", PIGEON_IDS)
    monkeypatch.setattr(environment, "Environment", WithPigeon)
    platforms.PLATFORMS.append(setup)
    yield
    platforms.PLATFORMS.remove(setup)


def test_the_settings_take_a_third_platforms_ids(pigeon):
    assert Settings(approvers=["pigeon:bird-ada", "pigeon:flock-ops"]).approvers
    with pytest.raises(ValidationError, match="not a person"):
        Settings(approvers=["pigeon:perch-ops"])
    with pytest.raises(ValidationError, match="not a server"):
        Settings(report_channels=["pigeon:bird-ada"])
    with pytest.raises(ValidationError, match=r"not an id.*pigeon:bird-ada"):
        Settings(approvers=["pigeon:7"])


async def test_init_and_doctor_take_a_third_platform(pigeon, threadlore, home, monkeypatch):
    monkeypatch.setattr("core.library.folder.preview.Workers", ThreadWorkers)
    answers = ["", "n", "n", "y", "coo", "y", "bird-ada", "perch-ops"]
    finished = await threadlore("init", stdin="\n".join(answers) + "\n")
    assert finished.status == 0, finished.out
    assert "Ask the keeper" in finished.out
    assert "PIGEON_TOKEN=coo" in Path(".env").read_text()
    settings = read_settings(home.settings, environment.read_environment())
    assert settings.approvers == ("pigeon:bird-ada",)
    assert settings.report_channels == ("pigeon:perch-ops",)
    assert [served.place for served in settings.served] == ["pigeon:loft-home"]

    finished = await threadlore("doctor", "--live", "--json")
    assert finished.status == 0, finished.out
    details = {finding["subject"]: finding["detail"] for finding in json.loads(finished.out)}
    assert details["Platforms"] == "tokens for Pigeon"
    assert details["Approver pigeon:bird-ada"] == "Ada"
    assert details["Served pigeon:loft-home"] == "the bot is there"


async def test_doctor_says_when_no_place_of_a_third_platform_is_served(
    pigeon, threadlore, monkeypatch
):
    monkeypatch.setenv("PIGEON_TOKEN", "coo")
    finished = await threadlore("doctor")
    assert "FAIL  Pigeon lofts: none is served" in finished.out


@pytest.mark.parametrize(
    ("identifier", "platform", "kinds"),
    [
        ("slack:U0LEAD", "slack", {"person"}),
        ("slack:W0LEAD", "slack", {"person"}),
        ("slack:S0OPS", "slack", {"group"}),
        ("slack:C0OPS", "slack", {"place"}),
        ("slack:Ulead", "slack", set()),
        ("discord:4711", "discord", {"person", "place"}),
        ("discord-role:815", "discord", {"group"}),
        ("discord:٤٧", "discord", set()),
        ("discord:4711\n", "discord", set()),
    ],
)
def test_an_id_tells_its_platform_and_what_it_may_be(identifier, platform, kinds):
    found = {
        "person": platform_ids.may_be_person(identifier),
        "group": platform_ids.is_group(identifier),
        "place": platform_ids.may_be_place(identifier),
    }
    assert {kind for kind, holds in found.items() if holds} == kinds
    assert platform_ids.platform_of(identifier) == platform


def words_in_logic(node):
    """Yields strings, attributes and imports, but no docstrings, help text or TOML comments."""
    match node:
        case ast.Expr(value=ast.Constant()) | ast.keyword(arg="help"):
            return
        case ast.Constant(value=str(text)):
            yield from (line for line in text.splitlines() if not line.startswith("#"))
        case ast.Attribute(attr=word) | ast.alias(name=word) | ast.ImportFrom(module=str(word)):
            yield word
    for child in ast.iter_child_nodes(node):
        yield from words_in_logic(child)


def test_no_other_module_names_a_platform():
    platform_name = re.compile("|".join(platform_ids.PLATFORM_IDS), re.IGNORECASE)
    found = []
    for file in [*(ROOT / "bot").rglob("*.py"), *(ROOT / "core").rglob("*.py")]:
        path = file.relative_to(ROOT).as_posix()
        if path not in MAY_NAME_A_PLATFORM:
            words = words_in_logic(ast.parse(file.read_text(encoding="utf-8")))
            found += [f"{path}: {word}" for word in words if platform_name.search(word)]
    assert found == []
