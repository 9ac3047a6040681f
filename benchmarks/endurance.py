"""20,000 different questions, as fast as the service takes them."""

from pathlib import Path

from benchmarks.load import Load, warm_service
from benchmarks.results import Result


async def measure(data: Path) -> list[Result]:
    async with warm_service(data) as (_, load):
        return await many_questions(load)


async def many_questions(load: Load) -> list[Result]:
    await load.flood(2000)
    warm = load.megabytes()
    rate = await load.flood(18_000)
    after = load.megabytes()
    return [
        Result(
            "Memory after 20,000 questions",
            *(f"{after:.0f} MB", f"{warm:.0f} MB after 2,000 ({after / warm:.2f}x)"),
            *("at most 1.1x", after <= 1.1 * warm),
        ),
        Result(
            "The ceiling of one process, with an instant model",
            *(f"{rate:.0f} answers a second", "Slack delivers about 8", "above 20", rate > 20),
        ),
    ]
