"""What can be looked up on a platform that has no `names`."""

from bot.doctor.live_checks import places_in
from core.chat.names import Kind, Named
from core.chat.platform import Platform


class IdsOnly:
    """Implements `Names` with the calls that every platform has. It finds nothing by name."""

    def __init__(self, platform: Platform) -> None:
        self._platform = platform

    async def people(self, name: str) -> list[Named]:
        return []

    async def person(self, person: str) -> Named:
        found = await self._platform.person(person)
        return Named(person, Kind.PERSON, found.name, is_closed=not found.places)

    async def groups(self) -> list[Named]:
        return []

    async def channels(self) -> list[Named]:
        return []

    async def workspaces(self) -> list[Named]:
        places = dict.fromkeys(places_in(await self._platform.check(())))
        return [Named(place, Kind.WORKSPACE, "") for place in places]
