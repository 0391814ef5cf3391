"""Socket activation, readiness and the watchdog, by systemd's own small protocols."""

import os
import socket
from contextlib import suppress

import trio

_FIRST_DESCRIPTOR = 3


class Systemd:
    """Takes systemd's variables out of the environment, so that workers do not inherit them."""

    def __init__(self) -> None:
        take, pid = os.environ.pop, str(os.getpid())
        self._address = take("NOTIFY_SOCKET", "")
        watched, interval = take("WATCHDOG_PID", pid), take("WATCHDOG_USEC", "0")
        self._interval = int(interval) / 1e6 if watched == pid else 0
        listening, count = take("LISTEN_PID", ""), take("LISTEN_FDS", "0")
        self.socket = None
        if listening == pid and int(count):
            self.socket = socket.socket(fileno=_FIRST_DESCRIPTOR)
            self.socket.set_inheritable(False)

    def notify(self, state: str) -> None:
        if self._address:
            address = "\0" + self._address[1:] if self._address[0] == "@" else self._address
            with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as sock, suppress(OSError):
                sock.sendto(state.encode(), socket.MSG_DONTWAIT, address)

    async def feed_watchdog(self) -> None:
        while self._interval:
            self.notify("WATCHDOG=1")
            await trio.sleep(self._interval / 3)
