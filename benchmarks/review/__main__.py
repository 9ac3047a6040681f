"""Plants conversations and reviews them: `python -m benchmarks.review OUT`.

The answers are planted too, so only the review calls the model. A run resumes where it stopped.
"""

import argparse
import asyncio
import logging
import tomllib
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from benchmarks.answer_quality import NO_KEY, has_key
from benchmarks.answers.runs import open_run
from benchmarks.results import Result
from benchmarks.review.scoring import complaint_results, gap_results, verdict_results
from bot.logs import start_logs
from core.access import OPEN, Scope
from core.chat import sessions
from core.chat.turns import Turn
from core.dispatch.jobs import weekly_report
from core.learning import judge, period
from core.learning.mining import feedback
from core.learning.options import ReviewOptions
from core.learning.report import chart, report_text
from core.llm.messages import CALL_SECONDS
from core.memory import notes
from core.memory.answers import Answer, Citation
from core.memory.history import exchanges, outdated_replies
from core.memory.history.exchanges import Exchange
from core.store.database import Queries

CONVERSATIONS = Path(__file__).with_name("conversations.toml")
HIDDEN = ("hr",)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.review")
    parser.add_argument("out", type=Path, help="where the folder, the home and the report go")
    parser.add_argument("--patience", type=float, help="seconds, in place of each time limit")
    parser.add_argument("--whole", action="store_true", help="also mine rules and make cards")
    arguments = parser.parse_args()
    start_logs(logging.WARNING, [])
    out = arguments.out.resolve()
    for result in (
        asyncio.run(_measure(out, arguments.patience, arguments.whole)) if has_key() else [NO_KEY]
    ):
        print(f"{result.work}: {result.measured}; {result.baseline}; target {result.target}")


async def _measure(out: Path, patience: float | None, is_whole: bool) -> list[Result]:
    data = tomllib.loads(CONVERSATIONS.read_text(encoding="utf-8"))
    for path, text in (data["documents"] | data["later_documents"]).items():
        (out / "docs" / path).parent.mkdir(parents=True, exist_ok=True)
        (out / "docs" / path).write_text(text, encoding="utf-8")
    async with open_run(out, out, out / "home", 1, patience) as run:
        db = run.desk.db
        if not await exchanges.last_id(db):
            async with db.transaction() as tx:
                await _plant(tx, data)
        options = ReviewOptions(previews=0, call_seconds=patience or CALL_SECONDS)
        review = weekly_report.review_of(run.desk, options, 0)
        week = period.past_week()
        found = await (review.run(week, []) if is_whole else review.read(week))
        report = await weekly_report.report_in(review, {}, Scope(hidden=HIDDEN), found)
        said = await feedback.said_about(db, found.asked, feedback.COMPLAINTS)
        verdicts = await judge.verdicts(db)
    (out / "post.md").write_text(report_text.text_of(report_text.summary(report)), "utf-8")
    (out / "report.md").write_text(report_text.text_of(report_text.full(report)), "utf-8")
    (out / "chart.png").write_bytes(chart.draw(chart.chart_of(report)))
    if found.stopped:
        raise SystemExit(f"The review stopped early, because {found.stopped}. Run it again.")
    noticed = {turn.text for turns in said.values() for turn in turns}
    complaints, others = ([t for _, t in data["follow_ups"][k]] for k in ("complaints", "others"))
    planted = [row["question"] for row in data["unanswered"] if row.get("is_gap")]
    given = {e.question: verdicts[e.id] for e in found.asked if e.id in verdicts}
    return [
        *complaint_results(noticed, complaints, others),
        *gap_results(report.missing, planted),
        *verdict_results(given, data["judged"]),
    ]


async def _plant(db: Queries, data: Mapping[str, Any]) -> None:
    """Store each conversation in a thread of its own, and approve the notes."""
    follow_ups = data["follow_ups"]["complaints"] + data["follow_ups"]["others"]
    # Sorting mixes the two kinds, so that their order tells the model nothing.
    for name, said in sorted(follow_ups, key=lambda pair: pair[1]):
        given = data["answers"][name]
        path = next(path for path, text in data["documents"].items() if given["text"] in text)
        cited: tuple[Citation, ...] = (Citation("passage", path, None, "", given["text"]),)
        answer = Answer(f"{given['text']} [1]", "sources", cited, declared="answered")
        await _thread(db, given["question"], answer, Turn("user", said, "asker"))
    for row in data["judged"]:
        cited = tuple(Citation("passage", path, None, "", q) for path, q in row["quotes"].items())
        answer = Answer(row["text"], "sources", cited, declared="answered")
        await _thread(db, row["question"], answer, Turn("user", "OK", "asker"))
    for row in data["unanswered"]:
        answer = Answer(row["reply"], "none", declared=row.get("outcome"))
        reply = Turn("user", row.get("colleague", ""), "colleague", "Sam Sample", addressed=False)
        await _thread(db, row["question"], answer, reply)
    for number, text in enumerate(data["notes"]):
        note = await notes.propose(db, f"note:{number}", Scope(hidden=HIDDEN), "lead", "Lee", text)
        await notes.decide(db, note.id, is_approved=True)


async def _thread(db: Queries, question: str, answer: Answer, then: Turn) -> None:
    session = f"thread:{await exchanges.last_id(db)}"
    scope = Scope(session, OPEN, None, HIDDEN)
    trace = await exchanges.add(db, session, scope, "asker", question, answer)
    # The same question counts as a repeat, so that its answer is judged once.
    exchange = Exchange(trace, 0, session, scope, "asker", question, answer)
    await outdated_replies.add(db, exchange, question, 0)
    await sessions.add_turn(db, session, Turn("user", question, "asker", message=session))
    await sessions.add_turn(db, session, Turn("assistant", answer.text, message="a", trace=trace))
    if then.text:
        await sessions.add_turn(db, session, replace(then, message=f"{session}:then"))


if __name__ == "__main__":
    main()
