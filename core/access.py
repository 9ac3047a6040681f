"""The scope of a conversation: which documents it may see, and what may be repeated in it."""

import unicodedata
from dataclasses import dataclass, replace

OPEN = "open"
HISTORY = "chat:/"
"""The path that all channel history lies under. No file's path has two slashes in a row."""
PUBLIC_HISTORY = f"{HISTORY}/open"
PRIVATE_HISTORY = f"{HISTORY}/private"


@dataclass(frozen=True, slots=True)
class Scope:
    """The paths that everyone who can read a reply may see, who those readers are, and where.

    The default is the whole folder, and no channel's history.
    """

    session: str = ""
    audience: str = OPEN
    """`OPEN`, or the id of one private channel or one person, such as `slack:C0HR`."""
    only: tuple[str, ...] | None = None
    """If set, nothing outside these paths is seen."""
    hidden: tuple[str, ...] = ()
    lifted: tuple[tuple[str, str], ...] = ()
    """Pairs of a hidden path and a path inside it that it no longer hides."""
    history: tuple[str, ...] = ()
    """The paths of the channel history that is seen. `only` and `hidden` are about files alone."""

    @property
    def paths(self) -> "Scope":
        """This scope with only what decides which documents it sees."""
        return Scope(only=self.only, hidden=self.hidden, lifted=self.lifted, history=self.history)

    @property
    def without_history(self) -> "Scope":
        """This scope with its files alone."""
        return replace(self, history=()) if self.history else self

    @property
    def is_operators(self) -> bool:
        """Whether this is the command line's scope, from which nothing was ever hidden."""
        sees_all_files = self.paths.without_history == Scope()
        return sees_all_files and self.session.partition(":")[0] in ("", "terminal")

    def sees(self, path: str, kept_under: str | None = None) -> bool:
        """Whether the document at `path` may be shown here.

        `kept_under` is the restricted path that a document has left and still counts as in.
        """
        if is_history(path):
            return self._is_granted(path)
        if self.only is not None and not any(is_under(path, top) for top in self.only):
            return False
        paths = [one for one in (path, kept_under) if one]
        return not any(self.hides(top, one) for top in self.hidden for one in paths)

    def hides(self, top: str, path: str) -> bool:
        """Whether `path` lies in the hidden path `top`, and in no part of it that is lifted."""
        return is_under(path, top) and not any(
            outer == top and is_under(path, inner) for outer, inner in self.lifted
        )

    def hears(self, audience: str) -> bool:
        """Whether something that was said to `audience` may be repeated here."""
        return audience in (OPEN, self.audience)

    def covers(self, other: "Scope") -> bool:
        """Whether anything at all that was said in `other` may be repeated here."""
        # What a scope sees changes only at the paths that it names, so these stand for all.
        borders = (*self.hidden, *(other.only or ()), *(inner for _, inner in other.lifted))
        revealed = any(other.sees(path) and not self.sees(path) for path in borders)
        if revealed or not all(map(self._is_granted, other.history)):
            return False
        return self.hears(other.audience) and self._serves_all_of(other)

    def _is_granted(self, history: str) -> bool:
        return any(f"{history}/".startswith(f"{top}/") for top in self.history)

    def _serves_all_of(self, other: "Scope") -> bool:
        """Whether every path that `other` is limited to lies within this scope's `only`."""
        if self.only is None:
            return True
        if other.only is None:
            return False
        return all(any(is_under(path, top) for top in self.only) for path in other.only)


OPERATOR_SCOPE = Scope(history=(PUBLIC_HISTORY,))
"""What the command line sees: the whole folder, and the history of public channels."""
EVERYTHING = Scope(history=(HISTORY,))
"""For finding out where a document lies. Nothing that is read with it may be shown."""


def is_history(path: str) -> bool:
    """Whether a path lies in channel history, and so is no file's."""
    return path.startswith(f"{HISTORY}/")


def history_path(place: str, channel: str = "", private: bool = False) -> str:
    """Return the path of the history of a server's public channels, or of one channel."""
    top = f"{PRIVATE_HISTORY if private else PUBLIC_HISTORY}/{place}"
    return f"{top}/{channel.partition(':')[2]}" if channel else top


def is_under(path: str, top: str) -> bool:
    """Whether `path` is `top` or inside it, ignoring case and accents' encoding as shares do."""
    return f"{_fold(path)}/".startswith(f"{_fold(top)}/")


def is_same_path(one: str, other: str) -> bool:
    """Whether two paths name the same file or folder, as `is_under` compares them."""
    return _fold(one) == _fold(other)


def _fold(path: str) -> str:
    return unicodedata.normalize("NFC", path).casefold()
