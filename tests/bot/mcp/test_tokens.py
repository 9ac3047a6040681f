"""The commands that create, list and revoke tokens."""

from bot.mcp import tokens
from tests.process import QUICK

RESTRICTED = '[[restricted]]\npath = "hr"\n[[restricted]]\npath = "hr/pay"\n'


async def test_a_token_is_shown_once_listed_and_revoked(threadlore, home):
    await threadlore("index", "--no-vectors")
    made = await threadlore("mcp", "token", "create", "ci", "--only", "leave.md", "--per-hour", 5)
    token = made.out.splitlines()[2]
    assert "Sees only leave.md; hourly limit 5. That is 1 of the 2 documents" in made.out
    assert f'"Authorization": "Bearer {token}"' in made.out and "mcp.http = true" in made.err
    assert tokens.client_of(home, token).only == ("leave.md",)
    assert (home.root / tokens.FILE).stat().st_mode & 0o077 == 0

    again = await threadlore("mcp", "token", "create", "ci")
    assert again.status == 1 and "Revoke it first" in again.err
    [listed] = (await threadlore("mcp", "token", "list", "--json")).json
    assert listed.pop("created")
    assert listed == {"name": "ci", "only": ["leave.md"], "allow": [], "history": [], "per_hour": 5}

    # A mistake in the settings keeps nobody from revoking.
    home.settings.write_text("[[broken")
    assert (await threadlore("mcp", "token", "revoke", "ci")).status == 0
    assert tokens.client_of(home, token) is None
    assert "has no token" in (await threadlore("mcp", "token", "revoke", "ci")).err
    (home.root / tokens.FILE).write_text("[{")
    assert "is damaged, so no token works" in (await threadlore("mcp", "token", "list")).err


async def test_a_slip_makes_no_token(threadlore, folder, home):
    (folder / "hr/pay").mkdir(parents=True)
    home.settings.write_text(QUICK + RESTRICTED)
    for words, cause in [
        (["ci", "--only", ""], '--only: "" is not a path inside the folder'),
        (["ci", "--only", "."], '--only: "." is not a path inside the folder'),
        (["ci", "--allow", "legal"], "is not a restricted path. These are: hr, hr/pay."),
        (["ci", "--only", "hr"], "add --allow hr."),
        (["ci", "--allow", "hr/pay"], "add --allow hr."),
        (["ci", "--allow", "hr", "--only", "leave.md"], "Add --only hr."),
        (["ci", "--history", "slack:T0"], "no workspace or server with indexed history"),
        (["My Laptop"], "A name has up to 40 small letters"),
        (["local"], "Choose another"),
    ]:
        finished = await threadlore("mcp", "token", "create", *words)
        assert finished.status == 1 and cause in finished.err, words
    misplaced = await threadlore("mcp", "--only", "leave.md", "token", "create", "ci")
    assert misplaced.status == 2 and "put the options last" in misplaced.err
    assert tokens.load(home) == []
