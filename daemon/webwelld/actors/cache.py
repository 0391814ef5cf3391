"""The cache: the only owner of the SQLite file and the image folder.

Writes run in one thread, in the order they were asked for; reads run in others. The pages last
used are also kept in memory. A cache that fails is a cache that misses: it never fails a read.
"""

import logging
import math
import threading
import time
from collections.abc import Awaitable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import apsw
import trio
from msgspec.structs import replace

from webwell.errors import WebwellError
from webwell.messages.cache import CacheStats, Cleared, Matches, SearchCachedContent
from webwell.settings import Cache as CacheSettings
from webwelld import packing
from webwelld.actors.mailbox import Abandoned, Actor, Message
from webwelld.recent import Recent
from webwelld.store import images, pages
from webwelld.store.backlog import Backlog
from webwelld.store.copies import Copy, Indexed, Redirect
from webwelld.store.file import CacheFile, Refused
from webwelld.store.search import search

log = logging.getLogger(__name__)

R = TypeVar("R")

_FAILURES = (apsw.Error, OSError, Refused)
_HOT_BYTES = 8 << 20
_RECORD_AFTER = 2.0
_MOST_WAITING_WRITES = 256


@dataclass
class Found:
    copy: Copy
    # The earlier of the page's own limit and that of a redirect on the way to it.
    fresh_until: float

    @property
    def fresh(self) -> bool:
        # A clock that was set back must not stretch a page's life.
        return self.copy.fetched_at <= time.time() < self.fresh_until


@dataclass(eq=False)
class Lookup(Message[Found | None]):
    url: str


@dataclass(eq=False)
class Save(Message[None]):
    copy: Copy
    # None when the site has only confirmed the stored version.
    indexed: Indexed | None
    redirect: Redirect | None = None


@dataclass(eq=False)
class Expire(Message[None]):
    """The site no longer has the stored version. It stays searchable, but is not served fresh."""

    url: str


@dataclass
class Count:
    """One read was served with, or without, a download."""

    url: str
    hit: bool


@dataclass(eq=False)
class Search(Message[Matches]):
    request: SearchCachedContent
    domain: str | None


@dataclass(eq=False)
class Stats(Message[CacheStats]):
    max_urls: int


@dataclass(eq=False)
class Clear(Message[Cleared]):
    url: str | None
    domain: str | None
    before: float | None


@dataclass(eq=False)
class SaveImage(Message[Path]):
    packed: bytes
    suffix: str
    # The files of the same answer, which must not make room for this one.
    spared: list[str]


@dataclass(eq=False)
class _Record(Message[None]):
    """Brings the file up to date: the usage so far, and the indexes."""


class Cache(Actor):
    name = "cache"

    def __init__(self, settings: CacheSettings, image_folder: Path, extractor: str) -> None:
        super().__init__()
        self.problem: str | None = None
        self._settings = settings
        self._image_folder = image_folder
        self._extractor = extractor
        self._file = CacheFile(Path(settings.path))

    def check(self) -> None:
        """Open the file before the daemon starts. Raises `Refused`."""
        try:
            self._file.open()
        except (apsw.Error, OSError) as error:
            self._failed(error)

    async def run(self) -> None:
        self._hot = Recent[Copy | Redirect](_HOT_BYTES)
        # Counts the starts and ends of writes, to tell whether a read may have missed one.
        self._changes = self._writing = 0
        self._backlog = Backlog()
        self._evicted: list[str] = []
        self._usage = pages.Usage()
        self._used = trio.Event()
        self._searches: dict[Message[Any], threading.Event] = {}
        self._searchers = trio.CapacityLimiter(4)
        self._writes, writes = trio.open_memory_channel[Message[Any]](math.inf)
        try:
            async with trio.open_nursery() as self._nursery:
                self._nursery.start_soon(self._write_in_order, writes)
                self._nursery.start_soon(self._record_usage)
                async for message in self.messages():
                    await self._handle(message)
        finally:
            for stop in self._searches.values():
                stop.set()
            with trio.CancelScope(shield=True):
                with suppress(*_FAILURES):
                    # A folder that the user has removed is not to be made again.
                    if await trio.Path(self._file.path).exists():
                        await trio.to_thread.run_sync(self._write, _Record(), self._usage)
                await trio.to_thread.run_sync(self._file.close)

    async def _handle(self, message: object) -> None:
        match message:
            case Lookup(url):
                if found := self._recall(url):
                    message.reply.set(found)
                else:
                    self._nursery.start_soon(self._load, message)
            case Count(url, hit):
                self._usage.hits += hit
                self._usage.misses += not hit
                self._usage.used_at[url] = time.time()
                self._used.set()
            case Search():
                self._searches[message] = threading.Event()
                self._nursery.start_soon(self._search, message)
            case Abandoned(question) if question in self._searches:
                self._searches[question].set()
            case Save() if self._writing > _MOST_WAITING_WRITES:
                # The disk is stuck, and pages must not pile up behind it.
                self._remember(message)
                message.reply.set(None)
            case Save() | Expire() | Clear() | Stats() | SaveImage() | _Record():
                self._remember(message)
                self._changes += 1
                self._writing += 1
                await self._writes.send(message)

    def _recall(self, url: str) -> Found | None:
        item = self._hot.get(url)
        if isinstance(item, Redirect) and isinstance(copy := self._hot.get(item.to), Copy):
            return _found(copy, item)
        return _found(item, None) if isinstance(item, Copy) else None

    def _remember(self, message: object) -> None:
        """Make memory agree with a write that is about to be queued."""
        match message:
            case Save(copy, _, redirect):
                self._keep(copy, redirect)
            case Expire(url) if item := self._hot.get(url):
                expired = replace(item, fresh_until=0)
                self._hot.put(url, expired, item.weight() if isinstance(item, Copy) else 0)
            case Clear():
                self._hot.clear()

    def _keep(self, copy: Copy, redirect: Redirect | None) -> None:
        newer = self._hot.get(copy.url)
        if isinstance(newer, Copy) and copy.fetched_at < newer.fetched_at <= time.time():
            copy = newer
        copy = copy if copy.has_views else replace(copy, packed=None)
        self._hot.put(copy.url, copy, copy.weight())
        if redirect:
            self._hot.put(redirect.url, redirect, len(redirect.url))

    async def _load(self, message: Lookup) -> None:
        def load() -> tuple[Copy, Redirect | None] | None:
            with self._file.reading() as db:
                return pages.load(db, message.url, self._extractor)

        changes, settled = self._changes, not self._writing
        loaded = None
        try:
            loaded = await trio.to_thread.run_sync(load)
        except _FAILURES as error:
            self._failed(error)
        if (
            loaded
            and settled
            and changes == self._changes
            and loaded[0].extractor == self._extractor
        ):
            self._keep(*loaded)
        message.reply.set(_found(*loaded) if loaded else None)

    async def _search(self, message: Search) -> None:
        def run() -> Matches:
            with self._file.reading() as db, suppress(apsw.InterruptError):
                found = search(db, message.request, message.domain, stop)
                return replace(found, hint=" ".join(filter(None, [note, found.hint])) or None)
            return Matches([])

        stop, note = self._searches[message], None
        try:
            await self.ask(_Record())
        except WebwellError as error:
            note = f"{error.message} The newest pages may be missing from this search."
        await self._answer(
            message, trio.to_thread.run_sync(run, limiter=self._searchers, abandon_on_cancel=True)
        )
        del self._searches[message]

    async def _write_in_order(self, writes: trio.MemoryReceiveChannel[Message[Any]]) -> None:
        async for message in writes:
            usage, self._usage = self._usage, pages.Usage()
            await self._answer(message, trio.to_thread.run_sync(self._write, message, usage))
            while self._evicted:
                self._hot.drop(self._evicted.pop())
            self._changes += 1
            self._writing -= 1
            if self._backlog.is_full() and not isinstance(message, _Record):
                await self._handle(_Record())

    async def _record_usage(self) -> None:
        while True:
            await self._used.wait()
            await trio.sleep(_RECORD_AFTER)
            self._used = trio.Event()
            await self._handle(_Record())

    def _write(self, message: Message[Any], usage: pages.Usage) -> object:
        if not isinstance(message, Save):
            self._record(usage)
        match message:
            case Save():
                self._save(message, usage)
            case Expire(url):
                with self._file.writing() as db, db:
                    pages.expire(db, url)
            case _Record():
                with self._file.writing() as db:
                    self._backlog.catch_up(db)
            case Clear():
                return self._clear(message)
            case Stats():
                return self._stats(message)
            case SaveImage():
                image, limit = packing.unpack(message.packed), self._settings.images_max_size
                return images.save(self._image_folder, image, message.suffix, limit, message.spared)
        return None

    def _record(self, usage: pages.Usage) -> None:
        # Counts are not worth failing for: a full disk must not stop a clear.
        if usage.used_at:
            with suppress(*_FAILURES), self._file.writing() as db, db:
                pages.record(db, usage)

    def _save(self, message: Save, usage: pages.Usage) -> None:
        copy, indexed, max_size = message.copy, message.indexed, self._settings.max_size
        with self._file.writing() as db:
            with db:
                pages.record(db, usage)
                if indexed is None:
                    pages.confirm(db, copy)
                elif max_size and pages.cost(copy, indexed) > max_size:
                    pages.expire(db, copy.url)
                else:
                    pages.save(db, copy, indexed, time.time())
                    self._backlog.add(copy.document.title, indexed)
                if message.redirect:
                    pages.save_redirect(db, message.redirect)
            if max_size and indexed:
                # The indexes count towards the size.
                self._backlog.catch_up(db)
                self._evicted = pages.evict(db, max_size)
        self.problem = None

    def _clear(self, message: Clear) -> Cleared:
        with self._file.writing() as db:
            removed = pages.clear(db, message.url, message.domain, message.before)
        if message.url or message.domain:
            return Cleared(removed)
        return Cleared(removed, images.clear(self._image_folder, message.before))

    def _stats(self, message: Stats) -> CacheStats:
        with self._file.reading() as db:
            size, count, hits, misses, urls = pages.stats(db, message.max_urls)
        files = images.listing(self._image_folder)
        size += sum(info.st_size for _, info in files)
        notes = [f"The cache is failing: {self.problem}."] if self.problem else []
        if len(urls) < count:
            notes.append(f"{len(urls):,} of {count:,} URLs are listed; raise max_urls for more.")
        hint = " ".join(notes) or None
        return CacheStats(self._settings.path, size, count, hits, misses, urls, len(files), hint)

    async def _answer(self, message: Message[R], work: Awaitable[R]) -> None:
        try:
            message.reply.set(await work)
        except WebwellError as error:
            message.reply.set(error)
        except _FAILURES as error:
            self._failed(error)
            message.reply.set(
                WebwellError(
                    "busy",
                    f"The cache cannot be used now ({error}).",
                    "Pages can still be read. Try again; `webwell doctor` checks the cache.",
                )
            )

    def _failed(self, error: Exception) -> None:
        if self.problem != str(error):
            log.warning("The cache failed, and reads go on without it: %s", error)
        self.problem = str(error)


def _found(copy: Copy, redirect: Redirect | None) -> Found:
    return Found(copy, min(copy.fresh_until, (redirect or copy).fresh_until))
