"""Collects the files that go with an answer, within what its place takes."""

from core.agent.context import AnswerContext
from core.agent.question import FileRules
from core.agent.tools.tool import ToolError
from core.memory.answers import AnswerFile

MOST_FILES = 5


def add_file(context: AnswerContext, file: AnswerFile) -> None:
    """Add a file to the answer, in place of an earlier one of the same path or name."""
    key = file.path or file.name
    if key not in context.files and len(context.files) >= MOST_FILES:
        raise ToolError(f"At most {MOST_FILES} files go with one reply. Name the others.")
    context.files[key] = file
    context.trace.depends_on.add("files")


def too_large(rules: FileRules) -> str:
    """Word why a file that passes the size limit is not sent."""
    return f"it is larger than the {rules.max_bytes / 2**20:g} MB that I can post here"
