"""The bot's requests, as `doctor --live` sends them, through each of the SDK's clients."""

import sys
from pathlib import Path

import pytest
from azure.core.credentials import AccessToken
from azure.identity import CredentialUnavailableError

from bot.claude_wiring import make_claude
from bot.config.environment import read_environment
from bot.doctor.findings import as_text, grade, without_secrets
from bot.doctor.live_checks import check_models
from bot.doctor.settings_checks import check_choices
from bot.setup import load_setup
from core.agent.method import Method
from tests.servers.claude import Cite, ClaudeServer, Failure, Use
from tests.servers.claude_clouds import Bedrock, Foundry, Vertex
from tests.servers.claude_rules import all_blocks


def obliging(request):
    if request.tools == ["reply"]:
        return Use("reply", codes=["4711"])
    return Cite("It is 4711.", "4711") if request.results else Use("look_up")


@pytest.fixture
async def server():
    async with ClaudeServer() as server:
        server.respond = obliging
        yield server


@pytest.fixture
def failures(folder, db):
    """Check the models with these variables in `.env`, and return all that is not ok."""

    async def run(variables):
        Path(".env").write_text("".join(f"{key}={value}\n" for key, value in variables.items()))
        setup = load_setup(folder)
        claude = make_claude(setup, db)
        found = await check_models(claude)
        await claude.close()
        secrets = setup.environment.secrets
        return [as_text(without_secrets(f, secrets)) for f in found if grade(f) != "ok"]

    return run


@pytest.mark.parametrize("kind", [Bedrock, Vertex, Foundry])
async def test_a_cloud_takes_every_shape_and_explains_a_refusal(kind, server, failures, db):
    async with kind(server) as cloud:
        assert await failures(cloud.environment) == []
        assert server.count == 8
        assert 0 < await db.value("SELECT total(usd) FROM calls") < 0.05
        refused, _ = await failures(cloud.environment | {cloud.credential: "a-wrong-one"})
    assert "Access denied" in refused and "cloud credentials" in refused
    assert "a-wrong-one" not in refused


async def test_what_a_cloud_lacks_is_named(server, failures, monkeypatch):
    async with Vertex(server) as cloud:
        for variable in ("CLOUD_ML_REGION", "ANTHROPIC_VERTEX_PROJECT_ID"):
            assert variable in (await failures(cloud.environment | {variable: ""}))[0]
        monkeypatch.setitem(sys.modules, "google.auth", None)
        assert "threadlore[vertex]" in (await failures(cloud.environment))[0]


async def test_foundry_without_a_key_takes_azures_credentials(server, failures, monkeypatch):
    happened = []

    class Credential:
        is_signed_in = True

        async def get_token(self, *scopes, **_):
            if not self.is_signed_in:
                raise CredentialUnavailableError("Please run az login.")
            happened.append(scopes)
            return AccessToken("loopback-token", 2**32)

        async def close(self):
            happened.append("closed")

    monkeypatch.setattr("azure.identity.aio.DefaultAzureCredential", Credential)
    async with Foundry(server) as cloud:
        keyless = cloud.environment | {cloud.credential: ""}
        assert await failures(keyless) == []
        assert happened == [("https://ai.azure.com/.default",), "closed"]
        Credential.is_signed_in = False
        assert "az login" in (await failures(keyless))[0]
        monkeypatch.delitem(sys.modules, "core.llm.azure_sign_in")
        monkeypatch.setitem(sys.modules, "azure.identity", None)
        assert "threadlore[foundry]" in (await failures(keyless))[0]


async def test_a_key_that_needs_a_workspace(server, failures):
    server.workspace = "wrkspc_01"
    refused, _ = await failures(server.environment)
    assert "anthropic-workspace-id is required" in refused
    assert "Set ANTHROPIC_WORKSPACE_ID" in refused
    assert await failures(server.environment | {"ANTHROPIC_WORKSPACE_ID": "wrkspc_01"}) == []


async def test_each_shape_is_tried_and_reported_by_itself(server, failures):
    def fussy(request):
        if any(block["type"] == "image" for block in all_blocks(request.body)):
            return Failure(400, "images are turned off")
        is_first = request.tools == [tool.name for tool in Method().tools] and request.results
        return 'It is (cite index="0-0">4711' if is_first else obliging(request)

    server.respond, server.structured = fussy, lambda request: "Certainly!"
    first, pictures, *structured = await failures(server.environment)
    assert "first request: it wrote a citation's raw markup" in first
    assert "images are turned off" in pictures
    assert ["does not fit the schema" in line for line in structured] == [True, True]


def test_a_model_without_a_price_is_named_until_it_has_one(folder, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "unused")

    def notes(settings):
        load_setup(folder).home.settings.write_text(f'query_model = "our-own"\n{settings}')
        setup = load_setup(folder)
        found = check_choices(setup.environment, setup.settings)
        return [finding.subject for finding in found if "price" in finding.detail]

    assert notes("") == ["Model our-own"]
    assert notes('[[budget.prices]]\nmodel = "our-own"\ninput = 2\noutput = 10') == []


def test_another_programs_cloud_variable_is_no_misspelling():
    Path(".env").write_text("AWS_ACCESS_KEY=theirs\n")
    assert not read_environment().has_claude
