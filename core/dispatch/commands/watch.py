"""`watch` and `unwatch`: ask for a direct message when something changes, and end that."""

from core.access import Scope, is_same_path, is_under
from core.chat.rendering.markdown import escape
from core.dispatch.access_gate import Asker
from core.dispatch.request import Request
from core.library.catalog import Catalog
from core.library.changes import watches
from core.library.changes.watches import Watch
from core.library.documents import Document
from core.store.database import Database, Queries

MOST_WATCHES = 25
LISTED = 10
HOW = "`watch: PATH` starts one, and `watch: /` covers everything."


class NotNamed(Exception):
    """The words name no one document or folder. The message is the reply."""


async def watch(db: Database, request: Request) -> str:
    """Start a watch on the path that is given. Without one, list the asker's watches."""
    asker = request.asker
    if not request.text:
        return await _listed(db, request)
    try:
        path, document = await resolve(db, asker.scope, request.text)
    except NotNamed as cause:
        return str(cause)
    if len([w for w in await watches.of_person(db, asker.id) if w.path != path]) >= MOST_WATCHES:
        return f"You have {MOST_WATCHES} watches already. End one, or watch a whole folder."
    await watches.add(db, asker.id, path, document.id if document else None)
    how = "tell you in this chat" if asker.is_operator else "send you a direct message"
    return (
        f"I will {how} when something changes in {name_of(path)}. "
        "`watch` lists your watches, and `unwatch: PATH` ends one."
    )


async def unwatch(db: Database, request: Request) -> str:
    """End the watch on a path, or with `all` every watch of the asker's."""
    asker, name = request.asker, _bare(request.text)
    if not request.text:
        return await _listed(db, request)
    mine = await visible(db, asker)
    ended = [one for one in mine if is_same_path(one.path, name)]
    if not ended and name.lower() == "all":
        await watches.erase(db, asker.id)
        return "I have ended all your watches."
    if not ended:
        ended = [one for one in mine if name and name.casefold() in one.path.casefold()]
    if len(ended) != 1:
        return f"That is not the name of one of your watches.\n\n{await _listed(db, request)}"
    await watches.end(db, ended[0])
    return f"I no longer watch {name_of(ended[0].path)} for you."


async def resolve(db: Queries, scope: Scope, text: str) -> tuple[str, Document | None]:
    """Find the folder or the document that a person typed, or raise `NotNamed`."""
    name = _bare(text)
    if not name:
        return "", None
    found = await Catalog(db).find(scope, name)
    if not found:
        raise NotNamed("I know no such document or folder here.")
    if all(is_under(one.path, name) and not is_same_path(one.path, name) for one in found):
        return "/".join(found[0].path.split("/")[: name.count("/") + 1]), None
    if len(found) > 1:
        paths = "\n".join(f"- {escape(document.path)}" for document in found[:LISTED])
        raise NotNamed(f"Several documents fit that name. Give one path, or a folder.\n\n{paths}")
    return found[0].path, found[0]


async def visible(db: Queries, asker: Asker) -> list[Watch]:
    """Return those of a person's watches that may be named in their scope."""
    return [one for one in await watches.of_person(db, asker.id) if _is_visible(asker.scope, one)]


def name_of(path: str) -> str:
    """Name what is watched, in Markdown."""
    return escape(path) or "the whole folder"


def _bare(text: str) -> str:
    return text.strip("`\"'“” ").strip("/")


def _is_visible(scope: Scope, one: Watch) -> bool:
    holds_served_path = any(is_under(top, one.path) for top in scope.only or ())
    return not one.path or holds_served_path or scope.sees(one.path, one.kept_under)


async def _listed(db: Database, request: Request) -> str:
    lines = [f"- {name_of(one.path)}" for one in await visible(db, request.asker)]
    if not lines:
        return f"You have no watch that I can show here. {HOW}"
    listed = "\n".join(lines)
    return f"You watch:\n\n{listed}\n\n`unwatch: PATH` ends one, and `unwatch: all` ends them all."
