"""Reading an attached file from a platform's own host, up to a limit."""

from collections.abc import Collection

import aiohttp
from yarl import URL

from core.chat.events import Upload
from core.chat.platform import Refused

TRANSFER = aiohttp.ClientTimeout(total=120, sock_read=30)


def is_hosted(url: str, hosts: Collection[str]) -> bool:
    """Whether `url` has the scheme, host and port of one of these addresses."""
    try:
        return any(URL(url).origin() == URL(host).origin() for host in hosts)
    except ValueError:
        return False


def check_size(upload: Upload, size: int, max_bytes: int) -> None:
    if size > max_bytes:
        raise Refused(f"{upload.name} is larger than the limit of {max_bytes:,} bytes.")


async def read_past(response: aiohttp.ClientResponse, max_bytes: int) -> bytes:
    """The body, or enough of it to show that it is too large."""
    data = bytearray()
    async for chunk in response.content.iter_any():
        data += chunk
        if len(data) > max_bytes:
            break
    return bytes(data)
