"""Links to files on SharePoint and OneDrive for Business.

Their links name a file by its GUID, which the id that rclone lists holds in another form.
"""

import base64
import re
from urllib.parse import unquote
from uuid import UUID

BACKEND = "sharepoint"
"""Our name for rclone's `onedrive` backend, unless the account is a personal one."""
LISTED_ID = re.compile(r"01([A-Z2-7]{32})")
"""In base 32: four bytes that stand for the site, and then the GUID."""
GUID_IN_QUERY = re.compile(
    r"[?&](?:sourcedoc=\{?|uniqueid=\{?|d=w)([0-9a-f]{8}(?:-?[0-9a-f]{4}){3}-?[0-9a-f]{12})", re.I
)
SHARING_TOKEN = re.compile(r"[/=](E[\w-]{45}|I[\w-]{46})(?![\w-])", re.ASCII)
"""In base 64: one or two bytes for the kind of link, the GUID, and 17 bytes for the grant."""
OFFICE_FILES = (".docx", ".xlsx", ".pptx")


def guid_of(listed_id: str) -> str:
    """Returns the GUID in a listed id, as 32 hexadecimal digits, or "" if it holds none."""
    found = LISTED_ID.fullmatch(listed_id)
    return UUID(bytes_le=base64.b32decode(found[1])[4:]).hex if found else ""


def guids_in(url: str) -> list[str]:
    """Returns the GUIDs in a link from the browser's address bar or from Share."""
    address = unquote(url)
    guids = [UUID(found).hex for found in GUID_IN_QUERY.findall(address)]
    for token in SHARING_TOKEN.findall(address):
        guids.append(UUID(bytes_le=base64.urlsafe_b64decode(f"{token}==")[-33:-17]).hex)
    return guids


def with_guid(link: str, guid: str) -> str:
    """Adds its GUID to an Office file's link, which then outlasts a rename or a move.

    SharePoint's own links to other files go by the path alone.
    """
    is_office_file = link.lower().endswith(OFFICE_FILES)
    return f"{link}?d=w{guid}&web=1" if guid and is_office_file else link
