"""The environment variables that say where Claude is, and how to sign in there."""

from pydantic import Field, SecretStr

from bot.config.variables import Url, Variables, reveal
from core.llm.providers import Provider, ProviderName

CLIENT_ARGUMENTS: dict[ProviderName, dict[str, str]] = {
    "anthropic": {},
    "bedrock": {
        "aws_region": "aws_region",
        "aws_profile": "aws_profile",
        "aws_access_key_id": "aws_access_key",
        "aws_secret_access_key": "aws_secret_key",
        "aws_session_token": "aws_session_token",
        "aws_bearer_token_bedrock": "api_key",
    },
    "vertex": {
        "cloud_ml_region": "region",
        "anthropic_vertex_project_id": "project_id",
        "cloudsdk_auth_access_token": "access_token",
    },
    "foundry": {"anthropic_foundry_resource": "resource", "anthropic_foundry_api_key": "api_key"},
}
"""Each cloud's variables, with its client's names for them. The SDK itself reads no `.env`."""


class ClaudeVariables(Variables):
    anthropic_api_key: SecretStr | None = None
    """Without it or a cloud provider, the bot replies with the best passages."""
    anthropic_workspace_id: str = Field(default="", pattern=r"^[A-Za-z0-9_-]*$")
    """The workspace, for a key that is not scoped to one."""
    anthropic_base_url: Url | None = None
    """Another address for the Claude API, whichever the provider."""
    threadlore_provider: ProviderName = "anthropic"
    """Who serves Claude: `anthropic` (the default), `bedrock`, `vertex` or `foundry`."""
    aws_region: str | None = None
    """Bedrock: the region."""
    aws_profile: str | None = None
    """Bedrock: a profile in the AWS configuration."""
    aws_access_key_id: SecretStr | None = None
    """Bedrock: an access key. With none given, the machine's AWS credentials are used."""
    aws_secret_access_key: SecretStr | None = None
    """Bedrock: that key's secret."""
    aws_session_token: SecretStr | None = None
    """Bedrock: the token of a temporary key."""
    aws_bearer_token_bedrock: SecretStr | None = None
    """Bedrock: an API key, in place of AWS credentials."""
    cloud_ml_region: str | None = None
    """Vertex: the region, or `global`."""
    anthropic_vertex_project_id: str | None = None
    """Vertex: the Google Cloud project."""
    cloudsdk_auth_access_token: SecretStr | None = None
    """Vertex: a short-lived token. Without it, Google's default credentials are used."""
    anthropic_foundry_resource: str | None = None
    """Foundry: the name of the resource."""
    anthropic_foundry_api_key: SecretStr | None = None
    """Foundry: the resource's key. Without it, Azure's default credentials are used."""

    @property
    def has_claude(self) -> bool:
        """Whether there is a key or a cloud provider."""
        return bool(self.anthropic_api_key) or self.claude_provider.is_cloud

    @property
    def claude_provider(self) -> Provider:
        arguments = {}
        for variable, argument in CLIENT_ARGUMENTS[self.threadlore_provider].items():
            if value := getattr(self, variable):
                arguments[argument] = reveal(value) if isinstance(value, SecretStr) else value
        return Provider(self.threadlore_provider, arguments, self.anthropic_workspace_id)
