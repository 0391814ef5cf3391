"""The supervisor's end of one worker process."""

import logging
import math
import os
import socket
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress

import msgspec
import trio

from webwell import wire
from webwell.settings import Network
from webwelld import jobs

log = logging.getLogger(__name__)

# One job at a time needs no pool of BLAS threads.
_ENVIRONMENT = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}


class WorkerProcess:
    def __init__(self, lane: jobs.Lane) -> None:
        self.lane = lane
        self.pid = 0
        self._life = trio.CancelScope()
        self._outbox, self._outgoing = trio.open_memory_channel[bytes](math.inf)

    def send(self, message: jobs.ToWorker) -> None:
        self._outbox.send_nowait(wire.frame(message))

    def kill(self) -> None:
        self._life.cancel()

    async def run(self, settings: Network, heard: Callable[[jobs.FromWorker], None]) -> None:
        """Start the process and pass on what it says. Returns once it has been reaped."""
        try:
            ours, theirs = socket.socketpair()
            with ours, theirs:
                process = await trio.lowlevel.open_process(
                    [sys.executable, "-Pm", "webwelld.worker", self.lane, str(theirs.fileno())],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.DEVNULL,
                    pass_fds=[theirs.fileno()],
                    env=os.environ | _ENVIRONMENT,
                    # Ctrl-C is for the supervisor, which lets its calls finish first.
                    process_group=0,
                )
                theirs.close()
                assert process.stdin
                self.pid = process.pid
                stream = trio.SocketStream(trio.socket.from_stdlib_socket(ours))
                try:
                    await self._talk(process, stream, settings, heard)
                finally:
                    # A worker keeps nothing that an orderly exit would save.
                    process.kill()
                    with trio.CancelScope(shield=True):
                        await process.wait()
                        await process.stdin.aclose()
                        await stream.aclose()
        except OSError as error:
            log.error("A worker could not be started: %s", error)

    async def _talk(
        self,
        process: trio.Process,
        stream: trio.SocketStream,
        settings: Network,
        heard: Callable[[jobs.FromWorker], None],
    ) -> None:
        async def write() -> None:
            assert process.stdin
            with suppress(trio.BrokenResourceError):
                await process.stdin.send_all(msgspec.json.encode(settings) + b"\n")
                async for data in self._outgoing:
                    await stream.send_all(data)

        reader = wire.FrameReader[jobs.FromWorker](jobs.FromWorker, wire.MAX_ANSWER)
        with self._life:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(write)
                with suppress(trio.BrokenResourceError, wire.FrameError):
                    while data := await stream.receive_some(1 << 18):
                        reader.feed(data)
                        while (message := reader.next()) is not None:
                            heard(message)
                self.kill()
