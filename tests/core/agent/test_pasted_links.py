"""What the model is told of the links in a question."""

import pytest

from core.access import Scope
from core.agent.preparation import named_documents
from core.agent.preparation.linked_documents import LEADS_NOWHERE
from core.library.library import LibraryOptions
from tests.core.agent.conftest import pdf

WIKI = "https://wiki.example"


@pytest.fixture
def library_options(tmp_path):
    (tmp_path / "wiki").mkdir()
    entry = {"name": "wiki", "path": str(tmp_path / "wiki"), "base_url": WIKI}
    return LibraryOptions(search={"embedding_model": ""}, ocr={"enabled": False}, folders=[entry])


async def test_each_link_is_a_document_a_folder_or_nothing_and_a_hidden_one_is_nothing(
    put_files, ask, claude_server
):
    await put_files({"../wiki/it/vpn.md": "Use TCP mode.", "../wiki/hr/pay.md": "Secret."})
    expected = {
        f"{WIKI}/it/vpn.md": "It leads to the document wiki/it/vpn.md.",
        f"{WIKI}/it/": "It leads to the folder wiki/it.",
        f"{WIKI}/i": LEADS_NOWHERE,
        f"{WIKI}/hr/pay.md": LEADS_NOWHERE,
        f"{WIKI}/hr": LEADS_NOWHERE,
        "https://other.example/it/vpn.md": LEADS_NOWHERE,
    }
    await ask(f"Compare {' and '.join(expected)}", scope=Scope(hidden=("wiki/hr",)))
    for url, told in expected.items():
        assert f'<link address="{url}">\n{told}\n</link>' in claude_server.requests[0]


async def test_the_page_that_a_link_names_is_shown(put_files, ask, claude_server, monkeypatch):
    monkeypatch.setattr(named_documents, "SHORT_PASSAGES", 1)
    await put_files({"../wiki/a.pdf": pdf("Summary of the plan.", "Alpaca.", "Bison.")})
    await ask(f"Summary of {WIKI}/a.pdf#page=3", {"passages": 1})
    shown = repr(claude_server.requests[0].results)
    assert "Bison." in shown and "Alpaca." not in shown
