"""Client connections: frames in, one task for each call, frames out."""

import logging
import os
from collections.abc import Awaitable, Callable
from contextlib import suppress
from importlib import import_module
from typing import Any

import msgspec
import trio

import webwelld
from webwell import sockets, wire
from webwell.arguments import parse
from webwell.calls import REQUESTS
from webwell.connection import mismatch
from webwell.errors import WebwellError
from webwell.printable import one_line
from webwell.version import __version__
from webwelld.call import Call
from webwelld.daemon import Daemon
from webwelld.flights import as_failure

log = logging.getLogger(__name__)

Handler = Callable[[Any, Daemon, Call], Awaitable[object]]

_HELLO_SECONDS = 10.0
# A client that takes no byte of its answers for this long is dropped.
_STALL_SECONDS = 10.0
_MOST_CALLS = 1024
_CHUNK = 1 << 17


class Server:
    def __init__(self, daemon: Daemon, managed: bool, stop: trio.Event) -> None:
        self.daemon = daemon
        self.stop = stop
        self._managed = managed
        self._installed = _installation()

    def welcome(self) -> wire.Welcome:
        outdated = _installation() != self._installed
        return wire.Welcome(wire.PROTOCOL, __version__, os.getpid(), outdated, self._managed)

    async def serve(self, stream: trio.SocketStream) -> None:
        self.daemon.clients += 1
        try:
            if sockets.peer_uid(stream.socket) == os.geteuid():  # type: ignore[arg-type]
                await _Session(self, stream).run()
        except Exception:
            log.exception("A connection failed")
        finally:
            self.daemon.clients -= 1
            stream.socket.close()


class _Session:
    def __init__(self, server: Server, stream: trio.SocketStream) -> None:
        self._server = server
        self._stream = stream
        self._reader = wire.FrameReader[wire.FromClient](wire.FromClient, wire.MAX_HELLO)
        self._sending = trio.Lock()
        self._calls: dict[int, trio.CancelScope] = {}

    async def run(self) -> None:
        async with trio.open_nursery() as self._nursery:
            try:
                if hello := await self._greet():
                    while (message := await self._receive()) is not None:
                        await self._take(message, hello.client)
            except wire.FrameError as error:
                message_text = f"Not a Webwell message: {one_line(str(error))}."
                hint = "Use the webwell client library."
                await self._send(wire.Failure(0, "bad_request", message_text, hint))
            self._nursery.cancel_scope.cancel()

    async def _greet(self) -> wire.Hello | None:
        hello = None
        with trio.move_on_after(_HELLO_SECONDS):
            hello = await self._receive()
        if hello is None:
            return None
        if not isinstance(hello, wire.Hello):
            raise wire.FrameError("the first frame must be a hello")
        await self._send(self._server.welcome())
        if hello.stop:
            if hello.stop_pid in (None, os.getpid()):
                # This copy closes with the process, which tells the client that it is gone.
                os.dup(self._stream.socket.fileno())
                self._server.stop.set()
            return None
        if hello.protocol != wire.PROTOCOL:
            await self._send(wire.Failure.of(0, mismatch(__version__, one_line(hello.version))))
            return None
        self._reader.limit = wire.MAX_REQUEST
        return hello

    async def _take(self, message: wire.FromClient, client: str) -> None:
        match message:
            case wire.Cancel(id):
                if id in self._calls:
                    self._calls[id].cancel()
            case wire.Call(id) if self._server.stop.is_set():
                error = WebwellError("daemon_unavailable", "The daemon is stopping.", "Reconnect.")
                await self._send(wire.Failure.of(id, error, unstarted=True))
            case wire.Call(id) if len(self._calls) >= _MOST_CALLS:
                text = f"This connection has {_MOST_CALLS} calls open."
                await self._send(wire.Failure(id, "busy", text, "Wait for some to end."))
            case wire.Call(id) if id not in self._calls:
                self._calls[id] = trio.CancelScope()
                self._nursery.start_soon(self._answer, message, client)
            case _:
                raise wire.FrameError("a second hello, or a call id that is in use")

    async def _answer(self, message: wire.Call, client: str) -> None:
        daemon = self._server.daemon
        id, scope = message.id, self._calls[message.id]
        daemon.calls += 1
        try:
            with scope:
                try:
                    value = await self._handle(message, client)
                except Exception as error:
                    value = as_failure(error)
            if scope.cancelled_caught:
                del self._calls[id]
                return
            # Encoding waits for its turn, so answers to a stalled client are not all copied.
            async with self._sending:
                del self._calls[id]
                if isinstance(value, WebwellError):
                    await self._write(wire.Failure.of(id, value))
                else:
                    await self._write(wire.result(id, value))
        finally:
            daemon.calls -= 1

    async def _handle(self, message: wire.Call, client: str) -> object:
        async def progress(done: float, total: float | None, text: str) -> None:
            # In its own task, so that a cancelled call cannot leave half a frame behind.
            if not self._sending.locked():
                self._nursery.start_soon(self._send, wire.Progress(message.id, done, total, text))

        if message.tool not in REQUESTS:
            raise WebwellError(
                "bad_request",
                f"This daemon has no tool {one_line(message.tool, 60)!r}.",
                f"Its tools are: {', '.join(REQUESTS)}.",
            )
        request = parse(REQUESTS[message.tool], message.arguments)
        call = Call(client, trio.current_time() + request.seconds(), progress)
        with trio.move_on_at(call.deadline + request.overtime):
            return await _handler(request.name)(request, self._server.daemon, call)
        raise request.timed_out(request.seconds())

    async def _receive(self) -> wire.FromClient | None:
        with suppress(trio.BrokenResourceError):
            while (message := self._reader.next()) is None:
                if not (data := await self._stream.receive_some(_CHUNK)):
                    return None
                self._reader.feed(data)
            return message
        return None

    async def _send(self, message: msgspec.Struct) -> None:
        async with self._sending:
            await self._write(message)

    async def _write(self, message: msgspec.Struct) -> None:
        data = memoryview(wire.frame(message))
        try:
            for start in range(0, len(data), _CHUNK):
                with trio.fail_after(_STALL_SECONDS):
                    await self._stream.send_all(data[start : start + _CHUNK])
        except (trio.BrokenResourceError, trio.TooSlowError):
            self._nursery.cancel_scope.cancel()


def _handler(name: str) -> Handler:
    handle: Handler = import_module(f"webwelld.tools.{name}").handle
    return handle


def _installation() -> tuple[int, int] | None:
    """Changes when the package is upgraded, reinstalled or removed."""
    try:
        info = os.stat(webwelld.__file__)
    except OSError:
        return None
    return info.st_ino, info.st_mtime_ns
