"""Words the numbers in reports and cards."""


def count(number: int, noun: str, plural: str = "") -> str:
    """Return a number with its noun, as in "1 question" or "2,500 questions"."""
    if number == 1:
        return f"1 {noun}"
    return f"{number:,} {plural or noun + 's'}"
