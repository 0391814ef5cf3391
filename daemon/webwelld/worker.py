"""A worker process: `python -m webwelld.worker LANE FD`.

Jobs come over the socket FD. Standard input carries the settings and then stays open, as a
lifeline to the supervisor.
"""

import ctypes
import fcntl
import gc
import logging
import os
import resource
import socket
import sys
from contextlib import suppress
from importlib import import_module
from typing import TYPE_CHECKING, Any

import msgspec
import trio

from webwell import wire
from webwell.errors import WebwellError
from webwell.settings import Network
from webwelld import jobs, logs

if TYPE_CHECKING:
    from webwelld.net.connections import Connections

log = logging.getLogger("webwelld.worker")

_PRELOAD = {
    "fetch": ("webwelld.net.download", "webwelld.extract.read"),
    "shape": ("webwelld.shape.fit", "webwelld.shape.browse"),
}
_MOST_MEMORY = 3 << 30
# Python rarely gives memory back, so a worker whose peak has grown by this much is replaced.
_WORN_BYTES = 150 << 20
# glibc keeps what a large page's tree took until it is asked. Other systems have no such call.
_trim = getattr(ctypes.CDLL(None), "malloc_trim", None)
_LARGE_SECONDS = 0.05


class Worker:
    def __init__(self, stream: trio.SocketStream, network: "Connections | None") -> None:
        self._stream = stream
        self._network = network
        self._sending = trio.Lock()
        self._thread = trio.CapacityLimiter(1)
        self._transfers: dict[int, trio.CancelScope] = {}
        self._first_peak = _peak_bytes()

    async def serve(self) -> None:
        reader = wire.FrameReader[jobs.ToWorker](jobs.ToWorker, wire.MAX_ANSWER)
        async with trio.open_nursery() as nursery:
            if self._network:
                nursery.start_soon(self._network.close_idle)
            await self._send(jobs.Alive())
            with suppress(trio.BrokenResourceError):
                while data := await self._stream.receive_some(1 << 18):
                    reader.feed(data)
                    while (message := reader.next()) is not None:
                        self._take(message, nursery)
            # A parser that hangs in its thread would hold up an orderly exit.
            os._exit(0)

    def _take(self, message: jobs.ToWorker, nursery: trio.Nursery) -> None:
        match message:
            case jobs.Start():
                kind = getattr(import_module(message.module), message.name)
                job = msgspec.msgpack.decode(message.job, type=kind)
                scope = trio.CancelScope()
                if isinstance(job, jobs.Transfer):
                    self._transfers[message.id] = scope
                nursery.start_soon(self._do, message.id, job, scope)
            case wire.Cancel(id) if id in self._transfers:
                self._transfers[id].cancel()
            case jobs.Ping():
                nursery.start_soon(self._send, jobs.Alive())

    async def _do(self, id: int, job: jobs.Job[Any], scope: trio.CancelScope) -> None:
        began = trio.current_time()
        with scope:
            try:
                answer: msgspec.Struct = wire.result(id, await self._run(job))
            except WebwellError as error:
                answer = wire.Failure.of(id, error)
            except Exception as error:
                log.exception("%s failed", type(job).__name__)
                answer = wire.Failure(
                    id,
                    "unreadable",
                    f"The response could not be processed ({type(error).__name__}).",
                    "Use another source.",
                )
        self._transfers.pop(id, None)
        if _peak_bytes() - self._first_peak > _WORN_BYTES:
            await self._send(jobs.Worn())
        if not scope.cancelled_caught:
            await self._send(answer)
        if isinstance(job, jobs.Compute) and _trim and trio.current_time() - began > _LARGE_SECONDS:
            _trim(0)

    async def _run(self, job: jobs.Job[Any]) -> object:
        if isinstance(job, jobs.Compute):
            return await trio.to_thread.run_sync(job.run, limiter=self._thread)
        assert isinstance(job, jobs.Transfer) and self._network
        return await job.run(self._network)

    async def _send(self, message: msgspec.Struct) -> None:
        async with self._sending:
            with suppress(trio.BrokenResourceError):
                await self._stream.send_all(wire.frame(message))


def _peak_bytes() -> int:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak if sys.platform == "darwin" else peak << 10


async def _serve(lane: str, descriptor: int, settings: Network) -> None:
    network = None
    if lane in ("fetch", "send"):
        from webwelld.net.connections import Connections

        network = Connections(settings)
    for module in _PRELOAD.get(lane, ()):
        import_module(module)
    if lane in ("fetch", "retry"):
        # Parsing gives way to the supervisor, so cached reads stay quick on a busy machine.
        os.nice(5)
    gc.freeze()
    gc.enable()
    sock = trio.socket.from_stdlib_socket(socket.socket(fileno=descriptor))
    await Worker(trio.SocketStream(sock), network).serve()


def main() -> None:
    gc.disable()
    logs.configure()
    if not (line := sys.stdin.buffer.readline()):
        return
    # When the lifeline closes, Linux ends this process by SIGIO, even inside a stuck C call.
    fcntl.fcntl(0, fcntl.F_SETOWN, os.getpid())
    fcntl.fcntl(0, fcntl.F_SETFL, os.O_ASYNC)
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_DATA, (_MOST_MEMORY, _MOST_MEMORY))
    # Downloads share the interpreter with a parser, and should not wait long for it.
    sys.setswitchinterval(0.001)
    trio.run(_serve, sys.argv[1], int(sys.argv[2]), msgspec.json.decode(line, type=Network))


if __name__ == "__main__":
    main()
