import re

import pytest

from core.dispatch.commands.registry import COMMANDS
from tests.references import BLOCK, DOCS, TABLES, brought_up_to_date

README = DOCS.parent / "README.md"
PAGES = sorted(DOCS.glob("*.md"))


def test_the_references_say_what_the_code_does():
    text = "".join(page.read_text() for page in PAGES)
    assert {block[1] for block in BLOCK.findall(text)} == set(TABLES)
    assert text == brought_up_to_date(text), "run `python -m tests.references`"


def test_every_command_of_the_chat_is_described():
    described = re.findall(r"`(\w+)[ `:]", (DOCS / "using.md").read_text())
    assert set(COMMANDS) <= set(described)


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES if f"(docs/{page.name})" not in README.read_text()] == []


@pytest.mark.parametrize("page", [README, *PAGES], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / (path or page.name)
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]
