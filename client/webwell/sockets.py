"""Unix socket details that the clients and the daemon share."""

import os
import socket
import struct
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_LONGEST_ADDRESS = 100


@contextmanager
def address_of(path: Path) -> Iterator[str]:
    """An address for `path`, which may be longer than a socket address can be."""
    if len(os.fsencode(path)) <= _LONGEST_ADDRESS or sys.platform != "linux":
        yield str(path)
        return
    folder = os.open(path.parent, os.O_RDONLY | os.O_DIRECTORY)
    try:
        yield f"/proc/self/fd/{folder}/{path.name}"
    finally:
        os.close(folder)


def connect(path: Path, timeout: float) -> socket.socket | None:
    """Connect to this user's daemon, or return None if nothing listens."""
    sock = socket.socket(socket.AF_UNIX)
    try:
        # A timeout would make connect() fail at once, not wait, while the backlog is full.
        sock.setsockopt(socket.SOL_SOCKET, socket.SO_SNDTIMEO, struct.pack("ll", int(timeout), 0))
        with address_of(path) as address:
            sock.connect(address)
        if peer_uid(sock) not in (os.geteuid(), 0):
            raise PermissionError("the socket belongs to another user")
    except OSError as error:
        sock.close()
        if isinstance(error, FileNotFoundError | ConnectionRefusedError):
            return None
        raise
    sock.settimeout(timeout)
    return sock


def peer_uid(sock: socket.socket) -> int:
    # struct ucred on Linux and struct xucred on macOS both have the uid in second place.
    level, option = (socket.SOL_SOCKET, socket.SO_PEERCRED) if sys.platform == "linux" else (0, 1)
    return int(struct.unpack_from("II", sock.getsockopt(level, option, 76))[1])
