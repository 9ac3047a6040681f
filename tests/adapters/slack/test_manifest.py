from pathlib import Path

import yaml

from adapters.slack.manifest import SCOPES, manifest
from tests.servers import slack_rules

ROOT = Path(__file__).parents[3]


def test_the_deployed_manifest_is_the_programs():
    assert (ROOT / "deploy/slack-manifest.yaml").read_text() == manifest()


def test_the_manifest_asks_for_just_the_scopes_that_its_calls_and_events_need():
    app = yaml.safe_load(manifest())
    assert set(app["oauth_config"]["scopes"]["bot"]) == slack_rules.SCOPES
    assert {f"message.{kind}" for kind in slack_rules.KINDS} < set(
        app["settings"]["event_subscriptions"]["bot_events"]
    )


def test_the_manual_explains_every_scope():
    manual = (ROOT / "docs/slack.md").read_text()
    assert [scope for scope in SCOPES if f"`{scope}`" not in manual] == []
