import re
import stat
import tomllib
from pathlib import Path

import pytest

from bot.config.environment import Environment
from bot.config.settings import Settings, parse_settings
from bot.config.templates import settings_template
from bot.errors import UserError
from bot.platforms import make_platforms
from bot.setup import load_setup

ROOT = Path(__file__).parents[2]


def test_a_first_start_makes_a_private_home_outside_the_folder(folder, tmp_path):
    home = load_setup(folder).home
    assert home.root.parent == tmp_path / "data/threadlore"
    assert stat.S_IMODE(home.root.stat().st_mode) == 0o700
    assert home.settings.read_text() == settings_template()
    assert not list(folder.iterdir())


def test_the_nearest_known_folder_above_is_found(folder, monkeypatch):
    (folder / "inner/deep").mkdir(parents=True)
    load_setup(folder)
    with pytest.raises(UserError, match=rf"(?s)--folder.*{re.escape(str(folder))}"):
        load_setup(None)
    monkeypatch.chdir(folder / "inner/deep")
    assert load_setup(None).folder == folder
    load_setup(folder / "inner")
    assert load_setup(None).folder == folder / "inner"


def test_a_chosen_home_knows_its_folder_and_takes_no_other(folder, home, tmp_path, monkeypatch):
    monkeypatch.setenv("THREADLORE_HOME", str(home.root))
    (folder / "a.md").touch()
    load_setup(folder)
    assert load_setup(None).folder == folder
    (tmp_path / "other").mkdir()
    with pytest.raises(UserError, match="belongs to"):
        load_setup(tmp_path / "other")
    moved = folder.rename(tmp_path / "moved")
    assert load_setup(moved).folder == load_setup(None).folder == moved


def test_a_home_inside_the_folder_is_refused(folder, monkeypatch):
    monkeypatch.setenv("THREADLORE_HOME", str(folder / "state"))
    with pytest.raises(UserError, match="inside the shared folder"):
        load_setup(folder)
    assert not list(folder.iterdir())


def test_every_line_of_the_template_states_the_default():
    single = settings_template().partition("# Entries in [[")[0]
    uncommented = re.findall(r"^# ([\w.]+ = .*)", single, re.MULTILINE)
    assert len(uncommented) > 20
    assert Settings(**tomllib.loads("\n".join(uncommented))).model_dump() == Settings().model_dump()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("aprovers = []", "aprovers is not a setting. Write approvers"),
        ('approvers = "slack:U1"', "approvers: write a list"),
        ('approvers = ["@lead"]', r"approvers \(entry 1\).*Use the id"),
        ("questions_per_hour = -1", "questions_per_hour.*greater than or equal to 0"),
        ("approvers = [slack:U1]", r"not valid TOML.*line 1"),
        ('[[restricted]]\npath = "hr"\nchannel = []', r"restricted.channel \(entry 1\).*channels"),
        ('[[restricted]]\nchannels = ["slack:C1"]', r"restricted.path \(entry 1\) is missing"),
        ('[[restricted]]\npath = "/srv/hr"', "not a path inside the folder"),
        ('[restricted]\npath = "hr"', r"write \[\[restricted\]\]"),
        ('[[restrict]]\npath = "hr"', "Write restricted"),
        ('[[served]]\nplace = "discord:1"\napprovers = []', "Move it above"),
        ('[[served]]\nplace = "discord:1"\n[[served]]\nplace = "discord:1"', "twice"),
    ],
)
def test_a_mistake_in_the_settings_names_file_key_and_fix(folder, text, message):
    load_setup(folder).home.settings.write_text(text)
    with pytest.raises(UserError, match=rf"threadlore\.toml.*{message}"):
        load_setup(folder)


def test_the_environment_wins_over_dotenv_and_that_over_the_file(folder, monkeypatch):
    settings = 'query_model = "file"\r\nindex_model = "file"\r\nocr.enabled = true\r\n'
    load_setup(folder).home.settings.write_text(settings, "utf-8-sig")
    dotenv = "THREADLORE_INDEX_MODEL=dotenv\r\nexport THREADLORE_QUERY_MODEL='dotenv'\r\n"
    Path(".env").write_text(f"{dotenv}OCR_ENABLED=false\nDATABASE_URL=x\n", "utf-8-sig")
    monkeypatch.setenv("THREADLORE_QUERY_MODEL", "environment")
    chosen = load_setup(folder).settings
    assert (chosen.query_model, chosen.index_model) == ("environment", "dotenv")
    assert not chosen.ocr.enabled


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("ANTROPIC_API_KEY=hush", "line 1.*Did you mean ANTHROPIC_API_KEY"),
        ("OCR_ENABLED=maybe", "OCR_ENABLED.*boolean"),
        ("SLACK_API_URL=hush.example", "SLACK_API_URL.*whole address"),
        ('A=1\nDISCORD_TOKEN="hush', "line 2.*close any quotes"),
        ("SLACK_BOT_TOKEN=xoxb-hush", "not SLACK_APP_TOKEN"),
        ("SLACK_BOT_TOKEN=xapp-hush\nSLACK_APP_TOKEN=xoxb-hush", "mixed up"),
    ],
)
def test_a_mistake_in_dotenv_names_file_key_and_fix_but_no_value(folder, text, message):
    Path(".env").write_text(text)
    with pytest.raises(UserError, match=rf"\.env.*{message}") as raised:
        make_platforms(load_setup(folder).environment)
    assert "hush" not in str(raised.value)


def test_the_example_dotenv_names_every_variable_and_changes_nothing(folder):
    example = (ROOT / ".env.example").read_text()
    assert set(re.findall(r"(\w+)=", example)) == {n.upper() for n in Environment.model_fields}
    Path(".env").write_text(example)
    assert load_setup(folder).environment == Environment(_env_file=None)


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        (
            "budget.daily_usd = 5\n[budget]\nlearning_usd = 1\n",
            "below [budget], as `daily_usd = 5`",
        ),
        ("[budget]\nbudget.daily_usd = 5\n", 'leave out "budget."'),
        ("confirm_at = 1\nconfirm_at = 2\n", "confirm_at is set twice"),
        ("[chat]\n[chat]\n", "chat is given twice"),
        ("query_model = opus\n", 'Text needs "quotes"'),
    ],
)
def test_a_mistake_in_the_toml_is_given_its_own_cause(text, advice, tmp_path):
    with pytest.raises(UserError) as raised:
        parse_settings(text.encode(), tmp_path, Environment())
    assert advice in str(raised.value)
    assert ("quotes" in str(raised.value)) == ("quotes" in advice)
