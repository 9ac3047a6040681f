"""Why a call gave nothing. Each message is a plain cause that anyone may be shown."""

from typing import Literal

Trouble = Literal[
    "no_key",
    "not_set_up",
    "key_refused",
    "no_workspace",
    "no_credit",
    "no_model",
    "rate_limited",
    "down",
    "too_long",
    "rejected",
]
CAUSES: dict[Trouble, str] = {
    "no_key": "no Claude API key is set (ANTHROPIC_API_KEY)",
    "not_set_up": "the connection to Claude's cloud provider is not set up",
    "key_refused": "the Claude API key was refused",
    "no_workspace": "the Claude API key needs a workspace id (ANTHROPIC_WORKSPACE_ID)",
    "no_credit": "the Claude account is out of credit or at its spend limit",
    "no_model": "Claude does not offer the configured model",
    "rate_limited": "the Claude account is at its rate limit",
    "down": "Claude is not responding",
    "too_long": "the request was too long for Claude",
    "rejected": "Claude rejected the request",
}


class ClaudeError(Exception):
    """A call gave nothing that can be used. `kind` says why, for code to act on."""

    kind: str
    detail = ""
    """The API's or the SDK's own words. They may quote the request, so only `doctor` shows them."""


class ClaudeUnavailable(ClaudeError):
    """Claude could not be reached, or refused the request."""

    def __init__(self, kind: Trouble, detail: str = "") -> None:
        super().__init__(CAUSES[kind])
        self.kind = kind
        self.detail = detail


class OverBudget(ClaudeError):
    """A daily cap is reached, so the call was not made."""

    kind = "over_budget"


class UnusableOutput(ClaudeError):
    """Claude answered, but refused, was cut short or broke the schema."""

    kind = "unusable"


class OverRate(Exception):
    """A person has asked too many questions in the last hour."""

    def __init__(self, limit: int, minutes: int) -> None:
        wait = "a minute" if minutes == 1 else f"{minutes} minutes"
        super().__init__(
            f"You have reached the hourly limit of questions ({limit}). Try again in {wait}."
        )
        self.minutes = minutes
