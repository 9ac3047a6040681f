from benchmarks.faults import WRONG, fault_run


async def test_no_question_is_lost_doubled_or_reordered_through_kills_and_faults(tmp_path):
    count = await fault_run(tmp_path, questions=60, kills=2, seconds=12, seed=7)
    assert {name: count[name] for name in WRONG} == dict.fromkeys(WRONG, 0)
    assert count["answered"] > 50
    assert count["kills"] == 2
