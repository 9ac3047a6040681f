from core.access import Scope
from core.chat.turns import Turn
from tests.servers.claude import Cite, Reply, Use


async def test_a_file_that_two_calls_name_at_once_is_searched_once(ask, library, claude_server):
    scope = Scope(session="thread")
    text = "".join(f"# Part {n}\n\nThe okapi {n} eats.\n\n" for n in range(6))

    async def fetch(name):
        return await library.attachments.add(scope, "message", "ann", name, text.encode())

    outline = Use("outline", document="zoo.md")
    claude_server.script(
        Reply(outline, Use("outline", document="zoo.md", start=2)),
        Use("search", query="okapi"),
        Cite("The okapi 2 eats.", "okapi 2"),
    )
    answer = await ask("Hello", scope=scope, history=[Turn("file", "zoo.md")], fetch_file=fetch)
    assert [citation.quote for citation in answer.citations] == ["The okapi 2 eats."]
