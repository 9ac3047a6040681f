from hypothesis import given
from hypothesis import strategies as st

from bot import answer_output
from core.agent.citations.checked_answer import CheckedAnswer, Sentence
from core.agent.citations.markup import without_choices
from core.chat.rendering.choices import without_choice_list
from core.chat.rendering.splitting import utf16_length
from core.dispatch.replies.answer_post import as_post
from core.memory.answers import Answer

ASKED = "Which?\n<choice>UK staff</choice> <choice>**US** staff</choice>"


def read(*texts):
    blocks, choices = without_choices([{"type": "text", "text": text} for text in texts])
    return "".join(block["text"] for block in blocks).strip(), choices


@given(st.integers(0, len(ASKED)))
def test_choices_are_found_wherever_a_block_ends(cut):
    assert read(ASKED[:cut], ASKED[cut:]) == ("Which?", ("UK staff", "US staff"))


def test_choices_as_a_model_may_write_them():
    listed = "Which?\n<choices>\n- <choice>A</choice>\n- <choice>B\n<choice>A</choice>\n</choices>"
    assert read(listed) == ("Which?", ("A", "B"))
    assert read("Write `<choice>A</choice>`.") == ("Write `<choice>A</choice>`.", ())
    _, many = read("".join(f"<choice>{n} {'🎉 ' * 50}</choice><choice></choice>" for n in range(9)))
    assert len(many) == 5
    assert max(map(utf16_length, many)) <= 75


def test_where_there_are_no_buttons_the_choices_are_a_list():
    choices = ("UK staff", "US staff")
    checked = CheckedAnswer([Sentence("", "Which?", (), (), False)], choices=choices)
    answer = Answer(checked.markdown(), "none", choices=choices)
    listed = "Which?\n\n1. UK staff\n2. US staff"
    assert answer_output.as_text(answer) == as_post(answer, None, False).text == listed
    assert answer_output.as_json(answer)["choices"] == list(choices)
    assert without_choice_list(listed, choices) == "Which?"
