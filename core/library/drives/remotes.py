"""Reads an rclone path: which kind of drive it leads to, its web address, and what is secret."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import quote

from core.library.sources import sharepoint
from core.library.sources.links import BY_ID

PARAMETER = r""",([^=,:]+)(?:=("(?:[^"]|"")*"|'(?:[^']|'')*'|[^,:]*))?"""
REMOTE = re.compile(rf"(?P<name>:?[^,:/]+)(?P<parameters>(?:{PARAMETER})*):(?P<path>.*)")
MOST_ALIASES = 10
LONGEST_CAUSE = 300


@dataclass(frozen=True, slots=True)
class Remote:
    """What links to a drive's files are made from."""

    backend: str = ""
    """The kind of drive, if its links go by id."""
    base_url: str = ""
    """The address of the mirrored folder, if its links go by path."""

    @property
    def needs_base_url(self) -> bool:
        """Whether its files have no link unless the operator gives the folder's address."""
        return not (self.backend in BY_ID or self.base_url)


def parse_remote(
    remote: str, configured: Mapping[str, Mapping[str, str]], environment: Mapping[str, str]
) -> Remote:
    """Follows an rclone path through its aliases to a drive."""
    for _ in range(MOST_ALIASES):
        parts = REMOTE.fullmatch(remote)
        if parts is None:
            break
        settings = _settings(parts, configured, environment)
        backend, path = settings.get("type", ""), parts["path"].strip("/")
        if backend == "onedrive" and settings.get("drive_type") != "personal":
            # rclone knows such a library by its id alone, and not the address of its site.
            return Remote(sharepoint.BACKEND)
        if backend != "alias":
            return Remote(backend if backend in BY_ID else "", _base_url(backend, settings, path))
        remote = f"{settings.get('remote', '')}/{path}"
    return Remote()


def _settings(
    parts: re.Match[str],
    configured: Mapping[str, Mapping[str, str]],
    environment: Mapping[str, str],
) -> dict[str, str]:
    """Gathers a remote's settings. As in rclone, the path wins, and then the environment."""
    name = parts["name"]
    settings = {"type": name[1:]} if name.startswith(":") else dict(configured.get(name, {}))
    prefix = f"RCLONE_CONFIG_{name.upper()}_"
    for key, value in environment.items():
        if key.startswith(prefix):
            settings[key.removeprefix(prefix).lower()] = value
    return settings | _parameters(parts)


def _parameters(parts: re.Match[str]) -> dict[str, str]:
    return {key: value.strip("\"'") for key, value in re.findall(PARAMETER, parts["parameters"])}


def _base_url(backend: str, settings: Mapping[str, str], path: str) -> str:
    top = {"webdav": settings.get("url", ""), "dropbox": "https://www.dropbox.com/preview"}
    address = re.fullmatch(r"(https?://)(?:[^/]*@)?([^?#]+).*", top.get(backend, ""))
    if address is None:
        return ""
    return f"{address[1]}{quote(address[2].rstrip('/'), safe='/:%[]@')}/{quote(path)}"


def shown(remote: str) -> str:
    """Returns an rclone path without its parameters, which may hold a password."""
    parts = REMOTE.fullmatch(remote)
    if parts:
        return f"{parts['name']}:{parts['path']}"
    return remote if remote.startswith("/") else remote.partition(",")[0]


def without_secrets(message: str, remote: str) -> str:
    """Cuts one of rclone's messages down to what cannot be a token or a password.

    A server's reply, which rclone appends, could repeat anything that it was sent.
    """
    parts = REMOTE.fullmatch(remote)
    if parts and parts["parameters"]:
        for form in (parts["parameters"], parts["parameters"].replace('"', '\\"')):
            message = message.replace(form, "")
    message = re.sub(r"(https?://)(?:[^/\s]*@)?([\w.:\[\]-]*)[^\s\"]*", r"\1\2", message)
    message = re.sub(r"(?s)[{<].*[}>]", "…", message)
    message = re.sub(r"[\w.~+=-]{24,}", "…", message)
    return " ".join(message.split())[:LONGEST_CAUSE].rstrip(".")
