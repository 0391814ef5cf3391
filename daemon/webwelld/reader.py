"""From a URL to a copy of its page: look in the cache, else download, extract and store."""

import math
import time
from dataclasses import dataclass

import trio
from msgspec.structs import replace

from webwell.errors import WebwellError
from webwelld.actors.cache import Cache, Count, Expire, Found, Save
from webwelld.call import Call
from webwelld.extractor import Extractor
from webwelld.flights import Flights
from webwelld.net import freshness
from webwelld.net.hop import Hop, Response
from webwelld.net.journey import Journey
from webwelld.sender import Sender
from webwelld.shelf import Shelf
from webwelld.store.copies import Copy, Indexed


@dataclass
class Got:
    copy: Copy
    cached: bool = False
    # Why the stored copy stands in for the site's.
    stale_because: str | None = None


class Reader:
    def __init__(
        self, nursery: trio.Nursery, sender: Sender, cache: Cache, extractor: Extractor
    ) -> None:
        self.hits = self.misses = 0
        self.shelf = Shelf(cache, extractor)
        self._sender = sender
        self._cache = cache
        self._extractor = extractor
        self._downloads = Flights[Got](nursery)
        self._under_way: set[Journey] = set()

    async def read(
        self, call: Call, hop: Hop, *, fresh: bool, views: bool = False, any_status: bool = False
    ) -> Got:
        """`views` says that they will be wanted. Unless `any_status`, a stored copy stands in for
        a 5xx answer."""
        self._sender.check(hop)
        if not hop.plain:
            return await self._travel(call, Journey(hop), None, fresh=True, views=views)

        key = (hop.target.key, hop.allow_private)
        flight = self._downloads.current(key)
        found = await self.shelf.find(hop.target.key)
        if found and not fresh and found.fresh:
            return self._counted(Got(found.copy, cached=True))

        # Leave time to shape the stored copy, should the site hang.
        spare = min((call.deadline - trio.current_time()) / 5, 2.0) if found else -math.inf
        trouble = "The site did not answer in time."
        with trio.move_on_at(call.deadline - spare):
            try:
                if flight and flight.reply.done:
                    # It ended during the look-up, which may have missed what it stored.
                    got = await flight.reply.wait()
                else:
                    got = await self._downloads.share(
                        key, call, lambda c: self._download(c, Journey(hop), found, fresh, views)
                    )
            except WebwellError as error:
                down = error.code == "rate_limited" and self._sender.is_down(hop)
                if not found or not (down or error.code == "network"):
                    raise
                trouble = error.message
            else:
                if not found or any_status or got.copy.status < 500:
                    return self._counted(got)
                trouble = f"The site answered {got.copy.status}."
        assert found
        return self._counted(Got(found.copy, cached=True, stale_because=trouble))

    def disown(self, url: str | None = None) -> None:
        """Downloads under way, of `url` or of anything, are not stored and take no more callers."""
        for journey in self._under_way:
            if url in (None, journey.start.key, journey.hop.target.key):
                journey.storable = False
                self._downloads.close((journey.start.key, journey.hop.allow_private))

    async def _download(
        self, call: Call, journey: Journey, found: Found | None, fresh: bool, views: bool
    ) -> Got:
        self._under_way.add(journey)
        try:
            return await self._travel(call, journey, found, fresh, views)
        finally:
            self._under_way.remove(journey)

    async def _travel(
        self, call: Call, journey: Journey, found: Found | None, fresh: bool, views: bool
    ) -> Got:
        while True:
            url, key = journey.hop.target.key, journey.key
            known = None
            if found and (found.copy.url, found.copy.final_url) == (key, url):
                known = found.copy
                if journey.redirects and found.fresh and not fresh:
                    await self._save(journey, known, None)
                    return Got(known, cached=True)
            validators = freshness.validators(known.headers) if known else {}
            response = await self._sender.send(call, journey, validators)
            if journey.hop.method not in ("GET", "HEAD", "OPTIONS") and response.status < 400:
                self.disown(url)
                await self.shelf.change(Expire(url))

            stored = False
            try:
                if (onward := response.location) is None:
                    confirmed = known if validators and response.status == 304 else None
                    copy, indexed = await self._copy(journey, response, confirmed, views)
                    if copy.status == 200 and journey.hop.method == "GET":
                        onward = copy.document.refresh_url
                    if onward is None:
                        if stored := journey.may_store(copy) and copy.is_content:
                            await self._save(journey, copy, indexed)
                        return Got(copy, cached=confirmed is not None)
            finally:
                if found and not stored and response.status < 500:
                    # Whatever is here now, it is not what was stored.
                    self._cache.tell(Expire(key))
            journey.follow(response, onward, time.time())
            found = await self.shelf.find(journey.key) if journey.storable else None

    async def _copy(
        self, journey: Journey, response: Response, confirmed: Copy | None, views: bool
    ) -> tuple[Copy, Indexed | None]:
        headers, now = response.headers, time.time()
        if confirmed:
            headers = freshness.updated(confirmed.headers, headers)
        fresh_until = journey.fresh_until(headers, response.verdict.private, now)
        # All of its headers are what a HEAD request is for.
        headers = headers if journey.hop.method == "HEAD" else freshness.kept(headers)
        if confirmed:
            return replace(
                confirmed, headers=headers, fetched_at=now, fresh_until=fresh_until
            ), None
        copy = Copy(
            url=journey.key,
            final_url=journey.hop.target.key,
            status=response.status,
            headers=headers,
            truncated=response.truncated,
            size=response.size,
            fetched_at=now,
            fresh_until=fresh_until,
            packed=response.packed,
        )
        try:
            return await self._extractor.extract(copy, views=views, index=journey.may_store(copy))
        except WebwellError as error:
            if error.code != "unreadable" or copy.status < 400:
                raise
            # The status is the news, not the state of the error page.
            return copy, None

    async def _save(self, journey: Journey, copy: Copy, indexed: Indexed | None) -> None:
        await self.shelf.change(Save(copy, indexed, journey.redirect()))

    def _counted(self, got: Got) -> Got:
        self.hits += got.cached
        self.misses += not got.cached
        self._cache.tell(Count(got.copy.url, got.cached))
        return got
