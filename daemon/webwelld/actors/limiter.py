"""The limiter: who may contact which host, and when.

Each host has a token bucket, a cap on open requests and one queue per client. Clients take turns,
so one with a long list does not hold up another's single page.
"""

import math
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

import trio

from webwell.errors import WebwellError
from webwelld.actors.mailbox import Abandoned, Actor, Message

_LONGEST_PAUSE = 3600.0
_EARLY = 1e-6


@dataclass(frozen=True)
class Pace:
    # Seconds between requests, once the burst is spent.
    interval: float
    burst: int
    concurrency: int
    # Count the interval from the end of a request, so that no delay on the way can shorten it.
    from_end: bool = False


@dataclass(eq=False)
class _Turn(Message[None]):
    host: str
    pace: Pace
    client: str
    deadline: float


@dataclass
class _Release:
    turn: _Turn


@dataclass
class Pause:
    """Leave a host alone, as its Retry-After asks."""

    host: str
    seconds: float


@dataclass(eq=False)
class Inspect(Message[int]):
    """Asks how many requests are waiting."""


@dataclass
class _Host:
    pace: Pace
    # When the bucket will be full again: the "theoretical arrival time" of GCRA.
    full_at: float = -math.inf
    paused_until: float = -math.inf
    active: set[_Turn] = field(default_factory=set)
    # In turn order: a client that is served goes to the back.
    queues: dict[str, deque[_Turn]] = field(default_factory=dict)

    def start_of(self, ahead: int, now: float) -> float:
        """The earliest that a request can start with `ahead` others before it."""
        opens = max(now, self.paused_until)
        slack = (self.pace.burst - 1 - ahead) * self.pace.interval
        return max(opens, max(self.full_at, opens) - slack)

    def ahead_of(self, client: str, place: int) -> int:
        """How many requests go before the one at `place` in a client's queue."""
        others = (len(queue) for name, queue in self.queues.items() if name != client)
        return place + sum(min(length, place + 1) for length in others)

    def remove(self, turn: _Turn) -> None:
        if turn in self.active:
            self.active.remove(turn)
            if self.pace.from_end:
                self.full_at = max(self.full_at, trio.current_time() + self.pace.interval)
        elif turn in (queue := self.queues.get(turn.client, deque())):
            queue.remove(turn)
            if not queue:
                del self.queues[turn.client]

    def grant(self, now: float) -> float:
        """Start what may start. Returns when to look again."""
        while self.queues and len(self.active) < self.pace.concurrency:
            if (start := self.start_of(0, now)) > now + _EARLY:
                return start
            client = next(iter(self.queues))
            queue = self.queues.pop(client)
            self.active.add(turn := queue.popleft())
            if queue:
                self.queues[client] = queue
            self.full_at = max(self.full_at, now) + self.pace.interval
            turn.reply.set(None)
        return math.inf


class Limiter(Actor):
    name = "rate limiter"

    @asynccontextmanager
    async def permit(
        self, host: str, pace: Pace, client: str, deadline: float
    ) -> AsyncIterator[None]:
        """Wait for a turn. Raises `rate_limited` at once if it cannot come before `deadline`."""
        await self.ask(turn := _Turn(host, pace, client, deadline))
        try:
            yield
        finally:
            self.tell(_Release(turn))

    async def run(self) -> None:
        self._hosts: dict[str, _Host] = {}
        self._alarm = trio.CancelScope()
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._keep_time)
            async for message in self.messages():
                if host := self._handle(message, now := trio.current_time()):
                    self._alarm.deadline = min(self._alarm.deadline, self._serve(host, now))

    def _handle(self, message: object, now: float) -> _Host | None:
        """Returns the host whose state has changed."""
        host = None
        match message:
            case _Turn():
                host = self._hosts.setdefault(message.host, _Host(message.pace))
                queue = host.queues.setdefault(message.client, deque())
                queue.append(message)
                self._refuse_if_late(host, message, len(queue) - 1, now)
            case _Release(turn) | Abandoned(_Turn() as turn):
                if host := self._hosts.get(turn.host):
                    host.remove(turn)
            case Pause(name, seconds) if host := self._hosts.get(name):
                host.paused_until = max(host.paused_until, now + min(seconds, _LONGEST_PAUSE))
                for queue in list(host.queues.values()):
                    for place, turn in reversed(list(enumerate(queue))):
                        self._refuse_if_late(host, turn, place, now)
            case Inspect():
                message.reply.set(
                    sum(len(q) for h in self._hosts.values() for q in h.queues.values())
                )
        return host

    def _refuse_if_late(self, host: _Host, turn: _Turn, place: int, now: float) -> None:
        start = host.start_of(host.ahead_of(turn.client, place), now)
        if start > now and start >= turn.deadline:
            host.remove(turn)
            why = (
                "asked for a pause" if host.paused_until > now else "has too many requests waiting"
            )
            turn.reply.set(
                WebwellError(
                    "rate_limited",
                    f"{turn.host} {why}, and the wait would outlast this call.",
                    f"Try again in {math.ceil(start - now)} seconds, or use another source.",
                )
            )

    def _serve(self, host: _Host, now: float) -> float:
        """Returns when this host next needs attention: to grant a turn, or to be forgotten."""
        again = host.grant(now)
        if host.queues or host.active:
            return again
        return max(host.full_at, host.paused_until, now) + 10

    async def _keep_time(self) -> None:
        while True:
            with self._alarm:
                await trio.sleep_forever()
            now = trio.current_time()
            self._hosts = {
                name: host
                for name, host in self._hosts.items()
                if host.queues or host.active or max(host.full_at, host.paused_until) > now
            }
            times = [self._serve(host, now) for host in self._hosts.values()]
            self._alarm = trio.CancelScope(deadline=min(times, default=math.inf))
