"""Standard input and output as the SDK's stdio transport wants them.

Its own streams hop to a thread for each read, write and flush; these wait on the event loop.
"""

import os
import stat
from collections.abc import AsyncIterator
from contextlib import suppress

import msgspec
import trio


def _is_pipe(descriptor: int) -> bool:
    mode = os.fstat(descriptor).st_mode
    return stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode)


async def lines(source: int, already_read: bytes) -> AsyncIterator[str]:
    can_wait = _is_pipe(source) or os.isatty(source)
    buffer, searched = bytearray(already_read), 0
    while True:
        while (end := buffer.find(b"\n", searched)) >= 0:
            line, searched = buffer[:end].decode(errors="replace"), 0
            del buffer[: end + 1]
            if line.strip():
                yield line
        searched = len(buffer)
        await (trio.lowlevel.wait_readable(source) if can_wait else trio.lowlevel.checkpoint())
        with suppress(BlockingIOError):
            if not (more := os.read(source, 1 << 16)) and not buffer:
                return
            # The last line may have no end.
            buffer += more or b"\n"


class Output:
    """Writes whole messages, but for the first answer to each id in `answered`."""

    def __init__(self, sink: int, answered: list[int | str]) -> None:
        self._sink, self._answered = sink, answered
        if _is_pipe(sink):
            os.set_blocking(sink, False)

    async def write(self, message: str) -> None:
        if self._answered and (id := msgspec.json.decode(message).get("id")) in self._answered:
            return self._answered.remove(id)
        rest = memoryview(message.encode())
        while rest:
            try:
                rest = rest[os.write(self._sink, rest) :]
            except BlockingIOError:
                await trio.lowlevel.wait_writable(self._sink)

    async def flush(self) -> None:
        """Nothing is buffered."""
