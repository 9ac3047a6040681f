"""Who serves Claude: Anthropic itself, or one of three clouds, each through the SDK's client."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

ProviderName = Literal["anthropic", "bedrock", "vertex", "foundry"]
NEEDED_MODULES: dict[ProviderName, str] = {"bedrock": "boto3", "vertex": "google.auth"}
"""What each provider's optional extra installs. The extra has the provider's name."""


@dataclass(frozen=True, slots=True)
class Provider:
    """A provider, with what its client is told. The SDK finds all else in its usual places."""

    name: ProviderName = "anthropic"
    arguments: Mapping[str, str] = field(default_factory=dict, repr=False)
    """Arguments of a cloud's client, such as its region and credentials."""
    workspace_id: str = ""

    @property
    def is_cloud(self) -> bool:
        """A cloud has credentials of its own in place of the key, and no Models API."""
        return self.name != "anthropic"

    def model_id(self, model: str) -> str:
        """Return the provider's id for a model. An id in its own form is left as it is."""
        is_plain = model.startswith("claude-")
        return f"anthropic.{model}" if self.name == "bedrock" and is_plain else model

    def has_structured_output(self, model: str) -> bool:
        return not (self.name == "bedrock" and "claude-haiku-5-5" in model)
