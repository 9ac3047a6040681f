"""The scope of a conversation: which documents it may see, and what may be repeated in it."""

import unicodedata
from dataclasses import dataclass

OPEN = "open"


@dataclass(frozen=True, slots=True)
class Scope:
    """The paths that everyone who can read a reply may see, who those readers are, and where.

    The default is the command line's: the whole folder.
    """

    session: str = ""
    audience: str = OPEN
    """`OPEN`, or the id of one private channel or one person, such as `slack:C0HR`."""
    only: tuple[str, ...] | None = None
    """If set, nothing outside these paths is seen."""
    hidden: tuple[str, ...] = ()

    def sees(self, path: str, kept_under: str | None = None) -> bool:
        """Whether the document at `path` may be shown here.

        `kept_under` is the restricted path that a document has left and still counts as in.
        """
        if self.only is not None and not any(is_under(path, top) for top in self.only):
            return False
        paths = [one for one in (path, kept_under) if one]
        return not any(is_under(one, top) for top in self.hidden for one in paths)

    def hears(self, audience: str) -> bool:
        """Whether something that was said to `audience` may be repeated here."""
        return audience in (OPEN, self.audience)

    def covers(self, other: "Scope") -> bool:
        """Whether anything at all that was said in `other` may be repeated here."""
        revealed = any(other._reaches(top) for top in self.hidden)
        return self.hears(other.audience) and self._serves_all_of(other) and not revealed

    def _serves_all_of(self, other: "Scope") -> bool:
        """Whether every path that `other` is limited to lies within this scope's `only`."""
        if self.only is None:
            return True
        if other.only is None:
            return False
        return all(any(is_under(path, top) for top in self.only) for path in other.only)

    def _reaches(self, top: str) -> bool:
        """Whether any path at or below `top` is seen."""
        below = [path for path in self.only or () if is_under(path, top)]
        return any(self.sees(path) for path in (top, *below))


def is_under(path: str, top: str) -> bool:
    """Whether `path` is `top` or inside it, ignoring case and accents' encoding as shares do."""
    return f"{_fold(path)}/".startswith(f"{_fold(top)}/")


def _fold(path: str) -> str:
    return unicodedata.normalize("NFC", path).casefold()
