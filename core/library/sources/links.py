"""Turns a path or a drive's id into a web address, and a pasted address back."""

import re
from urllib.parse import quote, unquote

from core.library.sources import sharepoint

ADDRESS = re.compile(r"""https?://[^\s<>|"`]+""", re.IGNORECASE)
BY_ID = {
    "drive": ("https://drive.google.com/open?id={}", "google.com"),
    "box": ("https://app.box.com/file/{}", "box.com"),
    "onedrive": ("https://onedrive.live.com/?id={}&cid={}", "live.com"),
}
"""For each of rclone's backends whose links go by id: the link, and the domain of pasted ones."""
SHAREPOINT_VIEWER = re.compile(r"/:\w:/r(?=/)")
FILE_IN_QUERY = re.compile(r"(https?://[^/]+)/[^?]*\?(?:.*&)?id=((?:/|%2[fF])[^&]+)")
"""How SharePoint names the file that is open in a library's view."""
DROPBOX_PREVIEW = re.compile(r"(https://www\.dropbox\.com)/home([^?]*)\?(?:.*&)?preview=([^&]+)")


def link_below(base_url: str, path: str) -> str:
    """Returns the address of a path in a folder that has this address, or "" without one."""
    return f"{base_url.rstrip('/')}/{quote(path)}" if base_url else ""


def path_below(base_url: str, url: str) -> str | None:
    """Returns the path to which a link leads below a folder's address, if it leads there."""
    if not base_url:
        return None
    url = SHAREPOINT_VIEWER.sub("", url.partition("#")[0], count=1)
    if view := FILE_IN_QUERY.match(url):
        url = view[1] + view[2]
    elif view := DROPBOX_PREVIEW.match(url):
        url = f"{view[1]}/preview{view[2].rstrip('/')}/{view[3].replace('+', ' ')}"
    base = f"{unquote(base_url).rstrip('/')}/"
    address = unquote(url if "?" in base_url else url.partition("?")[0])
    return address[len(base) :] if address[: len(base)].lower() == base.lower() else None


def id_in_links(listed_id: str) -> str:
    """Returns the id that links have. rclone adds a shortcut's own, or puts a drive's in front."""
    own = listed_id.partition("\t")[0].rpartition("#")[2]
    return sharepoint.guid_of(own) or own


def link_by_id(backend: str, id: str) -> str:
    """Returns the address of a file on a drive that goes by ids, or else ""."""
    if not (id and backend in BY_ID):
        return ""
    # An id of OneDrive starts with that of its drive.
    return BY_ID[backend][0].format(quote(id, safe="!"), quote(id.partition("!")[0], safe=""))


def ids_in(backend: str, url: str) -> list[str]:
    """Returns all that may be a file's id in a pasted link to a drive of this kind."""
    if backend == sharepoint.BACKEND:
        return sharepoint.guids_in(url)
    host, _, rest = url.partition("://")[2].partition("/")
    if backend not in BY_ID or not f".{host.lower()}".endswith(f".{BY_ID[backend][1]}"):
        return []
    return re.findall(r"[\w!-]+", unquote(rest))


def addresses_in(text: str) -> list[str]:
    """Returns the web addresses in a text, without the punctuation that follows them."""
    return list(dict.fromkeys(url.rstrip(".,;:!?)]*'") for url in ADDRESS.findall(text)))
