import pytest

from core.access import Scope

OTHERS = {
    "parking.md": "# Parking\n\nThe garage is open to all of the staff.",
    "kitchen.md": "# Kitchen\n\nThe dishwasher is emptied in the morning.",
}


@pytest.mark.parametrize(
    ("text", "question"),
    [
        ("Expenses are reimbursed in the next month.", "reimbursing an expense"),
        ("Die Verträge werden von der Leitung unterschrieben.", "Vertrag"),
        ("Die Reisekostenabrechnung ist bis zum Monatsende fällig.", "Wo ist die Abrechnung?"),
        ("Les congés sont accordés par le responsable de l'équipe.", "conge"),
        ("Все сотрудники получают ноутбуки, и это не обсуждается.", "ноутбук сотрудника"),
        ("Pracownikom przysługuje urlop w Łodzi.", "pracownik lodzi"),
        ("员工每年享有二十天带薪年假。", "年假有多少天？"),
        ("経費の精算は月末までに提出してください。", "経費精算の締め切り"),
        ("직원은 매년 연차휴가를 받습니다.", "연차휴가는 며칠인가요?"),
        ("พนักงานได้รับวันลาพักร้อนสิบวัน", "วันลาพักร้อน"),
        ("Reimbursement takes a week.", "reimbursment"),
        ("Vacation is booked online.", "vacaiton"),
    ],
)
async def test_text_is_found_in_its_language_and_despite_a_typo(put_files, finds, text, question):
    await put_files(OTHERS | {"x.txt": text})
    assert await finds(question) == ["x.txt"]


@pytest.mark.parametrize(
    ("right", "wrong", "asked"),
    [
        ("SKU-4471", "SKU-4472 and bin 4471", "sku-4471"),
        ("SKU-4471", "SKU-4472", "SKU4471"),
        ("clause 101(2)(a)", "clause 2, clause 101", "clause 101(2)"),
        ("ERR_CONN_RESET", "reset conn err", "ERR_CONN_RESET"),
        ("INV-2024-0042", "INV-2023-0042 of 2024", "INV-2024-0042"),
    ],
)
async def test_a_code_is_found_exactly(put_files, finds, right, wrong, asked):
    decoys = {f"{n}.txt": f"Stock details {'!' * n}: {wrong}. Stock details." for n in range(8)}
    await put_files(
        decoys | {"right.txt": f"We once wrote a long and rambling note on {right} here."}
    )
    assert (await finds(f"stock details {asked}"))[0] == "right.txt"


async def test_a_figure_in_a_table_is_found(put_files, finds):
    await put_files(OTHERS | {"x.csv": "Item,Amount\nDesk,1204.50\nChair,88\n"})
    assert await finds("What cost 1,204.50?") == ["x.csv"]


async def test_figures_do_not_make_a_table_rank_below_prose(put_files, finds):
    wide = "".join(f"| total | {' | '.join([str(n)] * 30)} |\n" for n in range(3))
    await put_files(
        {
            "table.md": f"| Turnover {'| 1 ' * 30}|\n{'|---' * 31}|\n{wide}",
            "prose.md": "Turnover was discussed briefly among many other matters at lunch.",
        }
    )
    assert await finds("turnover") == ["table.md", "prose.md"]


async def test_a_passage_is_found_by_the_headings_above_it(library, put_files):
    await put_files(
        {"x.md": "# Sabbaticals\n\nAsk early.\n\n## Length\n\nThree months.\n\n## Pay\n\nNone."}
    )
    hits = await library.search.find(Scope(), "sabbatical length")
    assert "Three months" in hits[0].passage.text
    assert len(hits) == 3


async def test_words_side_by_side_count_for_more(put_files, finds):
    await put_files({"a.txt": "sheet music, bank balance", "b.txt": "bank music, balance sheet"})
    assert await finds("balance sheet") == ["b.txt", "a.txt"]


@pytest.mark.parametrize(
    "question",
    [
        '"garage',
        "text:garage AND NOT (parking",
        "-garage^9 OR [a TO z] * ~2",
        "garage \x00 \ud83d",
        "garage'; DROP TABLE passages; --",
        "garage " + "x" * 100_000,
        "garage " * 50_000,
    ],
    ids=range(7),
)
async def test_whatever_is_typed_is_text(put_files, finds, question):
    await put_files(OTHERS)
    assert await finds(question) == ["parking.md"]


@pytest.mark.parametrize("question", ["", "  ", "???", "what is the", "zebra"])
async def test_nothing_is_found_without_a_word_in_common(put_files, finds, question):
    await put_files(OTHERS)
    assert await finds(question) == []


async def test_a_follow_up_leans_on_the_thread_and_a_new_subject_does_not(put_files, finds):
    await put_files(
        OTHERS | {"a.txt": "Laptops cost 900 euros.", "b.txt": "Monitors cost 200 euros."}
    )
    history = [("user", "Can I get a monitor?"), ("assistant", "Yes.")]
    assert (await finds("What does it cost?", history=history))[0] == "b.txt"
    assert (await finds("Who empties the dishwasher?", history=history))[0] == "kitchen.md"


async def test_one_long_document_leaves_room_for_others(put_files, finds):
    long = "".join(f"# Part {n}\n\nBadge badge badge.\n\n" for n in range(9))
    await put_files({"long.md": long, "short.md": "Ask the front desk about a badge or a key."})
    assert "short.md" in await finds("badge", limit=5)


async def test_the_limit_is_kept_however_large(put_files, finds):
    await put_files({f"{n}.txt": f"Badge number {n}" for n in range(120)})
    assert [len(await finds("badge", limit=n)) for n in (0, 3, 100, 10**12)] == [0, 3, 100, 120]


@pytest.mark.parametrize("batch", [1, 3, 4])
async def test_every_occurrence_is_counted_in_batches(library, put_files, monkeypatch, batch):
    monkeypatch.setattr("core.library.search.keyword.occurrences.HITS", batch)
    for n in range(3):
        await put_files({f"{n}.md": f"# Yard {n}\n\nA yak, a yak.\n\n# Barn\n\nOne more yak."})
    listing = await library.search.occurrences(Scope(), ["yak"], (), slice(None))
    assert [(one.count, len(one.places)) for one in listing.documents] == [(3, 2)] * 3


@pytest.mark.parametrize("few", [0, 5000])
async def test_words_that_stand_together_rank_first(put_files, finds, monkeypatch, few):
    monkeypatch.setattr("core.library.search.keyword.bm25.FEW_PASSAGES", few)
    await put_files(
        {"a.txt": "Leave early, parental help.", "b.txt": "Early help, parental leave."}
    )
    assert await finds("parental leave") == ["b.txt", "a.txt"]
