"""The blocking client."""

import os
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from typing import Any, Self, TypeVar

from webwell import connection, wire
from webwell.calls import Calls
from webwell.connection import Connection, Dialer, Lost
from webwell.messages.base import Request

R = TypeVar("R")


class Client(Calls):
    """Each tool as a method. Threads may share one client.

    It connects at the first call and starts a daemon if none runs, unless `autostart` is false.
    `home` stands in for WEBWELL_HOME.
    """

    def __init__(
        self, *, autostart: bool = True, home: str | os.PathLike[str] | None = None
    ) -> None:
        # A call has a connection to itself, so threads share nothing but this deque.
        self._idle: deque[Connection] = deque()
        self._ids = count(1)
        self._pid = os.getpid()
        self._dialer = Dialer(autostart, home)

    def call(
        self, request: Request[R], on_progress: Callable[[wire.Progress], object] | None = None
    ) -> R:
        """Send a request and return its result, or raise `WebwellError`."""
        request = connection.checked(request)
        data = connection.call_frame(id := next(self._ids), request)
        deadline = None
        for attempt in count():
            try:
                link = self._take(connection.patience(request))
                deadline = deadline or time.monotonic() + connection.patience(request)
                return connection.outcome(request, self._ask(link, id, data, deadline, on_progress))
            except Lost as lost:
                self.close()
                lost.check(request, attempt)
            except TimeoutError:
                break
        raise connection.no_answer(request)

    def bind(self, request: type[Request[R]]) -> Callable[..., R]:
        def method(*args: Any, **kwargs: Any) -> R:
            return self.call(request(*args, **kwargs))

        return method

    def stop_daemon(self) -> bool:
        """Let the daemon finish its calls and exit. Returns False if none was running."""
        self.close()
        return self._dialer.stop()

    def close(self) -> None:
        """Close idle connections. The client stays usable."""
        with suppress(IndexError):
            while True:
                self._idle.pop().close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    __del__ = close

    def _take(self, seconds: float) -> Connection:
        if self._pid != os.getpid():
            # A forked child would read its parent's answers.
            self._pid = os.getpid()
            self.close()
        with suppress(IndexError):
            return self._idle.pop()
        return self._dialer.open(seconds)

    def _ask(
        self,
        link: Connection,
        id: int,
        data: bytes,
        deadline: float,
        on_progress: Callable[[wire.Progress], object] | None,
    ) -> wire.Result | wire.Failure:
        try:
            link.send(data, deadline)
            while not isinstance(answer := link.receive(deadline), wire.Result | wire.Failure):
                if on_progress and isinstance(answer, wire.Progress) and answer.id == id:
                    on_progress(answer)
        except BaseException:
            # Closing the connection cancels the call.
            link.close()
            raise
        self._idle.append(link)
        return answer
