"""Sets a platform's clock from the responses that its HTTP session gets."""

import aiohttp

from core.chat.clock import PlatformClock


def clock_trace(clock: PlatformClock) -> aiohttp.TraceConfig:
    """Return the trace to give to the session that calls the platform."""

    async def on_response(_: object, __: object, end: aiohttp.TraceRequestEndParams) -> None:
        clock.set_from(end.response.headers.get("Date", ""))

    trace = aiohttp.TraceConfig()
    trace.on_request_end.append(on_response)
    return trace
