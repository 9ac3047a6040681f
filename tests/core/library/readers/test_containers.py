from email.message import EmailMessage

import pymupdf
import pytest
from compressed_rtf import compress

from core.library.readers.containers import sections
from core.library.reading import Unreadable
from tests.core.library.readers.files import lines, locator_of, pdf, read, sample, zipped
from tests.core.library.readers.outlook_files import compound, properties

RATES = pdf([(72, 72, "Cover")], [(72, 72, "A hotel may cost 140 euros.")])
TOKEN = "ghp_" + "a1B2" * 9


def mail(subject, text, day=3, **attached):
    message = EmailMessage()
    message["From"], message["Subject"] = "Ada <ada@example.com>", subject
    message["Date"] = f"{day} Mar 2025 09:00:00 +0000"
    message.set_content(text)
    for name, data in attached.items():
        message.add_attachment(data, "application", "octet-stream", filename=name.replace("_", "."))
    return message.as_bytes()


def mailbox(*messages):
    return b"".join(b"From ada@example.com Mon Mar  3 09:00:00 2025\n%s\n" % m for m in messages)


def test_the_files_of_a_zip_are_its_sections():
    files = {
        "word/Laptops.md": "# Laptops\n\nThey last 40 months.",
        "rates.pdf": RATES,
        "Part-1.zip": zipped({"../Küche.html": "<p>Fridays are for cleaning.</p>"}),
        "__MACOSX/._rates.pdf": b"\0\5",
        "plan.dwg": b"\0",
        "broken.docx": b"\0\1\2",
    }
    reading = read("wiki.zip", zipped(files))
    assert locator_of("40 months", reading) == "word/Laptops.md > Laptops"
    assert locator_of("140 euros", reading) == "rates.pdf > page 2"
    assert locator_of("Fridays", reading) == "Part-1.zip > ../Küche.html"
    assert locator_of("plan.dwg (unsupported", reading) == sections.NOT_READ
    assert reading.problem == "broken.docx: damaged, or not a Word file despite its name"


@pytest.mark.parametrize(
    "secret",
    [
        {"app/.env": "DB=hunter2-9x"},
        {"passwords.csv": "site,word\nbank,hunter2-9x"},
        {"notes.txt": f"hunter2-9x {TOKEN}"},
        {"inner.zip": zipped({"a.eml": mail("Keys", "See.", a_txt=f"hunter2 {TOKEN}".encode())})},
    ],
)
def test_a_credential_inside_is_held_back_and_the_rest_is_read(secret):
    data = zipped(secret | {"lunch.txt": "Lunch is at noon."})
    text = "\n".join(lines("a.zip", data))
    assert "Lunch is at noon." in text
    assert "hunter2" not in text
    assert "held back as a credential" in read("a.zip", data).problem


def test_files_are_read_to_a_stated_depth():
    data = zipped({"4.txt": "Level 4."})
    for level in (3, 2, 1):
        data = zipped({f"{level}.txt": f"Level {level}.", "more.zip": data})
    found = [line for line in lines("a.zip", data) if line.startswith("Level")]
    assert found == ["Level 1.", "Level 2.", "Level 3."]
    assert "more than 3 files deep" in read("a.zip", data).problem


def test_the_limits_hold_for_all_depths_together(monkeypatch):
    inner = zipped({"a.txt": "word " * 120_000})
    assert read("a.zip", zipped({"1.zip": inner}), max_unpacked_mb=1).problem is None
    with pytest.raises(Unreadable, match="max_unpacked_mb"):
        read("a.zip", zipped({"1.zip": inner, "2.zip": inner}), max_unpacked_mb=1)
    monkeypatch.setattr(sections, "MAX_FILES", 2)
    with pytest.raises(Unreadable, match="more than 2 files"):
        read("a.zip", zipped({"1.zip": zipped({"a.txt": "A", "b.txt": "B"})}))


@pytest.mark.parametrize("cover", [[(72, 72, "Claims file")], []])
def test_the_files_inside_a_pdf_follow_its_pages(cover):
    with pymupdf.open(stream=pdf(cover)) as document:
        document.embfile_add("1", RATES, filename="rates.pdf", ufilename="rates.pdf")
        document[0].add_file_annot((300, 300), b"Floods are covered.", "cover.txt")
        reading = read("a.pdf", document.tobytes())
    assert locator_of("140 euros", reading) == "Attachment: rates.pdf > page 2"
    assert locator_of("Floods", reading) == "Attachment: cover.txt"


@pytest.mark.parametrize("newline", [b"\n", b"\r\n"])
def test_each_message_of_a_mailbox_is_a_section(newline):
    data = mailbox(
        mail("Budget", "Hello.\n\nFrom May it is 900.\n\n>From June it is 950.", rates_pdf=RATES),
        mail("Key", TOKEN),
        mail("Budget", "Agreed.", day=4),
    ).replace(b"\n", newline)
    reading = read("a.mbox", data)
    assert locator_of("From May it is 900.\nFrom June", reading) == "Budget (2025-03-03)"
    assert locator_of("140 e", reading) == "Budget (2025-03-03) > Attachment: rates.pdf > page 2"
    assert locator_of("Agreed.", reading) == "Budget (2025-03-04)"
    assert reading.problem == "message 2: held back as a credential: holds an access token"
    assert TOKEN not in str(reading.blocks)


def test_an_outlook_message_is_read_with_its_attachments_and_forwarded_messages():
    forwarded = {0x37: "Old", 0x1009: compress(rb"{\rtf1\ansi It was 800.\par}")}
    message = properties(
        {0x37: "Budget", 0x1000: "It is 900 €.", 0x0C1A: "Ada", 0x39: 133854660000000000}, 32
    ) | {
        "__recip_version1.0_#00000000": properties({0x0C15: 2, 0x3001: "Bo", 0x39FE: "b@b.test"}),
        "__attach_version1.0_#00000000": properties({0x3707: "rates.pdf", 0x3701: RATES}),
        "__attach_version1.0_#00000001": properties({0x3001: "Old"})
        | {"__substg1.0_3701000D": properties(forwarded, 24)},
    }
    reading = read("a.msg", compound(message))
    assert lines("a.msg", compound(message))[:5] == [
        "Budget",
        "From: Ada",
        "Cc: Bo <b@b.test>",
        "Date: Mon, 03 Mar 2025 09:00:00 +0000",
        "It is 900 €.",
    ]
    assert locator_of("140 euros", reading) == "Budget > Attachment: rates.pdf > page 2"
    assert locator_of("It was 800.", reading) == "Budget > Attachment: Old > Old"


def test_an_office_file_that_is_named_as_a_zip_is_called_mislabelled():
    with pytest.raises(Unreadable, match="it is a Word file"):
        read("a.zip", sample("policy.docx"))


def test_an_attachment_is_decoded_despite_a_space_after_its_encoding():
    data = mail("Rates", "See.", a_txt=b"Hotel 140").replace(b"base64\n", b"base64 \n")
    assert "Hotel 140" in lines("a.eml", data)


def test_a_book_under_copy_protection_says_so():
    parts = {"mimetype": "application/epub+zip", "META-INF/container.xml": "<container/>"}
    parts |= {"META-INF/encryption.xml": "<encryption/>", "META-INF/rights.xml": "<rights/>"}
    with pytest.raises(Unreadable, match="copy protection"):
        read("a.epub", zipped(parts))
