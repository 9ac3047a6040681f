import tomllib

import pytest

from adapters.slack.manifest import manifest
from bot.config.environment import read_environment
from bot.config.settings import Settings, read_settings
from bot.init.config_writer import save_list, save_served
from bot.init.forecast import forecast, summaries_usd
from core.library.folder.preview import FolderPreview, PreviewedFile
from core.llm.claude import INDEX_MODEL
from tests.core.conftest import ThreadWorkers
from tests.servers.discord import DiscordServer
from tests.servers.slack import SlackServer


@pytest.fixture
async def servers(claude_server, monkeypatch):
    """Only their addresses are in the environment."""
    async with SlackServer() as slack, DiscordServer() as discord:
        for name, value in (slack.env | discord.env | claude_server.environment).items():
            if name.endswith("_URL"):
                monkeypatch.setenv(name, value)
        yield slack, discord


@pytest.fixture
def init(threadlore, servers, monkeypatch):
    monkeypatch.setattr("core.library.folder.preview.Workers", ThreadWorkers)

    async def run(*answers, **how):
        return await threadlore("init", stdin="".join(f"{answer}\n" for answer in answers), **how)

    return run


async def test_a_newcomer_is_walked_through_and_each_slip_is_caught(
    init, servers, claude_server, folder, home, tmp_path
):
    slack, discord = servers
    home.settings.unlink()
    (folder / "id_rsa").write_text("not for the bot")
    (tmp_path / ".env").write_text("# mine\nOTHER=kept\n")
    unjoined = slack.add_channel("far", joined=False)
    finished = await init(
        *("nowhere", folder),
        *("sk-ant-wrong", "y", claude_server.key),
        *("y", slack.app_token, slack.bot_token, "y", slack.bot_token, slack.app_token),
        *("y", "not-a-token", "y", discord.token, "", "y"),
        *("@lead", "slack:U0NOBODY", "y", f"{slack.user}, discord:{discord.user}"),
        *(unjoined, "y", slack.channel),
        *("y", "y"),
        folder=None,
    )
    assert finished.status == 0, finished.out
    in_order = [
        "nowhere is not a folder",
        "Would be indexed: 2 documents",
        "Held back as credentials: 1\n  id_rsa",
        "Estimated cost of the first run",
        "key was refused",
        manifest(),
        "mixed up",
        "not a bot's token",
        "oauth2/authorize?client_id=1000",
        "No person or group is called @lead",
        "no such person",
        "the bot is not in #far",
    ]
    places = [finished.out.index(text) for text in in_order]
    assert places == sorted(places)
    assert finished.out.count("key was refused") == 1
    assert claude_server.count == 0

    environment = read_environment()
    keys = [claude_server.key, slack.bot_token, slack.app_token, discord.token]
    assert environment.secrets == keys
    assert (tmp_path / ".env").read_text().startswith("# mine\nOTHER=kept\n")
    assert (tmp_path / ".env").stat().st_mode & 0o777 == 0o600
    settings = read_settings(home.settings, environment)
    assert settings.approvers == (f"slack:{slack.user}", f"discord:{discord.user}")
    assert settings.report_channels == (f"slack:{slack.channel}",)
    served = {entry.place: entry.send_files for entry in settings.served}
    assert served == {discord.place: True, slack.place: True}

    before = home.settings.read_text(), (tmp_path / ".env").read_text()
    assert (await init(*[""] * 7)).status == 0
    assert (home.settings.read_text(), (tmp_path / ".env").read_text()) == before


async def test_everything_is_given_by_name_and_a_second_run_loses_nothing(
    init, servers, folder, home
):
    slack, _ = servers
    for path in ("hr", "office/Gehälter 2026", "plans, old", "vault", ".git", "a\\b"):
        (folder / path).mkdir(parents=True)
    (folder / "vault").chmod(0o700)
    dana, _, sam = (slack.add_user(name) for name in ("Dana Lee", "Sam", "Sam"))
    team, pay = slack.add_group("people-team"), slack.add_channel("pay", private=True)
    finished = await init(
        *("", "y", slack.bot_token, slack.app_token, "n"),
        *("@Dana", "@dana lee @sam", "2"),
        *("#general", "n"),
        *("hr, nowhere", "HR/, 3", "#pay, @people-team", "#general"),
        *("@people-team", "@dana lee"),
    )
    assert finished.status == 0, finished.out
    for text in (
        "Did you mean @Dana Lee?",
        "@sam could mean any of these",
        "a\\b cannot be restricted",
        "1  hr          likely: by its name",
        "2  office      likely: it holds Gehälter 2026",
        "3  plans, old\n",
        "4  vault       likely: fewer accounts",
        "nowhere is not in the list",
        "#general is public",
        "Restricted: hr is seen only in #pay and in direct messages with @people-team",
    ):
        assert text in finished.out
    settings = read_settings(home.settings, read_environment())
    assert settings.approvers == (f"slack:{dana}", f"slack:{sam}")
    assert settings.grants == {
        "hr": {f"slack:{pay}", team},
        "plans, old": {f"slack:{slack.channel}"},
    }
    assert [(e.place, e.owner) for e in settings.served] == [(slack.place, f"slack:{dana}")]
    before = home.settings.read_text()
    assert f'"slack:{dana}", # @Dana Lee\n' in before

    again = await init("", "", "", "n", *[""] * 5)
    assert "restricted already" in again.out and "Owner (Enter keeps @Dana Lee)" in again.out
    assert (again.status, home.settings.read_text()) == (0, before)
    assert not home.database.exists()


async def test_on_discord_too_a_folder_is_restricted_and_an_owner_set_by_name(
    init, servers, folder, home
):
    _, discord = servers
    (folder / "hr").mkdir()
    pat, role = discord.add_user("Lee, Pat"), discord.add_group("People")
    pay = discord.add_channel("pay", private=True)
    finished = await init(
        *("", "n", "y", discord.token, "", "y"),
        *("@People", "#general", "n"),
        *("1", "#pay, @people"),
        "@Lee, Pat",
    )
    assert "Then mention the bot" in finished.out
    settings = read_settings(home.settings, read_environment())
    assert settings.approvers == (role,)
    assert settings.grants == {"hr": {f"discord:{pay}", role}}
    assert f'owner = "discord:{pat}" # @Lee, Pat\n' in home.settings.read_text()


async def test_a_workspace_that_stays_narrowed_gets_no_entry(init, threadlore, servers, home):
    slack, _ = servers
    usual = home.settings.read_text()
    home.settings.write_text(f'{usual}[[served]]\nplace = "{slack.place}"\npaths = ["leave.md"]\n')
    await threadlore("status")
    home.settings.write_text(usual)
    finished = await init("", "y", slack.bot_token, slack.app_token, "n", "", "", "y", "@asker")
    assert "No entry, but sees only leave.md: the Slack workspace Acme" in finished.out
    assert home.settings.read_text() == usual


async def test_every_question_can_be_skipped(init, tmp_path):
    finished = await init("", "n", "n")
    assert (finished.status, "threadlore run" in finished.out) == (0, True)
    assert not (tmp_path / ".env").exists()


async def test_what_was_checked_is_kept_when_input_ends(init, claude_server):
    assert (await init(claude_server.key)).status == 1
    assert read_environment().secrets == [claude_server.key]


async def test_no_token_is_written_into_the_shared_folder(init, folder, monkeypatch):
    monkeypatch.chdir(folder)
    finished = await init("sk-ant-loopback")
    assert (finished.status, "outside it" in finished.err) == (1, True)
    assert not (folder / ".env").exists()


@pytest.mark.parametrize(
    "text",
    [
        "",
        "# approvers = []\n",
        'approvers = [\n  "slack:U0OLD",\n]\n',
        "[ocr]\n# approvers = []\nenabled = false\n",
        '[[served]]\nplace = "discord:1"\n[ocr]\nenabled = false\n',
        'served = [{place = "discord:1"}]\n',
    ],
)
def test_an_answer_is_saved_into_any_settings_and_the_rest_stays(home, text):
    home.settings.write_text(text)
    save_served(home, "discord:2")
    save_list(home, "approvers", ["slack:U0NEW"])
    expected = tomllib.loads(text) | {"approvers": ["slack:U0NEW"]}
    expected.setdefault("served", []).append({"place": "discord:2"})
    assert tomllib.loads(home.settings.read_text()) == expected


def test_the_estimate_counts_openings_and_says_how_long_the_cap_makes_it():
    def folder_of(count, characters):
        return FolderPreview(
            [PreviewedFile(f"{n}.md", 1, 0, 1, characters, 0) for n in range(count)]
        )

    usd = summaries_usd(folder_of(20_000, 4000), INDEX_MODEL)
    assert summaries_usd(folder_of(20_000, 10**7), INDEX_MODEL) == usd
    assert 0 < summaries_usd(folder_of(20_000, 100), INDEX_MODEL) < usd
    told = "\n".join(forecast(folder_of(20_000, 4000), Settings()))
    assert f"about ${usd:,.2f}" in told
    assert "At most $1.50 a day" in told
