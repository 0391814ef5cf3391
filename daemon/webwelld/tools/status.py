import os

import trio

from webwell.messages.daemon import DaemonState, Status
from webwell.version import __version__
from webwelld.actors import limiter, pool
from webwelld.call import Call
from webwelld.daemon import Daemon


async def handle(request: Status, daemon: Daemon, call: Call) -> DaemonState:
    workers, queued_jobs = await daemon.pool.ask(pool.Inspect())
    return DaemonState(
        pid=os.getpid(),
        version=__version__,
        uptime=trio.current_time() - daemon.started,
        socket=str(daemon.paths.socket),
        cache_path=daemon.settings.cache.path,
        cache_problem=daemon.cache.problem,
        clients=daemon.clients,
        calls=daemon.calls,
        tasks=trio.lowlevel.current_statistics().tasks_living,
        workers=workers,
        queued_jobs=queued_jobs,
        queued_requests=await daemon.limiter.ask(limiter.Inspect()),
        hits=daemon.reader.hits,
        misses=daemon.reader.misses,
        source_bytes=daemon.shaper.source_bytes,
        sent_bytes=daemon.shaper.sent_bytes,
        restarts={"workers": daemon.pool.workers_lost}
        | {actor.name: actor.restarts for actor in daemon.actors},
    )
