import io

import pytest
from PIL import Image

from core.learning.period import WEEK
from core.learning.report import chart, report_text
from core.learning.report.chart import draw
from core.memory.history import exchanges
from tests.core.learning.conftest import HOTELS, LEAVE
from tests.servers.claude import Cite, Use

PENSION = "Is there a pension?"
WRONG = {"verdict": "contradiction", "reason": "It says <b>*weeks*</b>."}
SOUND = {"verdict": "sound", "reason": "It agrees."}


async def test_a_quiet_week_is_one_line_and_no_call(team, claude_server):
    await team.dislike(await team.ask(LEAVE))
    await team.db.execute("UPDATE traces SET at = at - ?", WEEK + 60)
    await team.ask("Hello!")
    calls = claude_server.count
    [line] = report_text.summary(await team.review())
    assert "a quiet week" in line.text
    assert claude_server.count == calls


async def test_code_counts_the_week_beside_the_one_before(team, claude_server, folder):
    (folder / "broken.pdf").write_bytes(b"%PDF-1.4 broken")
    await team.desk.library.indexer.sync()
    await team.ask(PENSION)
    await team.db.execute("UPDATE traces SET at = at - ?", WEEK + 60)
    await exchanges.vote(team.db, (await team.ask(LEAVE)).id, "bo", is_up=True)
    await team.ask("That is wrong.", "bo", after=await team.ask(LEAVE, "bo"))
    await team.dislike(await team.ask(PENSION, "cy"))
    claude_server.script(
        Use("read", document="travel.md"),
        Cite("You get 52 days.", "25 days"),
        Cite("You get 25 days.", "25 days"),
    )
    await team.ask("What leave is there?")
    report = await team.review()
    figures = report.found.figures
    assert (figures.questions, figures.people, figures.sessions) == (5, 3, 4)
    assert figures.routes == {"sources": 2, "repeat": 1, "none": 2}
    assert (figures.unanswered, figures.failed_checks, figures.hit_rate) == (1, 1, 0.2)
    assert (figures.votes_up, figures.votes_down) == (1, 1)
    assert figures.cost_usd > 0
    page = (team.desk.home.outputs / "eval-report.md").read_text()
    assert "**5 questions** (up 4 on the week before) from 3 people" in page
    assert "**75% answered** (up 75 points)" in page
    assert "corrected in the thread (“That is wrong.”)" in page
    assert "that people corrected, starting with **leave.md**" in page
    assert "## Most read\n\n- leave.md: 3 questions" in page
    assert "misnamed.\n\n- travel.md: 1 question" in page
    assert "## Files that I cannot read\n\n- broken.pdf: damaged" in page
    [dated] = team.desk.home.outputs.glob("eval-report-20*.md")
    assert dated.read_text() == page


async def test_last_takes_the_latest_questions_whenever_they_were_asked(team, model):
    await team.dislike(await team.ask(LEAVE))
    await team.ask(HOTELS)
    await team.db.execute("UPDATE traces SET at = at - ?", 3 * WEEK)
    report = await team.review(last=1)
    assert [exchange.question for exchange in report.found.asked] == [HOTELS]
    assert not model.asked("Lessons")
    await team.review(last=2)
    assert model.asked("Lessons")


async def test_complaints_are_judged_first_then_a_sample_and_each_once(team, model):
    for number in range(4):
        await team.ask(f"{HOTELS} ({'abcd'[number]})")
    await team.ask(LEAVE)
    await team.ask("No, it is 30.", after=await team.ask("What leave is there?"))
    await team.ask(LEAVE, "bo")
    await team.dislike(await team.ask(LEAVE, "cy"))
    for _ in range(2):
        report = await team.review(sample=2)
    disliked, corrected, *sample = model.asked("Judgement")
    assert "What leave is there?" in corrected
    assert LEAVE in disliked
    assert "Everyone gets 25 days of leave a year." in disliked
    assert 1 <= len(sample) <= 2
    assert report.judged == 2 + len(sample)


async def test_an_answer_found_wrong_leaves_memory(team, model):
    await team.ask(LEAVE)
    await team.ask(HOTELS)
    model.says["Judgement"] = lambda case: WRONG if case["question"] == LEAVE else SOUND
    page = report_text.text_of(report_text.full(await team.review()))
    assert r"**Contradicts its source.** It says \<b>\*weeks\*\</b>." in page
    assert (await team.ask(LEAVE)).answer.route == "sources"
    assert (await team.ask(HOTELS)).answer.route == "repeat"


async def test_what_no_document_answers_is_grouped_by_topic(team, model):
    model.names_all("Pensions")
    for text, person in [(PENSION, "ada"), ("Retirement plan?", "bo"), (PENSION, "bo")]:
        await team.ask(text, person)
    await team.review()
    post = report_text.text_of(report_text.summary(await team.review()))
    assert "- **Pensions**: 3 questions from 2 people" in post
    assert "Write about **Pensions**. That would have answered 3 questions." in post
    assert len(model.asked("Topics")) == 1


async def test_the_chart_has_a_bar_for_each_day_and_topic(team, model):
    model.names_all("Pensions")
    for text in (LEAVE, LEAVE, PENSION):
        await team.ask(text)
    await team.db.execute("UPDATE traces SET at = at - 86400 WHERE id = 1")
    drawn = chart.chart_of(await team.review(timezone="UTC"))
    assert {kind: values[-2:] for kind, values in drawn.series.items()} == {
        "From memory": [0, 1],
        "From documents": [1, 0],
        "Unanswered": [0, 1],
    }
    assert drawn.topics == [("Pensions", 1)]


@pytest.mark.filterwarnings("error")
def test_the_chart_takes_any_name_as_text():
    topics = [(r"$\frac{1$ or $5^{", 3), ("育児休暇", 2), ("W" * 38, 1)]
    png = draw(chart.Chart("Questions", ["Mon"], {"Unanswered": [6]}, topics))
    assert Image.open(io.BytesIO(png)).size == (1430, 598)


async def test_a_file_s_name_stays_text(team, folder):
    (folder / "<img src=x>\x1b[2J.pdf").write_bytes(b"%PDF-1.4 broken")
    await team.desk.library.indexer.sync()
    await team.ask(LEAVE)
    await team.review()
    assert team.kept().count("<img") == team.kept().count(r"\<img") > 0
    assert "\x1b" not in team.kept()
