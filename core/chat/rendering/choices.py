"""The choices that a question back offers, as a list in its text and as buttons."""

from collections.abc import Sequence

from core.chat.rendering.quoting import quoted

CHOICE = "choice-"
"""With its number, this names a choice's button on a platform."""
MOST_CHOICES = 5
"""One row of buttons on Discord."""
LONGEST_CHOICE = 75
"""The longest label of a button on Slack."""
WHOLE_ON_BUTTON = 30
"""A phone may cut a longer label short."""


def choice_list(choices: Sequence[str]) -> str:
    """Write the choices as a numbered list, to be added to the text. Without any it is empty."""
    lines = [f"{number}. {quoted(choice)}" for number, choice in enumerate(choices, 1)]
    return "\n\n" + "\n".join(lines) if lines else ""


def without_choice_list(markdown: str, choices: Sequence[str]) -> str:
    """Take the list out of a text that gets buttons, if those can say all that it does."""
    if any(len(choice) > WHOLE_ON_BUTTON for choice in choices):
        return markdown
    return markdown.replace(choice_list(choices), "")


def choice_number(button: str) -> int | None:
    """Return the number of the choice that a button stands for, if it is such a button."""
    numbers = {f"{CHOICE}{number}": number for number in range(1, MOST_CHOICES + 1)}
    return numbers.get(button)
