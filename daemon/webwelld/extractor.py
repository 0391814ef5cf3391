"""The supervisor's side of extraction: a copy's text, and its other forms on demand."""

import trio
from msgspec.structs import replace

from webwelld.actors.pool import Pool
from webwelld.call import Call
from webwelld.extract.document import Engine, Source
from webwelld.flights import Flights
from webwelld.recent import Recent
from webwelld.store.copies import Copy, Indexed
from webwelld.work import Extract, PackedViews, extractor_name

_VIEWS_BYTES = 8 << 20


class Extractor:
    def __init__(self, nursery: trio.Nursery, pool: Pool, engine: Engine) -> None:
        self.name = extractor_name(engine)
        self._pool = pool
        self._engine = engine
        self._renderings = Flights[PackedViews](nursery)
        self._views = Recent[PackedViews](_VIEWS_BYTES)

    async def extract(
        self, copy: Copy, *, views: bool = False, index: bool = False
    ) -> tuple[Copy, Indexed | None]:
        """`views` says that they will be wanted, which saves a second parse."""
        assert copy.packed is not None
        source = Source(
            copy.packed,
            copy.final_url,
            copy.headers.get("content-type", ""),
            copy.headers.get("content-disposition", ""),
            copy.truncated,
        )
        job = Extract(source=source, engine=self._engine, views=views, index=index)
        done = await self._pool.do(job)
        if done.views:
            self._views.put(done.digest, done.views, done.views.size)
        copy = replace(copy, document=done.document, digest=done.digest, extractor=self.name)
        return copy, done.indexed

    async def views(self, call: Call, copy: Copy) -> PackedViews | None:
        """The page's other forms, if it has any."""

        async def render(call: Call) -> PackedViews:
            again, _ = await self.extract(copy, views=True)
            views = self._views.get(again.digest)
            assert views
            return views

        if not copy.has_views:
            return None
        known = self._views.get(copy.digest)
        return known or await self._renderings.share(copy.digest, call, render)

    def forget(self) -> None:
        self._views.clear()
