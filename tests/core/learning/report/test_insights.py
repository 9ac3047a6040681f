import asyncio
import threading

from core.learning.report import report_files
from core.memory.guidelines import write_insights
from core.store.state import set_state


async def test_a_slow_write_of_older_insights_does_not_have_the_last_word(db, home, monkeypatch):
    has_begun, may_end = threading.Event(), threading.Event()

    def write_slowly(path, text):
        if "older" in text:
            has_begun.set()
            may_end.wait(30)
        write_insights(path, text)

    monkeypatch.setattr(report_files, "write_insights", write_slowly)
    await set_state(db, report_files.INSIGHTS, "older")
    slow = asyncio.create_task(report_files.show_insights(db, home))
    await asyncio.to_thread(has_begun.wait, 30)
    await set_state(db, report_files.INSIGHTS, "newer")
    await report_files.show_insights(db, home)
    may_end.set()
    await slow
    assert home.guidelines.read_text().split()[-1] == "newer"
