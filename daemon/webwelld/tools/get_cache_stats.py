from webwell.messages.cache import CacheStats, GetCacheStats
from webwelld.actors.cache import Stats
from webwelld.call import Call
from webwelld.daemon import Daemon


async def handle(request: GetCacheStats, daemon: Daemon, call: Call) -> CacheStats:
    return await daemon.cache.ask(Stats(request.max_urls))
