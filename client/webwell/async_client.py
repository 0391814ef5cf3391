"""The client for trio and asyncio."""

import os
import socket
from collections import deque
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from itertools import count
from typing import Any, Self, TypeVar

import anyio
import anyio.to_thread

from webwell import connection, wire
from webwell.calls import Calls
from webwell.connection import Connection, Dialer, Lost
from webwell.messages.base import Request

R = TypeVar("R")
OnProgress = Callable[[wire.Progress], Awaitable[object]]


class AsyncClient(Calls):
    """Each tool as a coroutine. Concurrent calls share one connection; a cancelled call is
    cancelled in the daemon too. The arguments are those of `Client`."""

    def __init__(
        self, *, autostart: bool = True, home: str | os.PathLike[str] | None = None
    ) -> None:
        self._dialer = Dialer(autostart, home)
        self._dialling = anyio.Lock(fast_acquire=True)
        self._link: _SharedLink | None = None

    async def call(self, request: Request[R], on_progress: OnProgress | None = None) -> R:
        """Send a request and return its result, or raise `WebwellError`."""
        request = connection.checked(request)
        deadline = None
        for attempt in count():
            try:
                link = await self._connected(connection.patience(request))
                deadline = deadline or anyio.current_time() + connection.patience(request)
                with anyio.CancelScope(deadline=deadline):
                    return await link.ask(request, on_progress)
                break
            except Lost as lost:
                lost.check(request, attempt)
        raise connection.no_answer(request)

    def bind(self, request: type[Request[R]]) -> Callable[..., Coroutine[Any, Any, R]]:
        async def method(*args: Any, **kwargs: Any) -> R:
            return await self.call(request(*args, **kwargs))

        return method

    async def aclose(self) -> None:
        """Close the connection once its calls have ended. The client stays usable."""
        if self._link:
            self._link.retire()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        await self.aclose()

    async def _connected(self, seconds: float) -> "_SharedLink":
        until = anyio.current_time() + seconds
        async with self._dialling:
            if self._link is None or self._link.retired:
                left = until - anyio.current_time()
                opened = await anyio.to_thread.run_sync(
                    self._dialer.open, left, abandon_on_cancel=True
                )
                self._link = _SharedLink(opened)
            return self._link


class _SharedLink:
    """Carries many calls with no background task: whichever call is waiting reads for all."""

    def __init__(self, opened: Connection) -> None:
        self.retired = False
        self._sock, self._reader = opened.sock, opened.reader
        self._sock.setblocking(False)
        self._ids = count(1)
        self._inboxes: dict[int, deque[wire.FromDaemon]] = {}
        self._sending = anyio.Lock(fast_acquire=True)
        self._reading: anyio.Event | None = None

    async def ask(self, request: Request[R], on_progress: OnProgress | None) -> R:
        id = next(self._ids)
        data = connection.call_frame(id, request)
        inbox = self._inboxes[id] = deque()
        answered = False
        try:
            await self._send(data)
            while not isinstance(answer := await self._next(inbox), wire.Result | wire.Failure):
                if on_progress and isinstance(answer, wire.Progress):
                    await on_progress(answer)
            answered = True
            return connection.outcome(request, answer)
        except Lost:
            self.retired = True
            raise
        finally:
            if not answered:
                with anyio.move_on_after(1, shield=True), suppress(Lost):
                    await self._send(wire.frame(wire.Cancel(id)))
            del self._inboxes[id]
            if self.retired:
                self.retire()

    def retire(self) -> None:
        self.retired = True
        if not self._inboxes:
            self._sock.close()

    def __del__(self) -> None:
        self._sock.close()

    async def _send(self, data: bytes) -> None:
        async with self._sending:
            rest = memoryview(data)
            try:
                while rest:
                    try:
                        rest = rest[self._sock.send(rest) :]
                    except BlockingIOError:
                        await anyio.wait_writable(self._sock)
            except OSError:
                raise Lost(delivered=False) from None
            finally:
                if 0 < len(rest) < len(data):
                    # Nothing can follow half a frame. The other calls reconnect.
                    self.retired = True
                    with suppress(OSError):
                        self._sock.shutdown(socket.SHUT_RDWR)

    async def _next(self, inbox: deque[wire.FromDaemon]) -> wire.FromDaemon:
        while not inbox:
            if self._reading:
                await self._reading.wait()
                continue
            self._reading = anyio.Event()
            try:
                await self._read()
            finally:
                self._reading.set()
                self._reading = None
        return inbox.popleft()

    async def _read(self) -> None:
        await anyio.wait_readable(self._sock)
        try:
            if not (data := self._sock.recv(1 << 17)):
                raise Lost(delivered=True)
            self._reader.feed(data)
            while (message := self._reader.next()) is not None:
                if not isinstance(message, wire.Welcome) and message.id in self._inboxes:
                    self._inboxes[message.id].append(message)
        except BlockingIOError:
            pass
        except (OSError, wire.FrameError):
            raise Lost(delivered=True) from None
