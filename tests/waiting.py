import asyncio
import inspect


async def eventually(condition, seconds=30):
    """The first truthy value of `condition()`. The limit only keeps a failure from hanging."""
    deadline = asyncio.get_running_loop().time() + seconds
    while True:
        value = condition()
        if inspect.isawaitable(value):
            value = await value
        if value:
            return value
        assert asyncio.get_running_loop().time() < deadline, "the condition never came true"
        await asyncio.sleep(0.02)
