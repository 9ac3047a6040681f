"""How findings are graded and shown."""

from core.chat.platform import Finding


class Note(Finding):
    """Worth knowing, but the bot works, so it is no failure."""


def grade(finding: Finding) -> str:
    return "note" if isinstance(finding, Note) else "fail" if finding.fix else "ok"


def as_text(finding: Finding) -> str:
    mark = grade(finding).replace("fail", "FAIL")
    lines = [*f"{finding.subject}: {finding.detail}".splitlines(), *finding.fix.splitlines()]
    return f"{mark:<6}" + "\n      ".join(lines)
