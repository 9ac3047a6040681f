"""The bounds on one answer."""

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from core.llm.messages import Effort
from core.options import Options


class AgentOptions(Options):
    effort: Effort = "medium"
    """How hard the model thinks: "low", "medium" or "high"."""
    passages: PositiveInt = 8
    """How many passages a search gives the model."""
    max_turns: PositiveInt = 6
    """Rounds of tool calls for one question, after which the model answers from what it has."""
    max_tokens: PositiveInt = 80_000
    """The size of a request at which the model answers from what it has."""
    max_seconds: PositiveFloat = 90
    """The time after which the model answers from what it has."""
    judgement_seconds: PositiveFloat = 5
    """How long a question waits for one judgement by the cheap model, before it goes on without."""
    check_sentences: bool = True
    """Whether the cheap model reads each answer beside its quotes before it goes out."""
    request_tokens: int = Field(default=150_000, ge=20_000)
    """The size that no request passes. Longer passages and tool results are cut, and say so."""
    max_summary_usd: NonNegativeFloat = 0.25
    """The most that a question may cost by reading a long document or a folder in parts."""
    history_tokens: PositiveInt = 6000
    """The most that a session's earlier turns add to a request."""
    deep_factor: PositiveInt = 3
    """How many times the turns, tokens and seconds an answer gets when it is to be saved."""

    def deepened(self) -> "AgentOptions":
        """Return the higher bounds and effort for an answer that is to be saved."""
        bounds = ("max_turns", "max_tokens", "max_seconds")
        raised = {name: getattr(self, name) * self.deep_factor for name in bounds}
        return self.model_copy(update={**raised, "effort": "high"})
