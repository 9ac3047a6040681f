"""Changes values in `threadlore.toml`, and keeps its comments, order and layout."""

import codecs
import re
import tomllib
from collections.abc import Iterator, Mapping, MutableMapping, Sequence
from typing import Any

import tomlkit
from tomlkit.items import AoT, InlineTable

from bot.config.environment import Environment
from bot.config.settings import Settings, parse_settings
from bot.errors import UserError
from bot.service.locks import try_lock
from core.store.home import Home, write_atomically

LOCK = "settings.lock"
LOCK_SECONDS = 5
LONGEST_NAME = 100

Table = MutableMapping[str, Any]


class SettingsFile:
    """The settings of a home as they are being edited. Nothing is written until `save`.

    Each table is a document of its own, since tomlkit would gather scattered `[[entries]]` in one
    place, and would add a key below the comments that introduce the next table.
    """

    def __init__(self, home: Home) -> None:
        self._home = home
        self._read = home.settings.read_bytes()
        text = self._read.decode("utf-8-sig")
        self._newline = "\r\n" if text.count("\r\n") == text.count("\n") > 0 else "\n"
        self._parts = list(map(tomlkit.parse, _parts(text.replace(self._newline, "\n"))))

    def top(self, key: str) -> Table:
        """Return the table of top-level keys, with the list `key` in it.

        A new key takes the place of its commented line, or else goes first.
        """
        if key not in self._parts[0]:
            text, line = self._parts[0].as_string(), f"{key} = []\n"
            in_place = tomlkit.parse(text.replace(f"# {line}", line, 1))
            self._parts[0] = in_place if key in in_place else tomlkit.parse(line + text)
        return self._parts[0]

    def entries(self, key: str) -> list[Table]:
        """Return the `[[key]]` entries."""
        return [entry for part in self._parts for entry in part.get(key, ())]

    def add_entry(self, key: str) -> Table:
        """Add an empty `[[key]]` entry after all the others, and return it."""
        if key in self._parts[0]:
            self._parts[0][key].append(tomlkit.inline_table())
        else:
            text = self._text()
            gap = "\n" * (2 - len(text[-2:]) + len(text[-2:].rstrip("\n"))) if text else ""
            self._parts += [tomlkit.parse(gap), tomlkit.parse(f"[[{key}]]\n")]
        return self.entries(key)[-1]

    def remove_entry(self, key: str, entry: Table) -> None:
        """Remove an entry. Comments that have lines of their own stay."""
        for at, part in enumerate(self._parts):
            entries = part.get(key, [])
            if entry not in entries:
                continue
            if isinstance(entries, AoT):
                comments = [line for line in _statements(part.as_string()) if _is_comment(line)]
                self._parts[at] = tomlkit.parse("".join(comments))
            else:
                entries.remove(entry)
            return

    def checked(self, environment: Environment) -> Settings:
        """Return the settings as edited, or raise `UserError` with their mistakes."""
        return parse_settings(self._bytes(), self._home.settings, environment)

    def save(self) -> None:
        """Check the settings, and replace the file in one step."""
        self.checked(Environment.model_construct())
        file, edited = self._home.settings, self._bytes()
        if edited == self._read:
            return
        with try_lock(self._home, LOCK, LOCK_SECONDS) as held:
            if not held or file.read_bytes() != self._read:
                raise UserError(f"{file} was changed meanwhile, so nothing was saved. Try again.")
            write_atomically(file.resolve(), edited)
        self._read = edited

    def _text(self) -> str:
        return "".join(part.as_string() for part in self._parts)

    def _bytes(self) -> bytes:
        mark = codecs.BOM_UTF8 if self._read.startswith(codecs.BOM_UTF8) else b""
        return mark + self._text().replace("\n", self._newline).encode()


def add_id(table: Table, key: str, identifier: str, name: str = "") -> None:
    """Add an id to a list unless it is there, with the name as a comment."""
    if key not in table:
        table[key] = tomlkit.array()
    if identifier in table[key]:
        return
    # `append` would put the id inside a comment that ends the list.
    if one_line(name) or "\n" in table[key].as_string():
        table[key].add_line(identifier, comment=one_line(name))
    else:
        table[key].append(identifier)


def remove_id(table: Table, key: str, identifier: str) -> None:
    """Take an id out of a list, with the comment that follows it."""
    while identifier in table.get(key, ()):
        table[key].remove(identifier)


def set_list(
    table: Table, key: str, values: Sequence[str], names: Mapping[str, str] | None = None
) -> None:
    """Make a list hold just these values. Those that stay keep their place and their comment."""
    for value in set(table.get(key, ())) - set(values):
        remove_id(table, key, value)
    for value in values:
        add_id(table, key, value, (names or {}).get(value, ""))


def set_id(table: Table, key: str, identifier: str, name: str = "", old_name: str = "") -> None:
    """Set a key to an id, with the name as a comment. Of an earlier comment, `old_name` goes."""
    if table.get(key) == identifier:
        return
    earlier = table[key].trivia.comment if key in table else ""
    table[key] = identifier
    if isinstance(table, InlineTable):
        return  # It has no room for a comment.
    if earlier == f"# {one_line(old_name)}" or earlier.startswith(f"# {one_line(old_name)}  #"):
        earlier = earlier.removeprefix(f"# {one_line(old_name)}").lstrip()
    elif earlier.startswith("# @"):
        earlier = f"# was {earlier[2:]}"
    comments = [f"# {one_line(name)}" if one_line(name) else "", earlier]
    trivia = table[key].trivia
    trivia.comment = "  ".join(filter(None, comments))
    trivia.comment_ws = " " if trivia.comment else ""


def one_line(name: str) -> str:
    """Return a name without anything that could end its line or disguise what follows it."""
    printable = "".join(character if character.isprintable() else " " for character in name)
    return " ".join(printable.split())[:LONGEST_NAME]


def _parts(text: str) -> list[str]:
    """Split a file into its top-level keys, each table, and the comments after each table."""
    parts, comments = [""], ""
    for statement in _statements(text):
        if statement.lstrip().startswith("["):
            parts += [comments, statement]
            comments = ""
        elif len(parts) > 1 and (_is_comment(statement) or not statement.strip()):
            comments += statement
        else:
            parts[-1] += comments + statement
            comments = ""
    return [*parts, comments]


def _statements(text: str) -> Iterator[str]:
    """Yield a file's lines, with those of a list or string that goes on joined into one."""
    statement = ""
    for line in re.findall(r"[^\n]*\n|[^\n]+", text):
        statement += line
        try:
            tomllib.loads(statement)
        except tomllib.TOMLDecodeError:
            continue
        yield statement
        statement = ""
    if statement:
        yield statement


def _is_comment(statement: str) -> bool:
    return statement.lstrip().startswith("#")
