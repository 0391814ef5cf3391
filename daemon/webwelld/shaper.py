"""From a copy to the text that a call asked for, remembering what the workers have done."""

from collections.abc import Hashable

from webwell.messages.pages import BrowseUrl
from webwelld.actors.pool import Pool
from webwelld.recent import Recent
from webwelld.shape.shaped import Shaped
from webwelld.store.copies import Copy
from webwelld.work import Browse, Fit, PackedViews

_SHAPED_BYTES = 4 << 20
_BOOKMARK_BYTES = 16 << 20


class Shaper:
    def __init__(self, pool: Pool) -> None:
        self.source_bytes = self.sent_bytes = 0
        # The copies that readers are paging through, by where they stopped.
        self.bookmarks = Recent[Copy](_BOOKMARK_BYTES)
        self._pool = pool
        self._shaped = Recent[Shaped](_SHAPED_BYTES)

    async def fit(
        self,
        copy: Copy,
        text: str,
        max_chars: int,
        query: str | None,
        compact: bool,
        more: str | None = None,
    ) -> Shaped:
        if not max_chars or len(text) <= max_chars:
            return Shaped(self.count(copy, text), len(text))
        job = Fit(text, max_chars, query, compact, copy.document.kind == "json", more)
        is_main = text is copy.document.text
        return await self._shape(copy, job, (copy.digest, is_main, max_chars, query, compact, more))

    async def browse(
        self, copy: Copy, views: PackedViews | None, request: BrowseUrl, fragment: str
    ) -> Shaped:
        job = Browse(request, fragment, views or copy.document.text)
        return await self._shape(copy, job, (copy.digest, repr(request)))

    def count(self, copy: Copy, sent: str) -> str:
        """Note that `sent` goes out in place of the copy's body."""
        self.source_bytes += copy.size
        self.sent_bytes += len(sent.encode())
        return sent

    def forget(self) -> None:
        self.bookmarks.clear()
        self._shaped.clear()

    async def _shape(self, copy: Copy, job: Fit | Browse, key: Hashable) -> Shaped:
        if (shaped := self._shaped.get(key)) is None:
            shaped = await self._pool.do(job)
            self._shaped.put(key, shaped, 2 * len(shaped.text))
        self.count(copy, shaped.text)
        return shaped
