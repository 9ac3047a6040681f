"""What a benchmark reports. Each module has `async def measure(data: Path) -> list[Result]`."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Result:
    work: str
    measured: str
    baseline: str
    """Measured in the same run, with the ratio where one applies."""
    target: str
    met: bool
