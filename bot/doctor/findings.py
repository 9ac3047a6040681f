"""How findings are graded and shown."""

from collections.abc import Sequence
from dataclasses import replace

from core.chat.platform import Advisory, Finding

__all__ = ["Advisory", "as_text", "grade", "without_secrets"]


def grade(finding: Finding) -> str:
    """Return the finding's status, as JSON gives it: `ok`, `note` or `fail`."""
    if isinstance(finding, Advisory):
        return "note"
    return "fail" if finding.fix else "ok"


def as_text(finding: Finding) -> str:
    """Format a finding as its status and detail, with the fix indented below."""
    label = grade(finding).replace("fail", "FAIL")
    lines = [*f"{finding.subject}: {finding.detail}".splitlines(), *finding.fix.splitlines()]
    return f"{label:<6}" + "\n      ".join(lines)


def without_secrets(finding: Finding, secrets: Sequence[str]) -> Finding:
    """Blank out keys, which a service's own message may repeat."""
    for secret in secrets:
        finding = replace(finding, detail=finding.detail.replace(secret, "[secret]"))
    return finding
