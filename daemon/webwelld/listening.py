"""Being the one daemon: the lock, and the socket file."""

import fcntl
import os
import socket
import time
from contextlib import suppress
from pathlib import Path

from webwell import sockets
from webwell.paths import Paths, make_private

# Longer than a stopping daemon takes to finish its calls.
_LOCK_SECONDS = 30.0


class AlreadyRunning(Exception):
    """Raised when another daemon serves the same folder."""


def lock(paths: Paths, activated: bool) -> None:
    """Hold the lock until this process ends, however it ends. Waits for a stopping daemon."""
    make_private(paths.state)
    file = os.open(paths.lock, os.O_CREAT | os.O_RDWR, 0o600)
    deadline = time.monotonic() + _LOCK_SECONDS
    while time.monotonic() < deadline:
        with suppress(BlockingIOError):
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            # The pid is only for a user who must kill the daemon, so a full disk may refuse it.
            with suppress(OSError):
                os.ftruncate(file, os.write(file, f"{os.getpid()}\n".encode()))
            return
        # Under socket activation, the socket that answers is this daemon's own.
        if not activated and (other := sockets.connect(paths.socket, _LOCK_SECONDS)):
            other.close()
            break
        time.sleep(0.05)
    raise AlreadyRunning(f"A daemon already runs at {paths.socket}; `webwell stop` ends it.")


class SocketFile:
    """A socket that this daemon bound itself. Only the lock's holder may make one."""

    def __init__(self, path: Path) -> None:
        if other := sockets.connect(path, _LOCK_SECONDS):
            other.close()
            raise AlreadyRunning(f"systemd listens at {path}, and starts a daemon on demand.")
        self._path = path
        self.socket = socket.socket(socket.AF_UNIX)
        path.unlink(missing_ok=True)
        with sockets.address_of(path) as address:
            self.socket.bind(address)
        path.chmod(0o600)
        self.socket.listen(socket.SOMAXCONN)
        self._inode = path.stat().st_ino

    def in_place(self) -> bool:
        """False once the file was removed or replaced, when no client can find this daemon."""
        try:
            return self._path.stat().st_ino == self._inode
        except OSError:
            return False

    def remove(self) -> None:
        if self.in_place():
            self._path.unlink(missing_ok=True)
