"""The daemon's life: start the actors, accept clients, and drain when told to stop."""

import gc
import logging
import signal
import socket
from collections.abc import Callable

import trio

from webwell.paths import Paths
from webwell.settings import Settings
from webwell.version import __version__
from webwelld.actors.cache import Cache
from webwelld.daemon import Daemon
from webwelld.listening import SocketFile
from webwelld.server import Server
from webwelld.systemd import Systemd

log = logging.getLogger(__name__)

_DRAIN_SECONDS = 10.0
_SOCKET_CHECK_SECONDS = 2.0


async def run(
    paths: Paths, settings: Settings, cache: Cache, systemd: Systemd, ready: Callable[[], None]
) -> None:
    stop = trio.Event()
    with trio.open_signal_receiver(signal.SIGTERM, signal.SIGINT, signal.SIGHUP) as signals:

        async def stop_on_signal() -> None:
            await anext(signals)
            stop.set()

        file = None if systemd.socket else SocketFile(paths.socket)
        sock = file.socket if file else systemd.socket
        assert sock
        async with trio.open_nursery() as nursery:
            daemon = Daemon(paths, settings, cache, nursery)
            server = Server(daemon, managed=file is None, stop=stop)
            ready()
            log.info("Webwell %s listens at %s", __version__, paths.socket)
            for actor in daemon.actors:
                nursery.start_soon(actor.supervise)
            nursery.start_soon(stop_on_signal)
            nursery.start_soon(systemd.feed_watchdog)
            gc.freeze()
            systemd.notify("READY=1")
            async with trio.open_nursery() as clients:
                await _accept(sock, file, server, clients)
                systemd.notify("STOPPING=1")
                daemon.bridge.wind_down()
                with trio.move_on_after(_DRAIN_SECONDS):
                    while daemon.calls:
                        await trio.sleep(0.02)
                clients.cancel_scope.cancel()
            nursery.cancel_scope.cancel()
    log.info("Stopped")


async def _accept(
    sock: socket.socket, file: SocketFile | None, server: Server, clients: trio.Nursery
) -> None:
    """Accept clients until it is time to stop."""

    async def stop_when_unreachable(file: SocketFile) -> None:
        while await trio.to_thread.run_sync(file.in_place):
            await trio.sleep(_SOCKET_CHECK_SECONDS)
        log.warning("The socket file is gone or was replaced")
        server.stop.set()

    listener = trio.SocketListener(trio.socket.from_stdlib_socket(sock))
    async with trio.open_nursery() as nursery:
        nursery.start_soon(
            lambda: trio.serve_listeners(server.serve, [listener], handler_nursery=clients)
        )
        if file:
            nursery.start_soon(stop_when_unreachable, file)
        await server.stop.wait()
        nursery.cancel_scope.cancel()
    if file:
        file.remove()
