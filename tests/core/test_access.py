from hypothesis import given
from hypothesis import strategies as st

from core.access import Scope

PATHS = ["a", "a/b", "a/b/c", "ab", "d", "d/e"]
tops = st.lists(st.sampled_from(PATHS), max_size=2).map(tuple)
scopes = st.builds(
    Scope,
    audience=st.sampled_from(["open", "x"]),
    only=st.none() | tops,
    hidden=tops,
    lifted=st.sets(st.sampled_from([("a", "a/b"), ("a", "a/b/c"), ("d", "d/e")])).map(tuple),
)


def test_a_path_is_hidden_with_all_below_it_in_any_case():
    scope = Scope(hidden=("HR", "café"))
    assert not any(map(scope.sees, ["hr", "hr/pay.md", "cafe\u0301/menu.md"]))
    assert scope.sees("hrm/pay.md")
    assert not scope.sees("people/pay.md", kept_under="hr")


@given(scopes, scopes)
def test_a_scope_covers_another_only_if_it_sees_all_that_the_other_does(wide, narrow):
    if wide.covers(narrow):
        assert wide.hears(narrow.audience)
        assert all(wide.sees(f"{path}/file") for path in PATHS if narrow.sees(f"{path}/file"))


@given(scopes)
def test_a_scope_covers_itself(scope):
    assert scope.covers(scope)
