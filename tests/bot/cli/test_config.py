import shlex
import tomllib

import pytest

from bot.access.name_lookup import split_names
from tests.servers.discord import DiscordServer
from tests.servers.slack import SlackServer


@pytest.fixture
async def servers(monkeypatch):
    async with SlackServer() as slack, DiscordServer() as discord:
        for name, value in (slack.env | discord.env).items():
            monkeypatch.setenv(name, value)
        yield slack, discord


@pytest.fixture
def config(threadlore, folder, home):
    """Runs a line as a shell would split it, and returns all that was printed."""
    (folder / "hr/pay").mkdir(parents=True)
    (folder / "hr/pay/bonus.md").write_text("The bonus pool is 90210 euros.")

    async def run(line, status=0):
        before = home.settings.read_bytes()
        finished = await threadlore("config", *shlex.split(line, comments=True), folder=None)
        assert finished.status == status, finished
        assert status == 0 or home.settings.read_bytes() == before
        return finished.json if "--json" in line else finished.out + finished.err

    (home.root / "folder.txt").write_text(f"{folder}\n")
    return run


async def test_a_name_is_taken_only_if_it_means_just_one(config, servers, home):
    slack, discord = servers
    dana, namesake = slack.add_user("Dana"), discord.add_user("Dana")
    for name in ("Dana", "Gone"):
        slack.users[slack.add_user(name)]["deleted"] = True
    slack.add_user("Robot", bot=True)
    slack.add_channel("secret", private=True, joined=False)
    role, other = discord.add_group("Leads"), discord.add_server("Other")
    ours, theirs = discord.add_channel("ops"), discord.add_channel("ops", server=other)
    discord.add_channel("far", private=True, joined=False)
    discord.add_user("Morgan Reyes")

    said = await config("approver add @leads @dana", 1)
    assert "Write slack:@dana or discord:@dana, or give its id" in said
    assert f"slack:{dana}  @Dana (in the Slack workspace Acme)" in said
    assert f"discord:{namesake}  @Dana (in the Discord server Acme)" in said
    said = await config("report-channel add '#ops'", 1)
    assert ours in said and f"{theirs}  #ops (in the Discord server Other)" in said
    for line, error in {
        "approver add @gone": "@Gone is deactivated",
        "approver add @robot": "@Robot is a bot",
        "approver add @morgen": "Did you mean @Morgan Reyes?",
        "approver add '#ops'": "#ops is not a person or group",
        "owner @leads": "No person is called @leads",
        "report-channel add '#secret'": "only once it has been invited",
        "report-channel add ''": "in quotes",
        "restrict hr --remove --person @dana": "No entry restricts hr",
        f"report-channel add {slack.place}": "is not a channel",
    }.items():
        assert error in await config(line, 1)
    for line in ("report-channel add #ops", "restrict hr --channel #ops", "owner @Sam Lee"):
        assert "in quotes" in await config(line, 2)
    assert "The bot is not in #far yet" in await config("report-channel add far")

    discord.fail(503, "search_members")
    assert "or write slack:@dana" in await config("approver add @dana", 1)
    discord.heal()
    assert await config("approver add slack:@dana @leads") == "Approvers: @Dana, @Leads\n"
    assert f'"{role}", # @Leads\n' in home.settings.read_text()
    slack.users[dana]["deleted"] = True
    assert await config("approver remove @dana") == "Approvers: @Leads\n"
    slack.users[slack.add_user("Sam Lee")]["profile"]["display_name"] = "Sam"
    await config("owner @sam")
    await config("owner slack:@asker")
    assert home.settings.read_text().endswith(f'owner = "slack:{slack.user}" # @Asker\n')
    assert (await config("show --json"))["names"][role] == "@Leads"


async def test_namesakes_are_told_apart_and_an_unserved_server_is_pointed_out(config, servers):
    slack, discord = servers
    ours, theirs = slack.add_user("O\u2019Neil"), discord.add_user("O'Neil")
    said = await config("""restrict hr --person "Slack:@o'neil" --person "discord:@O'Neil" """)
    assert "The bot does not answer in the Discord server Acme" in said
    assert "Slack workspace" not in said
    await config("restrict hr --channel 'slack:#general'")
    await config("restrict hr --channel 'discord:#general'")
    assert f"#general (slack:{slack.channel}), #general (discord:" in await config("show")
    assert f"yes  #general (slack:{slack.channel})" in await config("who hr")
    found = await config("show --json")
    assert found["restricted"][0]["people"] == [f"slack:{ours}", f"discord:{theirs}"]


@pytest.mark.parametrize(
    ("line", "names"),
    [
        ("@Lee, Pat, @Sam Weber #ops,", ["@Lee, Pat", "@Sam Weber", "#ops"]),
        ("#ops, sales, Dana Lee, sam", ["#ops", "sales", "Dana Lee", "sam"]),
        ("@dana,slack:U0LEAD sam discord:@kim", ["@dana", "slack:U0LEAD", "sam", "discord:@kim"]),
    ],
)
def test_a_typed_line_is_split_into_names(line, names):
    assert split_names(line) == names


async def test_ids_work_with_no_token_and_no_slip_opens_anything(config, folder, home):
    async def seen_in(path):
        found = await config(f"who {path} --json")
        return {one["id"] for one in found["conversations"] if one["sees"]}

    assert "only with a token" in await config("restrict hr --person @dana", 1)
    assert "Did you mean hr?" in await config("restrict hrs", 1)
    assert "not a path inside the folder" in await config("restrict ../hr", 1)
    await config(f"restrict {folder}/hr/ --channel C0HR --person slack:U0HR --person discord:7")
    await config("restrict HR --remove --person discord:7")
    assert "seen only where that is" in await config("restrict hr/pay --channel C0HR")
    assert await seen_in("hr") == {"slack:C0HR", "slack:U0HR"}
    assert await seen_in("hr/pay/bonus.md") == {"slack:C0HR"}
    assert "threadlore release hr" in await config("unrestrict hr")
    assert await seen_in("hr") == {"slack:C0HR"}

    assert "does not answer in" in await config("owner discord:7 --in discord:2001", 1)
    await config("serve slack:T1 --guests")
    await config("serve C0EXT --path leave.md --no-guests")
    assert "turns off guests" in await config("unserve C0EXT", 1)
    await config("serve C0EXT --guests")
    assert "sees only leave.md" in await config("unserve C0EXT")
    for line in ("serve C0EXT --send-files", "owner U0HR --in C0EXT"):
        assert "has seen only leave.md" in await config(line, 1)
    assert "slack:C0EXT" not in await seen_in("travel.txt")
    await config("serve C0EXT --all-paths")
    assert "slack:C0EXT" in await seen_in("travel.txt")

    await config("owner U0HR")
    assert tomllib.loads(home.settings.read_text())["served"][0]["owner"] == "slack:U0HR"
    await config("owner --remove")
    assert "owner" not in home.settings.read_text()


async def test_who_says_why(config, threadlore, servers, folder):
    slack, _ = servers
    slack.add_user("Priya", groups=[slack.add_group("people-team")])
    slack.add_channel("pay", private=True)
    slack.add_channel("partners", shared=True)
    slack.add_channel("sales")
    await config("restrict hr --channel '#pay' --channel '#partners' --person @people-team")
    await config("serve '#sales' --path leave.md --guests")
    await threadlore("index")
    (folder / "hr/pay/bonus.md").rename(folder / "bonus.md")
    await threadlore("index")

    unserved = 'the bot says "I am not set up to answer in this server"'
    assert (await config("who bonus.md")).splitlines() == [
        "bonus.md has left a restricted path, and counts as in it until released.",
        "hr is restricted.",
        "  yes  #pay: named for hr",
        "  yes  Direct messages with members of @people-team: named for hr",
        f"  no   Other channels in the Discord server Acme: {unserved}",
        "  no   Other direct messages in the Discord server Acme: the bot says "
        '"I can\'t answer you, because you are in no server that I serve"',
        "  no   #sales: it sees only leave.md and not named for hr",
        "  no   #partners: the bot says "
        '"I can\'t answer in a channel that is shared with another organisation"',
        "  no   Other channels in the Slack workspace Acme: not named for hr",
        "  no   Other direct messages in the Slack workspace Acme: not named for hr",
    ]
    found = await config("who bonus.md --person @priya --person slack:@asker --json")
    assert [(one["name"], one["sees"]) for one in found["conversations"]] == [
        ("@Priya", True),
        ("@Asker", False),
    ]
    assert "yes  #sales: nothing hides it; guests too" in await config("who leave.md")
    assert "Did you mean bonus.md?" in await config("who bonsu.md", 1)


async def test_paths_in_further_folders(config, home, tmp_path):
    (tmp_path / "wiki/board").mkdir(parents=True)
    (tmp_path / "wiki/board/minutes.md").write_text("We met.")
    with home.settings.open("a") as file:
        file.write(f'[[folders]]\nname = "wiki"\npath = "{tmp_path}/wiki"\n')
        file.write('[[folders]]\nname = "drive"\nremote = "team:"\n')
    assert "Did you mean wiki/board?" in await config("restrict wiki/bord", 1)
    assert "wiki/board is seen only" in await config(f"restrict {tmp_path}/wiki/board --channel C1")
    assert (await config("who wiki/board/minutes.md --json"))["restricted_by"] == ["wiki/board"]
    assert "check that drive/hr is right" in await config("restrict drive/hr")
