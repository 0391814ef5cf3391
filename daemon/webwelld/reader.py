"""From a URL to a copy of its page: look in the cache, else download, extract and store."""

import math
import time
from contextlib import suppress
from dataclasses import dataclass

import trio
from msgspec.structs import replace

from webwell.errors import WebwellError
from webwelld.actors.cache import Cache, Count, Expire, Found, Lookup, Save
from webwelld.actors.pool import Pool
from webwelld.call import Call
from webwelld.extract.document import Engine, Source, Views
from webwelld.flights import Flights
from webwelld.net import freshness
from webwelld.net.hop import Hop, Response
from webwelld.net.journey import Journey
from webwelld.recent import Recent
from webwelld.sender import Sender
from webwelld.store.copies import Copy, Indexed, Redirect
from webwelld.work import Extract, extractor_name

# A stuck disk holds up a read no longer than this. The write goes on.
_CACHE_SECONDS = 2.0
_VIEWS_BYTES = 6 << 20


@dataclass
class Got:
    copy: Copy
    cached: bool = False
    # Why the stored copy stands in for the site's.
    stale_because: str | None = None


class Reader:
    def __init__(
        self, nursery: trio.Nursery, sender: Sender, cache: Cache, pool: Pool, engine: Engine
    ) -> None:
        self.hits = self.misses = 0
        self._sender = sender
        self._cache = cache
        self._pool = pool
        self._engine = engine
        self._extractor = extractor_name(engine)
        self._downloads = Flights[Got](nursery)
        self._renderings = Flights[Views](nursery)
        self._views = Recent[Views](_VIEWS_BYTES)

    async def read(
        self, call: Call, hop: Hop, *, fresh: bool, views: bool = False, any_status: bool = False
    ) -> Got:
        """`views` says that they will be wanted, which saves a second parse. Unless `any_status`,
        a stored copy stands in for a 5xx answer."""
        self._sender.check(hop)
        journey = Journey(hop)
        if not journey.plain:
            return await self._download(call, journey, None, fresh=True, views=views)

        key = (hop.target.key, hop.allow_private)
        flight = self._downloads.current(key)
        found = await self.stored(hop)
        if found and not fresh and _is_fresh(found):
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
                        key, call, lambda c: self._download(c, journey, found, fresh, views)
                    )
            except WebwellError as error:
                if not found or error.code != "network":
                    raise
                trouble = error.message
            else:
                if not found or any_status or got.copy.status < 500:
                    return self._counted(got)
                trouble = f"The site answered {got.copy.status}."
        assert found
        return self._counted(Got(found.copy, cached=True, stale_because=trouble))

    async def stored(self, hop: Hop) -> Found | None:
        """The stored copy, fresh or not, as today's extractor reads it."""
        self._sender.check(hop)
        with trio.move_on_after(_CACHE_SECONDS) as waited:
            try:
                found = await self._cache.ask(Lookup(hop.target.key))
            except WebwellError:
                return None
        if waited.cancelled_caught or found is None:
            return None
        if found.copy.extractor == self._extractor:
            return found
        try:
            copy, indexed = await self.extract(found.copy, views=False, index=True)
        except WebwellError:
            return None
        if copy.document.wall:
            return None
        await self._tell_cache(Save(copy, indexed))
        return Found(copy, found.fresh_until)

    async def views(self, call: Call, copy: Copy) -> Views | None:
        """The page's other forms, if it has any."""

        async def render(call: Call) -> Views:
            await self.extract(copy, views=True, index=False)
            views = self._views.get(copy.digest)
            assert views
            return views

        if not copy.has_views:
            return None
        return self._views.get(copy.digest) or await self._renderings.share(
            copy.digest, call, render
        )

    def forget(self) -> None:
        self._views.clear()

    async def _download(
        self, call: Call, journey: Journey, found: Found | None, fresh: bool, views: bool
    ) -> Got:
        stored = found.copy if found else None
        while True:
            url = journey.hop.target.key
            if journey.redirects and journey.storable and not (stored and stored.url == url):
                there = await self.stored(journey.hop)
                if there and there.copy.url == url:
                    if not fresh and _is_fresh(there):
                        await self._save(journey, there.copy, None)
                        return Got(there.copy, cached=True)
                    stored = there.copy
            known = stored if stored and stored.url == url else None
            validators = freshness.validators(known.headers) if known else {}
            response = await self._sender.send(call, journey, validators)
            now = time.time()
            if journey.hop.method not in ("GET", "HEAD", "OPTIONS") and response.status < 400:
                await self._tell_cache(Expire(url))
            if response.location is not None:
                journey.follow(response, response.location, now)
                continue

            confirmed = bool(validators) and response.status == 304
            copy, indexed = await self._copy(journey, response, now, known, confirmed, views)
            if copy.document.refresh_url and copy.status == 200 and journey.hop.method == "GET":
                journey.follow(response, copy.document.refresh_url, now)
                continue
            if _may_store(journey, copy.status, copy.headers) and _is_content(copy):
                await self._save(journey, copy, indexed)
            elif journey.plain and stored and copy.status < 500:
                await self._tell_cache(Expire(journey.start.key))
            return Got(copy, cached=confirmed)

    async def _copy(
        self,
        journey: Journey,
        response: Response,
        now: float,
        known: Copy | None,
        confirmed: bool,
        views: bool,
    ) -> tuple[Copy, Indexed | None]:
        headers = response.headers
        if known and confirmed:
            # A 304 updates the stored headers, but the old date would make it look aged.
            old = {name: value for name, value in known.headers.items() if name != "date"}
            headers = old | {k: v for k, v in headers.items() if not k.startswith("content-")}
        fresh_until = now + freshness.lifetime(headers, now, response.verdict.private)
        # All of its headers are what a HEAD request is for.
        kept = headers if journey.hop.method == "HEAD" else freshness.kept(headers)
        if known and confirmed:
            return replace(known, headers=kept, fetched_at=now, fresh_until=fresh_until), None
        copy = Copy(
            url=journey.hop.target.key,
            status=response.status,
            headers=kept,
            truncated=response.truncated,
            size=response.size,
            fetched_at=now,
            fresh_until=fresh_until,
            packed=response.packed,
        )
        try:
            return await self.extract(copy, views, _may_store(journey, copy.status, headers))
        except WebwellError as error:
            if error.code == "unreadable" and copy.status >= 400:
                # The status is the news, not the state of the error page.
                return copy, None
            if known:
                await self._tell_cache(Expire(known.url))
            raise

    async def extract(self, copy: Copy, views: bool, index: bool) -> tuple[Copy, Indexed | None]:
        assert copy.packed is not None
        source = Source(
            copy.packed,
            copy.url,
            copy.headers.get("content-type", ""),
            copy.headers.get("content-disposition", ""),
            copy.truncated,
        )
        job = Extract(source=source, engine=self._engine, views=views, index=index)
        done = await self._pool.do(job)
        if made := done.document.views:
            size = 2 * (len(made.linked) + len(made.whole) + len(made.structure))
            self._views.put(done.digest, made, size + 300 * len(made.links))
            done.document.views = None
        copy = replace(copy, document=done.document, digest=done.digest, extractor=self._extractor)
        return copy, done.indexed

    async def _save(self, journey: Journey, copy: Copy, indexed: Indexed | None) -> None:
        redirect = None
        if (start := journey.start.key) != copy.url:
            if journey.redirects_storable:
                redirect = Redirect(start, copy.url, journey.redirects_fresh_until)
            else:
                await self._tell_cache(Expire(start))
        await self._tell_cache(Save(copy, indexed, redirect))

    async def _tell_cache(self, change: Save | Expire) -> None:
        with trio.move_on_after(_CACHE_SECONDS), suppress(WebwellError):
            await self._cache.ask(change)

    def _counted(self, got: Got) -> Got:
        self.hits += got.cached
        self.misses += not got.cached
        self._cache.tell(Count(got.copy.url, got.cached))
        return got


def _is_fresh(found: Found) -> bool:
    # A clock that was set back must not stretch a page's life.
    return found.copy.fetched_at <= time.time() < found.fresh_until


def _may_store(journey: Journey, status: int, headers: dict[str, str]) -> bool:
    return journey.storable and status in (200, 203) and freshness.storable(headers)


def _is_content(copy: Copy) -> bool:
    return not copy.document.wall and copy.document.kind != "binary"
