"""Work that callers share. It goes on while any of them still waits."""

import logging
from collections.abc import Awaitable, Callable, Hashable
from dataclasses import replace
from typing import Generic, TypeVar

import trio

from webwell.errors import WebwellError
from webwelld.actors.mailbox import Reply
from webwelld.call import Call

log = logging.getLogger(__name__)

R = TypeVar("R")


class Flight(Generic[R]):
    def __init__(self, call: Call) -> None:
        # The first caller's, with the deadline of the most patient.
        self.call = replace(call)
        self.first_deadline = call.deadline
        self.reply = Reply[R]()
        self.scope = trio.CancelScope()
        self.waiting = 0


class Flights(Generic[R]):
    def __init__(self, nursery: trio.Nursery) -> None:
        self._nursery = nursery
        self._flights: dict[Hashable, Flight[R]] = {}

    def current(self, key: Hashable) -> Flight[R] | None:
        return self._flights.get(key)

    async def share(self, key: Hashable, call: Call, work: Callable[[Call], Awaitable[R]]) -> R:
        """Join the work under `key`, or start it."""
        if (flight := self._flights.get(key)) is None:
            flight = self._flights[key] = Flight(call)
            self._nursery.start_soon(self._fly, key, flight, work)
        flight.call.deadline = max(flight.call.deadline, call.deadline)
        flight.waiting += 1
        try:
            return await flight.reply.wait()
        except WebwellError as error:
            hurried = flight.first_deadline + 1 < call.deadline
            if not hurried or error.code not in ("timeout", "rate_limited"):
                raise
        finally:
            flight.waiting -= 1
            if not flight.waiting:
                flight.scope.cancel()
                self._land(key, flight)
        # It was begun by a caller with less time than this one has.
        return await self.share(key, call, work)

    def close(self, key: Hashable) -> None:
        """Let the work under `key` go on for its callers, and start anew for later ones."""
        self._flights.pop(key, None)

    async def _fly(
        self, key: Hashable, flight: Flight[R], work: Callable[[Call], Awaitable[R]]
    ) -> None:
        with flight.scope:
            try:
                flight.reply.set(await work(flight.call))
            except Exception as error:
                flight.reply.set(as_failure(error))
        self._land(key, flight)

    def _land(self, key: Hashable, flight: Flight[R]) -> None:
        if self._flights.get(key) is flight:
            del self._flights[key]


def as_failure(error: Exception) -> WebwellError:
    """The error for a caller. A fault of Webwell's own is logged, and costs only that call."""
    if isinstance(error, WebwellError):
        return error
    log.error("A call failed", exc_info=error)
    return WebwellError(
        "worker_crashed",
        f"Webwell failed on this call ({type(error).__name__}).",
        "Use another source. The daemon's log has the details.",
    )
