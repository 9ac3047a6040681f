"""A proxy that passes everything on to one loopback server."""

import asyncio
from contextlib import asynccontextmanager

from yarl import URL


@asynccontextmanager
async def proxy_to(url):
    """Yields the proxy's address, and the bytes that went through it."""
    seen = bytearray()

    async def pipe(reader, writer):
        while data := await reader.read(65536):
            seen.extend(data)
            writer.write(data)
        writer.close()

    async def serve(reader, writer):
        back, onward = await asyncio.open_connection("127.0.0.1", URL(url).port)
        await asyncio.gather(pipe(reader, onward), pipe(back, writer), return_exceptions=True)

    proxy = await asyncio.start_server(serve, "127.0.0.1", 0)
    yield f"http://127.0.0.1:{proxy.sockets[0].getsockname()[1]}", seen
    proxy.close()
