"""The cache as a read sees it: never slow, never failing, and always of today's extractor."""

from contextlib import suppress

import trio

from webwell.errors import WebwellError
from webwelld.actors.cache import Cache, Expire, Found, Lookup, Save
from webwelld.extractor import Extractor

# A stuck disk holds up a read no longer than this. A write goes on.
_SECONDS = 2.0


class Shelf:
    def __init__(self, cache: Cache, extractor: Extractor) -> None:
        self._cache = cache
        self._extractor = extractor

    async def find(self, url: str) -> Found | None:
        """The stored copy, fresh or not."""
        found = None
        with trio.move_on_after(_SECONDS), suppress(WebwellError):
            found = await self._cache.ask(Lookup(url))
        if found is None or found.copy.extractor == self._extractor.name:
            return found
        with suppress(WebwellError):
            copy, indexed = await self._extractor.extract(found.copy, index=True)
            if copy.is_content:
                await self.change(Save(copy, indexed))
                return Found(copy, found.fresh_until)
        return None

    async def change(self, change: Save | Expire) -> None:
        with trio.move_on_after(_SECONDS), suppress(WebwellError):
            await self._cache.ask(change)
