"""Opening a connection to a current daemon, and the rules of a call that both clients follow."""

import os
import socket
import time
import warnings
from contextlib import closing, suppress
from typing import Any, TypeVar

import msgspec

from webwell import sockets, wire
from webwell.arguments import parse
from webwell.calls import result_type
from webwell.errors import MAYBE_DONE, WebwellError
from webwell.messages.base import Request
from webwell.paths import Paths
from webwell.version import __version__

R = TypeVar("R")

_GRACE = 5.0
ATTEMPTS = 4
_STOP_SECONDS = 20.0


class Lost(Exception):
    """Raised when the daemon went away. `delivered` says whether it may have begun the call."""

    def __init__(self, delivered: bool) -> None:
        self.delivered = delivered

    def check(self, request: Request[Any], attempt: int) -> None:
        """Return if the call should be sent again, else raise the caller's error."""
        if self.delivered and not request.repeatable():
            hint = MAYBE_DONE
        elif attempt + 1 >= ATTEMPTS:
            hint = "Try again in a moment; `webwell doctor` checks the daemon."
        else:
            return
        raise WebwellError(
            "daemon_unavailable", f"The daemon went away during {request.name}.", hint
        ) from None


def patience(request: Request[Any]) -> float:
    """The daemon answers by the call's deadline. A client waits a little longer."""
    return request.seconds() + request.overtime + _GRACE


def no_answer(request: Request[Any]) -> WebwellError:
    return WebwellError(
        "timeout",
        f"The daemon did not answer {request.name} within {request.seconds():g} seconds.",
        "Try once more; `webwell doctor` checks the daemon."
        if request.repeatable()
        else MAYBE_DONE,
    )


def checked(request: Request[R]) -> Request[R]:
    return parse(type(request), msgspec.structs.asdict(request))


def call_frame(id: int, request: Request[Any]) -> bytes:
    try:
        data = wire.frame(wire.Call(id, request.name, msgspec.structs.asdict(request)))
    except (UnicodeError, OverflowError) as error:
        raise WebwellError(
            "bad_request", f"{request.name}: {error}.", "Send valid Unicode and smaller numbers."
        ) from None
    if len(data) > wire.MAX_REQUEST:
        limit = wire.MAX_REQUEST >> 20
        raise WebwellError("too_large", f"The call is over {limit} MB.", "Send less in one call.")
    return data


def outcome(request: Request[R], answer: wire.Result | wire.Failure) -> R:
    if isinstance(answer, wire.Result):
        value: R = msgspec.msgpack.decode(answer.value, type=result_type(type(request)))
        return value
    raise Lost(delivered=False) if answer.unstarted else answer.error()


class Connection:
    """A blocking socket that has been welcomed."""

    def __init__(self, sock: socket.socket, hello: wire.Hello) -> None:
        """The socket's timeout is how long to wait for the welcome."""
        self.sock = sock
        self.reader = wire.FrameReader[wire.FromDaemon](wire.FromDaemon, wire.MAX_ANSWER)
        try:
            deadline = time.monotonic() + (sock.gettimeout() or _STOP_SECONDS)
            self.send(wire.frame(hello), deadline)
            welcome = self.receive(deadline)
            if not isinstance(welcome, wire.Welcome):
                raise welcome.error() if isinstance(welcome, wire.Failure) else Lost(False)
        except BaseException:
            sock.close()
            raise
        self.welcome = welcome

    def send(self, data: bytes, deadline: float) -> None:
        self._limit(deadline)
        try:
            self.sock.sendall(data)
        except ConnectionError:
            raise Lost(delivered=False) from None

    def receive(self, deadline: float) -> wire.FromDaemon:
        with suppress(ConnectionError, wire.FrameError):
            while (message := self.reader.next()) is None:
                self._limit(deadline)
                if not (data := self.sock.recv(1 << 17)):
                    break
                self.reader.feed(data)
            else:
                return message
        raise Lost(delivered=True)

    def close(self) -> None:
        self.sock.close()

    def _limit(self, deadline: float) -> None:
        self.sock.settimeout(max(deadline - time.monotonic(), 0.001))


class Dialer:
    """Opens one client's connections, starting or replacing the daemon where it may."""

    def __init__(self, autostart: bool, home: str | os.PathLike[str] | None) -> None:
        self.paths = Paths(home)
        self._autostart = autostart
        self._name = os.urandom(8).hex()

    def open(self, seconds: float) -> Connection:
        """`seconds` bounds the wait for a daemon that is there, not the start of a new one."""
        try:
            connection = self._current(max(seconds, 1.0))
        except Lost:
            raise Lost(delivered=False) from None
        except OSError as error:
            raise self._unreachable(error) from None
        welcome = connection.welcome
        if welcome.protocol != wire.PROTOCOL:
            connection.close()
            raise mismatch(welcome.version, __version__)
        if _is_old(welcome):
            warnings.warn(
                f"The running Webwell daemon ({welcome.version}) is older than what is installed "
                f"({__version__}). Run `webwell stop` so that a current one starts.",
                stacklevel=1,
            )
        return connection

    def stop(self, pid: int | None = None) -> bool:
        """Ask the daemon to finish its calls and exit, and wait. False if none was running."""
        try:
            if (sock := sockets.connect(self.paths.socket, _STOP_SECONDS)) is None:
                return False
            # The daemon holds this connection open until it exits.
            hello = wire.Hello(wire.PROTOCOL, __version__, self._name, True, pid)
            with suppress(Lost), closing(Connection(sock, hello)) as connection:
                connection.receive(time.monotonic() + _STOP_SECONDS)
        except OSError as error:
            raise self._unreachable(error) from None
        return True

    def _current(self, seconds: float) -> Connection:
        connection = self._connect(seconds)
        welcome = connection.welcome
        if self._autostart and _is_old(welcome):
            from webwell import launch

            if welcome.outdated or (launch.own_daemon() and not welcome.managed):
                connection.close()
                self.stop(welcome.pid)
                return self._connect(seconds)
        return connection

    def _connect(self, seconds: float) -> Connection:
        sock = sockets.connect(self.paths.socket, seconds)
        if sock is None and self._autostart:
            from webwell import launch

            launch.start(self.paths)
            if (sock := sockets.connect(self.paths.socket, seconds)) is None:
                raise Lost(delivered=False)
        if sock is None:
            raise self._unavailable("No daemon is running")
        return Connection(sock, wire.Hello(wire.PROTOCOL, __version__, self._name))

    def _unreachable(self, error: OSError) -> WebwellError:
        if not isinstance(error, TimeoutError | BlockingIOError):
            return self._unavailable(f"Cannot reach the daemon ({error})")
        return WebwellError(
            "daemon_unavailable",
            f"The daemon at {self.paths.socket} does not answer.",
            f"If that lasts, the user should kill it: its pid is in {self.paths.lock}.",
        )

    def _unavailable(self, what: str) -> WebwellError:
        return WebwellError(
            "daemon_unavailable", f"{what} at {self.paths.socket}.", "Start one: `webwell serve`."
        )


def mismatch(daemon: str, client: str) -> WebwellError:
    return WebwellError(
        "daemon_unavailable",
        f"The daemon ({daemon}) and this client ({client}) speak different protocol versions.",
        "Upgrade the older of the two, then run `webwell stop` so that a current daemon starts.",
    )


def _is_old(welcome: wire.Welcome) -> bool:
    def numbers(version: str) -> list[int]:
        return [int(part) for part in version.split(".") if part.isdecimal()]

    return welcome.outdated or numbers(welcome.version) < numbers(__version__)
