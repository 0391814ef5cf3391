"""The socket's protocol, with no I/O.

A frame is a four-byte big-endian length and that much MessagePack. A client opens with `Hello`
and the daemon answers `Welcome`; these two never change, so that any version can tell another
what to do. Then each `Call` gets any number of `Progress` and one `Result` or `Failure`.
"""

from typing import Any, Generic, TypeVar

import msgspec
from msgspec import Raw, Struct

from webwell.errors import Code, WebwellError

T = TypeVar("T")

PROTOCOL = 1
MAX_HELLO = 4096
MAX_REQUEST = 33 << 20
MAX_ANSWER = 256 << 20


class Hello(Struct, tag="hello"):
    protocol: int
    version: str = ""
    # Connections with the same `client` share one turn at the limiter.
    client: str = ""
    stop: bool = False
    # Only this process is to stop, not one that another client has started in its place.
    stop_pid: int | None = None


class Welcome(Struct, tag="welcome"):
    protocol: int
    version: str
    pid: int
    # The daemon's files were replaced since it started.
    outdated: bool = False
    # systemd decides which installation runs.
    managed: bool = False


class Call(Struct, tag="call"):
    id: int
    tool: str
    arguments: dict[str, Any]


class Cancel(Struct, tag="cancel"):
    id: int


class Progress(Struct, tag="progress"):
    """How far a call has come."""

    id: int
    done: float
    total: float | None
    message: str


class Result(Struct, tag="result"):
    id: int
    value: Raw


class Failure(Struct, tag="failure"):
    # 0 fails the whole connection.
    id: int
    code: Code
    message: str
    hint: str
    # The call was turned away before it began, so sending it again is always safe.
    unstarted: bool = False

    @classmethod
    def of(cls, id: int, error: WebwellError, unstarted: bool = False) -> "Failure":
        return cls(id, error.code, error.message, error.hint, unstarted)

    def error(self) -> WebwellError:
        return WebwellError(self.code, self.message, self.hint)


FromClient = Hello | Call | Cancel
FromDaemon = Welcome | Progress | Result | Failure


class FrameError(Exception):
    """Raised when the other side sends something that is not a frame of the expected kind."""


def frame(message: Struct) -> bytes:
    payload = msgspec.msgpack.encode(message)
    return len(payload).to_bytes(4) + payload


def result(id: int, value: object) -> Result:
    return Result(id, Raw(msgspec.msgpack.encode(value)))


class FrameReader(Generic[T]):
    """Cuts a byte stream into messages. An oversized frame is refused at its header."""

    def __init__(self, kinds: Any, limit: int) -> None:
        self.limit = limit
        self._decoder: msgspec.msgpack.Decoder[T] = msgspec.msgpack.Decoder(kinds)
        self._buffer = bytearray()

    def feed(self, data: bytes | bytearray) -> None:
        self._buffer += data

    def next(self) -> T | None:
        """The next whole message, if it has arrived."""
        if len(self._buffer) < 4:
            return None
        size = int.from_bytes(self._buffer[:4])
        if size > self.limit:
            raise FrameError(f"a frame of {size:,} bytes is over the limit of {self.limit:,}")
        if len(self._buffer) < 4 + size:
            return None
        payload = self._buffer[4 : 4 + size]
        del self._buffer[: 4 + size]
        try:
            return self._decoder.decode(payload)
        except (msgspec.DecodeError, ValueError, TypeError, OverflowError, RecursionError) as error:
            raise FrameError(f"a frame could not be decoded ({error})") from None
