"""Reads from a path and a title which version of a document a file is."""

import re
from dataclasses import dataclass
from functools import lru_cache

from core.library.search.keyword.name_tokens import MONTHS, respell
from core.library.search.keyword.terms import fold

DRAFT, ARCHIVED, EARLIER = "draft", "archived", "earlier version"
DRAFT_WORDS = """
    draft drafts wip entwurf entwürfe brouillon brouillons borrador borradores bozza rascunho utkast
    черновик черновики 草稿 草案 下書き 초안
"""
ARCHIVE_WORDS = """
    archive archives archived old obsolete outdated superseded deprecated archiv veraltet archief
    arkiv archivio archivé obsolète obsoleto архив 归档 存档 旧版 アーカイブ
"""
LABELS = {
    **dict.fromkeys(fold(DRAFT_WORDS).split(), DRAFT),
    **dict.fromkeys(fold(ARCHIVE_WORDS).split(), ARCHIVED),
}
ORDER = {"previous": -1, "old": -1, "final": 1, "new": 1, "updated": 1, "latest": 2, "current": 2}
SUBJECTS = {"archive", "archives", "archiv", "final", "new", "current"}
"""At the start of a name these say what it is about, as in "archive policy" or "new hires"."""
FILLERS = {"copy", "of", "version", "versions", "files", "documents", "docs", "z", "zz", "zzz"}
RECORDS = re.compile(
    r"\b(?:invoice|receipt|order|po|payslip|report|minutes|meeting|agenda|newsletter|calendar"
    r"|factur[ae]|fattura|счет|отчет|протокол)s?\b|(?:rechnung|bericht|protokoll|kalender)\b"
)
"""Each of these records its own period, however little it differs from the one before."""
DATE = re.compile(
    r"(?<!\d)(?P<year>(?:19|20)\d\d)(?:[-_. ]?(?P<month>[01]\d)(?:[-_. ]?(?P<day>[0-3]\d))?)?(?!\d)"
)
NUMBER = re.compile(r"(?<![^\W_])v(\d{1,4}(?:\.\d{1,4})*)(?![^\W_])")
COPY = re.compile(r"\(\d\d?\)$")
WORD = re.compile(r"[^\W_]+")
TITLE_LABEL = re.compile(r"^(\w+)(?=:| - |$)|[(\[](\w+)[)\]]| - (\w+)$")


@dataclass(frozen=True, slots=True)
class Version:
    """What a file's path and title say about which version it is."""

    base_name: str = ""
    """The name without its dates, numbers and labels, which all versions share."""
    folder: str = ""
    """The folder, without those that only sort versions, such as `archive` or `2023`."""
    label: str = ""
    date: tuple[int, ...] = ()
    """Year, month and day, as far as the path gives them."""
    number: tuple[int, ...] = ()
    order: int = 0
    """What words such as "final" and "previous" suggest."""
    is_record: bool = False
    """Whether its name or title calls it one of a series, such as an invoice or a report."""

    @property
    def is_set_aside(self) -> bool:
        """Whether it is a draft or an old copy, which are often kept in another folder."""
        return bool(self.label) or self.order < 0


def read_version(path: str, title: str) -> Version:
    """Reads the version from the file's name, else from its folders, else from its title."""
    folder, _, name = fold(path).rpartition("/")
    stem = name.rpartition(".")[0] or name
    own, outer = _read_name(stem), _read_folder(folder)
    stated = (LABELS.get("".join(found)) for found in TITLE_LABEL.findall(fold(title)))
    return Version(
        base_name=own.base_name or stem,
        folder=outer.folder,
        label=own.label or outer.label or next(filter(None, stated), ""),
        date=own.date or outer.date,
        number=own.number or outer.number,
        order=min(own.order, outer.order, 0) or own.order or outer.order,
        is_record=bool(RECORDS.search(f"{own.base_name} {fold(title)}")),
    )


@lru_cache(5000)
def _read_folder(folder: str) -> Version:
    """Reads what the folders above a file say about its version.

    Only a folder whose whole name is a date or a number gives those to its files.
    """
    parts = {name: _read_name(name) for name in folder.split("/")}
    inner_first = list(reversed(parts.values()))
    sorting = [part for part in inner_first if not part.base_name]
    return Version(
        folder="/".join(name for name, part in parts.items() if part.base_name),
        label=next((part.label for part in inner_first if part.label), ""),
        date=next((part.date for part in sorting if part.date), ()),
        number=next((part.number for part in sorting if part.number), ()),
        order=min(0, *(part.order for part in inner_first)) or sum(part.order for part in sorting),
    )


def _read_name(name: str) -> Version:
    """Reads what one file or folder name says about its version.

    Labels count only at the ends of a name: "how to draft a contract" is no draft.
    """
    name = respell(name)
    dated, numbered = DATE.search(name), NUMBER.search(name)
    words = WORD.findall(NUMBER.sub(" ", DATE.sub(" ", COPY.sub("", name))))
    last, first = [], []
    while words and _is_version_word(words[-1]):
        last.append(words.pop())
    while words and _is_version_word(words[0]) and words[0] not in SUBJECTS:
        first.append(words.pop(0))
    # "Old age pension" is not archived, and "old policy" is only if there is another.
    labels = [LABELS[word] for word in (*last, *first) if word in LABELS and first != ["old"]]
    date = tuple(int(part) for part in dated.groups() if part) if dated else ()
    if len(date) == 1 and (months := [word for word in words if word in MONTHS]):
        words.remove(months[0])
        date += (MONTHS.index(months[0]) + 1,)
    return Version(
        base_name=" ".join(words),
        label=labels[0] if labels else "",
        date=date,
        number=tuple(map(int, numbered[1].split("."))) if numbered else (),
        order=sum(ORDER.get(word, 0) for word in (*last, *first)),
    )


def _is_version_word(word: str) -> bool:
    return word in LABELS or word in ORDER or word in FILLERS
