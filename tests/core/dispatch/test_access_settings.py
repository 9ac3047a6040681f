import pytest
from pydantic import ValidationError

from core.dispatch.access_settings import Restricted, Served


@pytest.mark.parametrize(
    ("entry", "fields", "cause"),
    [
        (Served, {"place": "slack:U0LEAD", "paths": ["public"]}, "not a server, workspace or"),
        (Served, {"place": "discord-role:815", "paths": ["public"]}, "not a server, workspace or"),
        (Served, {"place": "slack:C0HELP", "owner": "slack:S0OPS"}, "must be a person"),
        (Served, {"place": "slack:C0HELP", "owner": "discord:4711"}, "must be a person"),
        (Restricted, {"path": "hr", "people": ["slack:C0ALL"]}, "not a person"),
        (Restricted, {"path": "hr", "channels": ["slack:U0HR"]}, "not a server, workspace or"),
    ],
)
def test_an_id_of_the_wrong_kind_is_refused(entry, fields, cause):
    with pytest.raises(ValidationError, match=cause):
        entry(**fields)
