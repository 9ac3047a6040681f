from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from core.chat.rendering.quoting import one_line, quoted


@given(st.text("ab *_`[]()<>#|~\\&;!-1.\n:", min_size=1, max_size=30))
def test_quoted_text_stays_text(text):
    [_, inline, _] = MarkdownIt("js-default").parse(f"“{quoted(text)}”")
    assert [(token.type, token.content) for token in inline.children] == [
        ("text", f"“{one_line(text)}”")
    ]
