"""One socket, from its first byte to its close: the handshake, then commands and replies."""

import math
from contextlib import suppress
from dataclasses import dataclass, field
from enum import Enum
from itertools import count
from typing import Protocol

import trio
from trio_websocket import ConnectionClosed, WebSocketConnection, wrap_server_stream

from webwell.errors import WebwellError
from webwelld.actors.mailbox import Message
from webwelld.bridge import frames, handshake
from webwelld.bridge.handshake import Handshake, Refusal

MOST_COMMANDS = 256
MOST_FRAME = 16 << 20
_MOST_UNPAIRED_BYTES = 256 << 10
_PAIRING_SECONDS = 10.0
_STALL_SECONDS = 10.0
_CLOSE_SECONDS = 1.0
_TOO_BIG = 1009


class Lost(Enum):
    """Why a command that was sent has no reply. It may have been carried out."""

    DISCONNECTED = "The browser disconnected before it replied."
    SILENT = "The extension did not reply in time."
    GARBLED = "The extension's reply could not be read."
    OVERSIZED = f"The extension's reply is over {MOST_FRAME >> 20} MB."


Outcome = frames.Accepted | frames.Refused | Lost


@dataclass(eq=False)
class Command(Message[Outcome]):
    action: str
    payload: dict[str, object] = field(repr=False)
    # Given when it is sent.
    id: int | None = None


class Owner(Protocol):
    """What a link needs from the bridge."""

    async def key(self) -> str | None: ...
    def needs_proof(self) -> bool: ...
    def admit(self, link: "Link") -> None: ...


class _Metered(trio.abc.Stream):
    """Ends after `allowance` bytes, so that a stranger cannot fill memory with one frame."""

    def __init__(self, stream: trio.abc.Stream, allowance: float) -> None:
        self.allowance = allowance
        # Cancelled at the stream's end, which trio-websocket's wait for a request ignores.
        self.while_open = trio.CancelScope()
        self._stream = stream

    async def receive_some(self, max_bytes: int | None = None) -> bytes | bytearray:
        data = await self._stream.receive_some(max_bytes)
        self.allowance -= len(data)
        if data and self.allowance >= 0:
            return data
        self.while_open.cancel()
        return b""

    async def send_all(self, data: bytes | bytearray | memoryview) -> None:
        await self._stream.send_all(data)

    async def wait_send_all_might_not_block(self) -> None:
        await self._stream.wait_send_all_might_not_block()

    async def aclose(self) -> None:
        self.while_open.cancel()
        await self._stream.aclose()


class Link:
    def __init__(self, stream: trio.abc.Stream, owner: Owner) -> None:
        self.refusal: Refusal | None = None
        self.ended = False
        self._stream = _Metered(stream, _MOST_UNPAIRED_BYTES)
        self._owner = owner
        self._shake = Handshake(None)
        self._scope = trio.CancelScope(relative_deadline=_PAIRING_SECONDS)
        self._queue, self._unsent = trio.open_memory_channel[Command](MOST_COMMANDS)
        self._pending: dict[int, Command] = {}

    @property
    def proven(self) -> bool:
        return self._shake.proven

    def submit(self, command: Command) -> None:
        try:
            self._queue.send_nowait(command)
        except trio.WouldBlock:
            hint = "Try again in a moment."
            command.reply.set(WebwellError("busy", "The browser is not taking commands.", hint))

    def forget(self, command: Command) -> None:
        if command.id and self._pending.get(command.id) is command:
            del self._pending[command.id]

    def close(self, refusal: Refusal) -> None:
        self.refusal = self.refusal or refusal
        self._scope.cancel()

    async def run(self) -> None:
        socket = None
        async with self._stream, trio.open_nursery() as nursery:
            try:
                with self._scope, suppress(ConnectionClosed):
                    socket = await self._open(nursery)
                    if socket and not self.refusal and await self._pair(socket):
                        await self._serve(socket)
            finally:
                self._end(bool(socket and socket.closed and socket.closed.code == _TOO_BIG))
            if self._scope.cancelled_caught and self._scope.deadline < math.inf:
                self.refusal = self.refusal or self._shake.expired()
            if socket and self.refusal:
                with trio.move_on_after(_CLOSE_SECONDS):
                    await socket.aclose(self.refusal.code, self.refusal.reason)
            nursery.cancel_scope.cancel()

    async def _open(self, nursery: trio.Nursery) -> WebSocketConnection | None:
        with self._stream.while_open:
            request = await wrap_server_stream(
                nursery, self._stream, max_message_size=MOST_FRAME, receive_buffer_size=64 << 10
            )
            self.refusal = self.refusal or handshake.screen(request.path, request.headers)
            # A refusal is a close code, which only an accepted socket can carry.
            return await request.accept()
        return None

    async def _pair(self, socket: WebSocketConnection) -> bool:
        key = await self._owner.key()
        if key is None and self._owner.needs_proof():
            self.close(Refusal(handshake.TRY_LATER, "Webwell cannot read its pairing key."))
            return False
        self._shake = Handshake(key)
        await socket.send_message(self._shake.challenge())
        while not self._shake.passed(self._owner.needs_proof()):
            frame = frames.parse(await socket.get_message())
            if refusal := self._shake.take(frame, self._owner.needs_proof()):
                self.close(refusal)
                return False
        self._scope.deadline = self._stream.allowance = math.inf
        self._owner.admit(self)
        return True

    async def _serve(self, socket: WebSocketConnection) -> None:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._write, socket)
            with suppress(ConnectionClosed):
                while True:
                    self._take(frames.parse(await socket.get_message()))
            nursery.cancel_scope.cancel()

    def _take(self, frame: frames.Frame) -> None:
        if isinstance(frame, frames.Hello | frames.Proof):
            # Where pairing is optional, the proof may follow the hello that let the socket in.
            self._shake.take(frame, needs_proof=False)
        elif frame.id and (command := self._pending.pop(frame.id, None)):
            command.reply.set(Lost.GARBLED if isinstance(frame, frames.Garbage) else frame)

    async def _write(self, socket: WebSocketConnection) -> None:
        """In a task of its own, so that a cancelled call cannot leave half a frame behind."""
        ids = count(1)
        with suppress(ConnectionClosed):
            async for command in self._unsent:
                if command.reply.done:
                    continue
                command.id = id = next(ids)
                self._pending[id] = command
                frame = {"id": id, "action": command.action, "payload": command.payload}
                with trio.move_on_after(_STALL_SECONDS) as sending:
                    await socket.send_message(frames.encode(frame))
                if sending.cancelled_caught:
                    self._scope.cancel()

    def _end(self, oversized: bool) -> None:
        self.ended = True
        # An oversized frame is never read, so it can be blamed only on a command that is alone.
        lost = Lost.OVERSIZED if oversized and len(self._pending) == 1 else Lost.DISCONNECTED
        for command in self._pending.values():
            command.reply.set(lost)
        with suppress(trio.WouldBlock):
            while True:
                self._unsent.receive_nowait().reply.set(Lost.DISCONNECTED)
