import base64
import io

import pymupdf
import pytest
from PIL import Image

from core.access import Scope
from core.agent.citations.pictures import STAND_IN
from core.agent.preparation.outline_text import brief_outline
from core.library.library import LibraryOptions
from core.library.picture_views import PICTURE_BYTES, SIDE, encoded
from core.memory import descriptions
from tests.core.agent.conftest import pdf
from tests.core.library.readers.pictures import deck_with, png, word_with
from tests.servers.claude import Cite, Reply, Use

RED, BLUE, WHITE = (255, 0, 0), (0, 0, 255), (255, 255, 255)
TWO = {"image1.png": png("red"), "image2.png": png("blue")}


@pytest.fixture
def library_options():
    return LibraryOptions(search={"embedding_model": ""}, ocr={"enabled": False})


def images(value):
    """The images in a request's body, in order."""
    if isinstance(value, dict) and value.get("type") == "image":
        return [Image.open(io.BytesIO(base64.b64decode(value["source"]["data"])))]
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return [image for one in inner for image in images(one)]


def colours(request):
    return [image.getpixel((5, 5)) for image in images(request.body)]


async def test_each_kind_of_file_is_shown_and_cited_as_a_picture(ask, claude_server, put_files):
    files = {"a.pdf": pdf("One", "Two"), "b.png": png("blue", (4000, 100))}
    await put_files(files | {"c.docx": word_with(TWO), "d.pptx": deck_with(TWO)})
    for name, page, shown, place in [
        ("a.pdf", 2, [WHITE], (2, "page 2")),
        ("b.png", 1, [BLUE], (1, "page 1")),
        ("c.docx", 2, [BLUE], (None, "picture 2")),
        ("d.pptx", 2, [RED, BLUE], (2, "slide 2, picture 1")),
    ]:
        claude_server.script(Use("look", document=name, page=page), Cite("It is 47%.", STAND_IN))
        answer = await ask("Hello")
        request = claude_server.requests[-1]
        assert colours(request) == shown
        assert all(max(image.size) <= SIDE for image in images(request.body))
        (cited,) = answer.citations
        assert (cited.kind, cited.path, (cited.page, cited.locator)) == ("picture", name, place)
        assert (answer.text, answer.trace.flawed) == ("It is 47%. [1]", False)


async def test_what_cannot_be_shown_is_explained(ask, claude_server, put_files, folder):
    files = {"a.pdf": pdf("One"), "b.pdf": pdf("Old"), "c.md": "Words.", "d.pptx": deck_with(TWO)}
    await put_files(files | {"hr/e.png": png()})
    (folder / "b.pdf").write_bytes(pdf("Not indexed yet"))
    calls = [("a.pdf", 2), ("b.pdf", 1), ("c.md", 1), ("d.pptx", 1), ("hr/e.png", 1)]
    claude_server.script(Reply(*(Use("look", document=d, page=p) for d, p in calls)), "Nothing.")
    await ask("Hello", scope=Scope(hidden=("hr",)))
    assert not images(claude_server.requests[-1].body)
    assert claude_server.requests[-1].tool_results == [
        "There is no page 2. a.pdf ends on page 1.",
        "Could not show b.pdf: it has just changed.",
        "c.md has no picture that can be shown. Use read for its text.",
        "There is no picture there. d.pptx has: slide 2, picture 1; slide 2, picture 2.",
        "There is no such document. List the documents, or search.",
    ]


async def test_one_answer_gets_only_so_many_pictures(ask, claude_server, put_files):
    await put_files({"d.pptx": deck_with({f"image{n}.png": png() for n in range(1, 6)})})
    claude_server.script(Reply(*[Use("look", document="d.pptx", page=2)] * 5), "Nothing.")
    await ask("Hello", options={"max_tokens": 150_000})
    request = claude_server.requests[-1]
    assert len(images(request.body)) == 16
    assert "Not shown: pictures 5." in request
    assert "At most 16 pictures" in request


async def test_a_corner_is_enlarged(ask, claude_server, put_files):
    image, data = Image.new("RGB", (400, 400), "red"), io.BytesIO()
    image.paste("blue", (150, 150, 400, 400))
    image.save(data, "PNG")
    await put_files({"a.png": data.getvalue()})
    claude_server.script(
        Use("look", document="a.png", part="bottom right"), Cite("Blue.", STAND_IN)
    )
    await ask("Hello")
    assert colours(claude_server.requests[-1]) == [BLUE]
    for request in (claude_server.requests[-1], claude_server.judged[-1]):
        assert "a.png, page 1, only its bottom right corner, enlarged" in request


async def test_a_chart_among_the_best_hits_comes_with_the_question(
    ask, claude_server, put_files, folder
):
    with pymupdf.open(stream=pdf("Staff numbers", "Zebra sales by year")) as document:
        document[1].insert_image((72, 220, 472, 520), stream=png("blue"))
        for at, label in enumerate(("10", "20", "30")):
            document[1].insert_text((150, 300 + 50 * at), label)
        await put_files({"a.pdf": document.tobytes()})
    claude_server.script(Cite("They were 47.", STAND_IN))
    answer = await ask("What were zebra sales?")
    assert [(c.kind, c.page) for c in answer.citations] == [("picture", 2)]
    assert (answer.trace.model_calls, len(images(claude_server.judged[-1].body))) == (1, 1)

    # An answer that does not cite the picture is checked as if there were none.
    claude_server.script(*[Reply(Cite("There are sales.", "Zebra"), " They were 47.")] * 2)
    assert (await ask("What were zebra sales?")).trace.failed_checks == ["47"]
    assert not images(claude_server.judged[-1].body)

    (folder / "a.pdf").write_bytes(pdf("Not indexed yet"))
    await ask("What were zebra sales?")
    assert not images(claude_server.requests[-1].body)


async def test_pages_that_lie_apart_are_not_called_a_range(ask, claude_server, put_files):
    await put_files({"a.pdf": pdf(*"ABCDEFG")})
    read = Use("read", document="a.pdf", pages="1-2, 7")
    claude_server.script(read, Reply(read, Use("look", document="a.pdf", pages="1-2, 5-7")), "No.")
    await ask("Hello")
    assert "a.pdf, pages 1-2, 7 is already above" in claude_server.requests[-1]
    assert "a.pdf, page 1; page 2; page 5, shown small" in claude_server.requests[-1]


async def test_any_part_of_a_turned_page_is_enlarged(ask, claude_server, put_files):
    with pymupdf.open(stream=pdf("One")) as document:
        document[0].draw_rect((0, 0, 60, 60), color=None, fill=(0, 0, 1))
        document[0].set_rotation(90)
        await put_files({"a.pdf": document.tobytes()})
    calls = [Use("look", document="a.pdf", area=area) for area in ([95, 0, 100, 5], [9, 9, 1, 1])]
    claude_server.script(Reply(*calls), "Nothing.")
    await ask("Hello")
    (image,) = images(claude_server.requests[-1].body)
    assert (image.getpixel((5, 5)), max(image.size)) == (BLUE, SIDE)
    assert "at least 2 apart" in claude_server.requests[-1]


async def test_many_pages_come_as_contact_sheets_and_each_can_be_cited(
    ask, claude_server, put_files, library
):
    await put_files({"a.pdf": pdf(*map(str, range(50)))})
    claude_server.script(Use("look", document="a.pdf", pages="1-99"), Cite("One.", STAND_IN))
    (cited,) = (await ask("Hello")).citations
    request, check = claude_server.requests[-1], claude_server.judged[-1]
    assert [max(image.size) <= SIDE for image in images(request.body)] == [True] * 4
    assert "page 37 to page 48" in request and "Not shown: page 49 to page 50." in request
    assert (cited.kind, cited.locator) == ("picture", "page 1")
    assert images(check.body) == images(request.body)

    scope, pictures = Scope(session="one"), {f"image{n}.png": png("red") for n in range(1, 7)}
    await library.attachments.add(scope, "message", "person", "b.docx", word_with(pictures))
    claude_server.script(Use("look", document="b.docx", pages="1-6"), "Nothing.")
    await ask("Hello", scope=scope)
    sheets = images(claude_server.requests[-1].body)
    assert [sheet.getpixel((50, 50)) for sheet in sheets] == [RED, RED]


def test_a_picture_that_will_not_compress_is_made_smaller():
    noise = Image.merge("RGB", [Image.effect_noise((1400, 1400), 200)] * 3)
    assert len(encoded(noise, SIDE).data) <= PICTURE_BYTES


async def test_an_attachment_is_shown_in_its_session_and_goes_with_its_message(
    ask, claude_server, library, db
):
    scope = Scope(session="one")
    for name, data in {"a.docx": word_with(TWO), "b.pdf": pdf("One"), "c.txt": b"Words."}.items():
        await library.attachments.add(scope, "message", "person", name, data)
    calls = Reply(Use("look", document="a.docx", page=2), Use("look", document="b.pdf"))
    claude_server.script(calls, Cite("It is blue.", STAND_IN))
    (cited,) = (await ask("Hello", scope=scope)).citations
    assert colours(claude_server.requests[-1]) == [BLUE, WHITE]
    assert (cited.kind, cited.path, cited.is_attached) == ("picture", "a.docx", True)
    claude_server.script(calls, "Nothing.")
    await ask("Hello", scope=Scope(session="two"))
    assert not images(claude_server.requests[-1].body)
    assert await db.value("SELECT count(*) FROM attachment_files") == 2
    await library.attachments.remove_message("message")
    assert await db.value("SELECT count(*) FROM attachment_files") == 0


async def test_the_sentence_check_sees_the_very_picture_that_is_cited(ask, claude_server, library):
    scope = Scope(session="one")
    first = await library.attachments.add(scope, "one", "person", "image.png", png("red"))
    await library.attachments.add(scope, "two", "person", "image.png", png("blue"))
    claude_server.script(Cite("It is red.", STAND_IN))
    (cited,) = (await ask("What colour is the first?", scope=scope)).citations
    assert cited.attachment == first.id
    assert colours(claude_server.judged[-1]) == [RED]


async def test_an_outline_says_where_the_pictures_stand(ask, claude_server, put_files, library):
    await put_files({"d.pptx": deck_with(TWO)})
    claude_server.script(Use("outline", document="d.pptx"), "Nothing.")
    await ask("Hello")
    assert "⟦picture 1⟧ on page 2, ⟦picture 2⟧ on page 2" in claude_server.requests[-1]
    sections = await library.catalog.outline(Scope(), *await library.catalog.documents(Scope()))
    assert "p2: Slide 2; ⟦picture 1⟧; ⟦picture 2⟧" in brief_outline(sections, 1000)


async def test_a_description_finds_a_picture_and_is_never_evidence(
    ask, claude, claude_server, put_files, library
):
    def describe(request):
        return {"description": "Flowchart of 47 zebras" if colours(request) == [RED] else ""}

    claude_server.structured = describe
    await put_files(
        {"a.docx": word_with(TWO), "hr/b.docx": word_with({"image1.png": png("green")})}
    )
    for _ in range(2):
        assert await descriptions.make_missing(library, Scope(hidden=("hr",)), claude)
    assert [colours(request) for request in claude_server.requests] == [[RED], [BLUE]]
    (hit,) = await library.search.find(Scope(), "zebras")
    assert (hit.document.path, "zebras" in hit.passage.text) == ("a.docx", False)

    claude_server.script(*[Cite("It is a flowchart.", "⟦picture 1⟧")] * 2)
    answer = await ask("Where are the zebras?")
    assert "no evidence: Flowchart of 47 zebras" in claude_server.requests[-1].results[0]["title"]
    assert ("⚠" in answer.text, answer.citations) == (True, ())

    claude_server.script(*[Cite("There are 47 zebras.", "The warehouse")] * 2)
    assert (await ask("Where are the zebras?")).trace.failed_checks == ["47"]


async def test_descriptions_stop_at_the_budget_and_survive_a_new_reading(
    claude, claude_server, put_files, library, monkeypatch
):
    claude_server.structured = lambda request: {"description": "A zebra"}
    await put_files({"a.docx": word_with({"image1.png": png()})})
    with monkeypatch.context() as patch:
        patch.setitem(claude.ledger.caps, "background", 0)
        assert not await descriptions.make_missing(library, Scope(), claude)
    assert not claude_server.requests
    for version in (98, 99):
        monkeypatch.setattr("core.library.readers.registry.READER_VERSION", version)
        await library.indexer.sync()
        assert await descriptions.make_missing(library, Scope(), claude)
        assert await library.search.find(Scope(), "zebra")
    assert len(claude_server.requests) == 1


async def test_an_attached_pdf_with_a_file_inside_keeps_all_its_pages(ask, claude_server, library):
    with pymupdf.open(stream=pdf("One", "Two", "Three")) as document:
        document.embfile_add("notes.txt", b"Words inside.")
        data = document.tobytes()
    scope = Scope(session="one")
    await library.attachments.add(scope, "message", "person", "a.pdf", data)
    claude_server.script(Use("look", document="a.pdf", pages="1-3"), "Nothing.")
    await ask("Hello", scope=scope)
    assert len(images(claude_server.requests[-1].body)) == 3


async def test_reading_pages_of_an_attached_picture_points_to_look(ask, claude_server, library):
    scope = Scope(session="one")
    await library.attachments.add(scope, "message", "person", "a.png", png("red"))
    claude_server.script(Use("read_whole", document="a.png", pages="1"), "Nothing.")
    await ask("Hello", scope=scope)
    assert "If it is a picture, use look." in claude_server.requests[-1]
