"""Turns a path into a web address, and a pasted address back into a path."""

from urllib.parse import quote, unquote


def link_below(base_url: str, path: str) -> str:
    """Returns the address of a path in a folder that has this address, or "" without one."""
    return f"{base_url.rstrip('/')}/{quote(path)}" if base_url else ""


def path_below(base_url: str, url: str) -> str | None:
    """Returns the path to which a link leads below a folder's address, if it leads there."""
    base = f"{unquote(base_url).rstrip('/')}/"
    page = url.partition("#")[0]
    address = unquote(page if "?" in base_url else page.partition("?")[0])
    is_below = base_url and address[: len(base)].lower() == base.lower()
    return address[len(base) :] if is_below else None
