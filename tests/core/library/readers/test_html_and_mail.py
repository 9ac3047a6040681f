import datetime
from email.message import EmailMessage

import pytest

from tests.core.library.readers.files import lines, locator_of, pdf, read, sample


@pytest.mark.parametrize(
    ("source", "seen"),
    [
        ("<p>un<b>paid</b>\n leave &amp; pay<p>One<br>Two", ["unpaid leave & pay", "One", "Two"]),
        (
            "<script>a</script><style>b</style><!--c--><p hidden>d<p style='display:none'>e<p>Seen",
            ["Seen"],
        ),
        ("10<sup>3</sup> at <del>$5</del> $4", ["10³ at ~~$5~~ $4"]),
        (
            "<ol type=i start=4><li>Ask<ul><li>Twice</ul><li>Go</ol>",
            ["iv. Ask", "- Twice", "v. Go"],
        ),
        ("<pre>a\n  b</pre>", ["a", "  b"]),
        (
            "<input value=Ada><input type=hidden value=x><input type=checkbox checked>"
            "<select><option>Red<option selected>Green</select>",
            ["Ada ☒ Green"],
        ),
        (
            "<table><caption>Rates</caption><tr><th rowspan=2>City<th colspan=2>Night"
            "<tr><th>Low<th>High<tr><td rowspan=2>Paris<td rowspan=2>90<td>180<tr><td>200</table>",
            [
                "Rates",
                "City | Night | Night",
                " | Low | High",
                "Paris | 90 | 180",
                "Paris |  | 200",
            ],
        ),
        (
            "<table><tr><td>Menu<td><h1>Leave</h1><p>Five days.</table>",
            ["Menu", "Leave", "Five days."],
        ),
        ("<font>" * 3000 + "Never closed", ["Never closed"]),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_page_reads_as_a_browser_shows_it(source, seen):
    assert lines("a.html", source) == seen


def test_a_page_is_read_in_the_encoding_that_it_declares():
    source = '<meta charset="windows-1252"><title>Fees</title><h1>Fees</h1><h2>Taxi</h2>£5'
    reading = read("a.html", source.encode("cp1252"))
    assert (reading.title, locator_of("£5", reading)) == ("Fees", "Fees > Taxi")


def mail(subject="Café budget"):
    message = EmailMessage()
    message["Subject"], message["From"] = subject, "Finance <finance@example.com>"
    message["Date"] = "Fri, 01 Mar 2024 10:00:00 +0100"
    message.set_content("It is 45 €.", charset="cp1252", cte="quoted-printable")
    return message


def test_mail_gives_its_headers_and_one_of_its_alternatives():
    message = mail()
    message.add_alternative(
        "<table><tr><th>Item<th>Cost<tr><td>Tea<td>45 €</table>", subtype="html"
    )
    reading = read("a.eml", bytes(message))
    assert (reading.title, reading.date) == ("Café budget", datetime.date(2024, 3, 1))
    assert lines("a.eml", bytes(message)) == [
        *("Café budget", "From: Finance <finance@example.com>"),
        *("Date: Fri, 01 Mar 2024 10:00:00 +0100", "Item | Cost", "Tea | 45 €"),
    ]


def test_attachments_are_read_and_a_bad_one_stops_no_other():
    message = mail()
    files = {"bad.docx": b"PK\3\4", "../rates.pdf": pdf([], [(72, 72, "Taxis cost 12.")])}
    for name, data in (files | {"policy.odt": sample("policy.odt"), "a.exe": b"MZ"}).items():
        message.add_attachment(data, maintype="application", subtype="octet-stream", filename=name)
    message.add_attachment(mail("Forwarded"))
    reading = read("a.eml", bytes(message))
    assert locator_of("It is 45 €.", reading) == "Café budget"
    assert locator_of("Taxis cost", reading).endswith("> Attachment: ../rates.pdf > page 2")
    assert "Attachment: policy.odt > Travel policy" in locator_of("Lyon", reading)
    assert locator_of("Forwarded", reading)
    assert reading.problem.startswith("attachment bad.docx: damaged")


def test_encrypted_mail_says_so():
    source = "Subject: Pay\nContent-Type: application/pkcs7-mime\n\nMIIB"
    assert read("a.eml", source).problem == "its text is encrypted"


def test_mail_that_names_the_wrong_charset_is_still_read():
    source = "Subject: Tea\nContent-Type: text/plain; charset=unknown-8bit\n\nCafé in Zürich"
    assert lines("a.eml", source) == ["Tea", "Café in Zürich"]


@pytest.mark.parametrize(
    ("source", "seen"),
    [
        ('83,190<span style="vertical-align: super">2</span>', ["83,190²"]),
        ('<span style="text-decoration:line-through">10</span> 12', ["~~10~~ 12"]),
        ('<span style="display:block">5</span>6', ["5", "6"]),
        ("<button>10</button><button>20</button>", ["10", "20"]),
        ("<math><mfrac><mn>1</mn><mn>2</mn></mfrac></math>", ["(1)/(2)"]),
        ("<math><msup><mn>10</mn><mn>3</mn></msup></math>", ["(10)^(3)"]),
    ],
)
def test_figures_that_are_seen_apart_do_not_run_together(source, seen):
    assert lines("a.html", source) == seen


def test_a_page_that_is_named_xls_may_open_with_a_comment():
    assert lines("a.xls", "<!-- export -->\n<table><tr><td>a<td>b</table>") == ["a | b"]


@pytest.mark.parametrize(
    ("said", "used", "text"), [("gb2312", "gbk", "朱镕基 预算"), ("shift_jis", "cp932", "①予算")]
)
def test_mail_is_read_in_the_windows_form_of_its_charset(said, used, text):
    mail = f"Content-Type: text/plain; charset={said}\n\n{text}".encode(used)
    assert lines("a.eml", mail) == [text]
