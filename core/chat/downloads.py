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
    """Raise `Refused` if an attached file is larger than the limit."""
    if size > max_bytes:
        raise Refused(f"{upload.name} is larger than the limit of {max_bytes:,} bytes.")


async def read_limited(response: aiohttp.ClientResponse, max_bytes: int) -> bytes:
    """Read the body, but stop as soon as it has proved larger than `max_bytes`."""
    data = bytearray()
    async for chunk in response.content.iter_any():
        data += chunk
        if len(data) > max_bytes:
            break
    return bytes(data)
