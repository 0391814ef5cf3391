"""The parts of a running daemon, as a handler sees them."""

import trio

from webwell.paths import Paths
from webwell.settings import Settings
from webwelld.actors.bridge import Bridge
from webwelld.actors.cache import Cache
from webwelld.actors.limiter import Limiter
from webwelld.actors.mailbox import Actor
from webwelld.actors.pool import Pool
from webwelld.extractor import Extractor
from webwelld.reader import Reader
from webwelld.search.searcher import Searcher
from webwelld.sender import Sender
from webwelld.shaper import Shaper


class Daemon:
    def __init__(
        self, paths: Paths, settings: Settings, cache: Cache, nursery: trio.Nursery
    ) -> None:
        self.paths = paths
        self.settings = settings
        self.started = trio.current_time()
        self.clients = self.calls = 0

        self.cache = cache
        self.limiter = Limiter()
        self.pool = Pool(settings)
        self.bridge = Bridge(paths, settings.bridge)
        self.actors: list[Actor] = [self.cache, self.limiter, self.pool, self.bridge]

        self.sender = Sender(settings, self.limiter, self.pool)
        self.extractor = Extractor(nursery, self.pool, settings.extract.engine)
        self.reader = Reader(nursery, self.sender, cache, self.extractor)
        self.shaper = Shaper(self.pool)
        self.searcher = Searcher(nursery, settings, self.limiter, self.pool)

    def forget(self) -> None:
        """Drop all that is held in memory of pages and searches."""
        self.reader.disown()
        self.extractor.forget()
        self.shaper.forget()
        self.searcher.forget()
