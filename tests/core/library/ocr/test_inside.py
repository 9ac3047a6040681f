"""The files inside a mail or a zip get OCR and the second pass, as those in the folder do."""

from core.access import Scope
from core.library.attachments import PICTURES_WHILE_WAITING
from tests.core.library.readers.files import pdf, scanned, zipped
from tests.core.library.readers.test_containers import TOKEN, mail
from tests.core.library.readers.test_pdf import edited
from tests.core.library.readers.test_pdf_layout import BODY, cells

PHOTO = scanned(pdf([(10, 30, "Signed")], size=(100, 60)))
SCAN = edited(pdf(BODY, []), lambda pages: pages[1].insert_image(pages[1].rect, stream=PHOTO))


def ruled(document):
    for y in (86, 106, 146, 166, 186):
        document[0].draw_line((72, y), (292, y))
    for x in (72, 182, 292):
        document[0].draw_line((x, 86), (x, 186))


async def passages(library, path):
    document = await library.catalog.document(Scope(), path)
    return {p.locator: p for p in await library.catalog.passages(Scope(), document)}


async def test_a_scan_and_a_table_in_a_mail_in_a_zip_are_read(library_with, ocr_server, folder):
    rows = [["Role", "Duty"], ["Head of", "Signs"], ["Finance", "Budgets"], ["Clerk", "Files"]]
    roles = edited(pdf([*cells([*rows, ["Porter", "Locks"]]), *BODY]), ruled)
    letter = mail("Lease", "See these.", lease_pdf=SCAN, roles_pdf=roles)
    (folder / "post.zip").write_bytes(zipped({"a.eml": letter, "copy.pdf": SCAN}))
    scan = "a.eml > Lease > Attachment: lease.pdf > page 2"
    table = "a.eml > Lease > Attachment: roles.pdf > page 1"
    async with library_with(server_url=ocr_server.url) as library:
        await library.indexer.sync()
        before, status = await passages(library, "post.zip"), await library.folder_status(Scope())
        assert "has not been read⟧" in before[scan].text and before[table].is_provisional
        assert (status.ocr_waiting, status.layout_waiting) == (1, 1)

        await library.indexer.finish()
        after, status = await passages(library, "post.zip"), await library.folder_status(Scope())
        assert after[scan].text == after["copy.pdf > page 2"].text == "page 2\nSigned in Lyon"
        assert "Head of Finance | Signs Budgets" in after[table].text
        assert not after[table].is_provisional and len(ocr_server.pages) == 1
        assert (status.ocr_waiting, status.layout_waiting, status.incomplete) == (0, 0, {})


async def test_what_is_unread_doubtful_or_secret_inside_is_said(library_with, ocr_server, folder):
    def with_text_layer(document):
        document[0].insert_image(document[0].rect, stream=PHOTO, keep_proportion=False)
        document[0].insert_text(BODY[0][:2], BODY[0][2], render_mode=3)

    (folder / "a.eml").write_bytes(mail("Keys", "Lunch is at noon.", key_png=PHOTO))
    (folder / "old.pdf").write_bytes(edited(pdf([]), with_text_layer))
    (folder / "old.zip").write_bytes(zipped({"b.pdf": (folder / "old.pdf").read_bytes()}))
    async with library_with(enabled=False) as library:
        await library.indexer.sync()
        said = (await library.folder_status(Scope())).incomplete
        assert said["a.eml"] == "attachment key.png: scanned, and OCR is turned off"
        assert "another program read" in said["old.pdf"] and "is a scan" in said["old.zip"]

    ocr_server.reply["results"][0]["text"] = TOKEN
    async with library_with(server_url=ocr_server.url) as library:
        await library.indexer.finish()
        text = str(await passages(library, "a.eml"))
        assert "Lunch is at noon." in text and "held back" in text and TOKEN not in text
        assert "held back" in (await library.folder_status(Scope())).incomplete["a.eml"]


async def test_an_attached_zip_has_only_its_first_pictures_read(library_with, ocr_server):
    photos = {f"{n}.png": PHOTO + bytes(n) for n in range(PICTURES_WHILE_WAITING + 1)}
    async with library_with(server_url=ocr_server.url) as library:
        added = await library.attachments.add(Scope("s"), "m", "ann", "a.zip", zipped(photos))
    *read, unread = added.passages
    assert all("Signed in Lyon" in passage.text for passage in read) and "not been" in unread.text
    assert added.problem == "8.png: scanned, and OCR has not read it"
