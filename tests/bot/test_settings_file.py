import tomllib

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from bot.access.edits import AccessEdits
from bot.config.settings_file import SettingsFile
from bot.errors import UserError
from core.chat.names import Kind, Named

TOPS = [
    "",
    "# approvers = []\n",
    "approvers = []  # mine 1\n",
    'approvers = ["slack:U1", "slack:U2"]  # mine 1\n',
    'approvers = [\n  # mine 1\n  "slack:U1",\n  "slack:U2"  # mine 2\n  # mine 3\n]\n',
    'approvers = [ "slack:U1"\n  , "slack:U2"  # mine 1\n  ]\n',
    'approvers = [\n  "slack:U2", # mine 1\n  "slack:U1",\n  # mine 2\n]\n',
    'approvers = [ # mine 1\n  "slack:U1"]\n',
    'query_model = """\n[[served]]\n# approvers = []\n"""\n',
]
INLINE = 'served = [{place = "slack:T1"}]\nrestricted = [{path = "hr"}, {path = "b"}] # mine 4\n'
TABLES = [
    '[[served]]  # mine 5\nplace = "slack:T1"\nowner = "slack:U2"  # mine 6\n',
    "\n# mine 7\n[ocr]\n# approvers = []\nenabled = false\n",
    '  [[restricted]]\n  # mine 8\n  path = "./HR/"\n  people = ["slack:U1", "slack:U2"]\n',
    '\n# mine 9\n[[served]]\nplace = "discord:1"\n\n\n',
    '[[restricted]]\npath = "b"\n# mine 10\n',
]


@st.composite
def files(draw):
    tables = draw(st.lists(st.sampled_from(TABLES), unique=True))
    text = draw(st.sampled_from(TOPS)) + ("".join(tables) or draw(st.sampled_from(["", INLINE])))
    text = draw(st.sampled_from([text, text.rstrip("\n"), text.replace("\n", "\r\n")]))
    return draw(st.sampled_from(["", "\ufeff"])) + text


NAMES = st.just("") | st.text() | st.just('x\n[[served]]\rplace = "discord:9"\x7f\u2028\ud800')
STEPS = st.lists(st.sampled_from(["add", "remove", "restrict", "shut_out", "unrestrict", "owner"]))


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@example(text=TOPS[4], steps=["add", "remove"], name="")
@given(text=files(), steps=STEPS, name=NAMES)
def test_an_edit_changes_its_value_and_nothing_else_whatever_the_name(home, text, steps, name):
    home.settings.write_bytes(text.encode())
    expected = tomllib.loads(text.removeprefix("\ufeff"))
    new, old = Named("slack:U3", Kind.PERSON, name), Named("slack:U1", Kind.PERSON, "")
    for step in steps[:4]:
        edits = AccessEdits(SettingsFile(home), {})
        hr = next((e for e in expected.get("restricted", []) if e["path"] != "b"), None)
        if step == "add":
            edits.add("approvers", new)
            expected["approvers"] = list(dict.fromkeys([*expected.get("approvers", []), new.id]))
        elif step == "remove":
            edits.remove("approvers", old.id)
            expected["approvers"] = [one for one in expected.get("approvers", []) if one != old.id]
        elif step == "restrict":
            edits.restrict("hr", [new])
            if not hr:
                expected.setdefault("restricted", []).append(hr := {"path": "hr"})
            hr["people"] = list(dict.fromkeys([*hr.get("people", []), new.id]))
        elif step == "shut_out" and hr and "people" in hr:
            edits.shut_out("hr", old)
            hr["people"] = [one for one in hr["people"] if one != old.id]
        elif step == "unrestrict" and hr:
            edits.unrestrict("hr")
            expected["restricted"].remove(hr)
            if not expected["restricted"]:
                del expected["restricted"]
        elif step == "owner":
            edits.set_owner(Named("slack:T1", Kind.WORKSPACE, name), new)
            served = expected.setdefault("served", [])
            if all(entry["place"] != "slack:T1" for entry in served):
                served.append({"place": "slack:T1"})
            next(entry for entry in served if entry["place"] == "slack:T1")["owner"] = new.id
        edits.file.save()

    saved = home.settings.read_bytes().decode()
    assert tomllib.loads(saved.removeprefix("\ufeff")) == expected
    assert saved.startswith("\ufeff") == text.startswith("\ufeff")
    assert "\r\n" not in text or saved.count("\n") == saved.count("\r\n")
    rest = saved
    for line in text.removeprefix("\ufeff").splitlines():
        is_edited = any(word in line for word in ("slack:", "approvers", "restricted", "HR"))
        kept = line.partition("#")[2] if is_edited and "mine" in line else line * (not is_edited)
        assert kept.strip() in rest
        rest = rest[rest.index(kept.strip()) + len(kept.strip()) :]


def test_a_new_owner_takes_the_place_of_the_name_but_not_of_a_remark(home):
    home.settings.write_text('[[served]]\nplace = "slack:T1"\nowner = "slack:U1" # till May\n')
    place, earlier = Named("slack:T1", Kind.WORKSPACE, ""), None
    for owner in (Named("slack:U2", Kind.PERSON, "Bo"), Named("slack:U3", Kind.PERSON, "Cy")):
        edits = AccessEdits(SettingsFile(home), {})
        edits.set_owner(place, owner, earlier)
        edits.file.save()
        earlier = owner
    assert home.settings.read_text().endswith('owner = "slack:U3" # @Cy  # till May\n')


def test_neither_a_mistake_nor_another_editors_work_is_written_over(home):
    home.settings.write_text("")
    wrong, late = SettingsFile(home), SettingsFile(home)
    wrong.add_entry("served")["place"] = "slack:U1"
    with pytest.raises(UserError, match="not a server"):
        wrong.save()
    assert home.settings.read_text() == ""
    late.top("approvers")
    home.settings.write_text("# Written meanwhile.\n")
    with pytest.raises(UserError, match="changed meanwhile"):
        late.save()
    assert home.settings.read_text() == "# Written meanwhile.\n"
