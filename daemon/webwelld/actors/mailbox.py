"""How actors are reached, and how they are kept running.

Every `ask` ends in the actor's answer or a `WebwellError`, even if the actor fails meanwhile.
"""

import logging
import math
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from typing import Any, ClassVar, Generic, TypeVar

import trio

from webwell.errors import WebwellError

log = logging.getLogger(__name__)

R = TypeVar("R")


class Reply(Generic[R]):
    """The place for one answer. The first `set` counts."""

    _answer: R | WebwellError

    def __init__(self) -> None:
        self._done = trio.Event()

    @property
    def done(self) -> bool:
        return self._done.is_set()

    def set(self, answer: R | WebwellError) -> None:
        if not self.done:
            self._answer = answer
            self._done.set()

    async def wait(self) -> R:
        """Return the answer, or raise it if it is an error. Any number of tasks may wait."""
        await self._done.wait()
        if isinstance(answer := self._answer, WebwellError):
            # Each waiter gets its own error, so their tracebacks do not pile up in one.
            raise WebwellError(answer.code, answer.message, answer.hint)
        return answer


@dataclass(eq=False)
class Message(Generic[R]):
    """A message that the actor answers with an `R`, through `reply`."""

    reply: Reply[R] = field(default_factory=Reply, init=False, repr=False)


@dataclass
class Abandoned:
    """Told to an actor when the caller of `message` has stopped waiting."""

    message: Message[Any]


class Actor(ABC):
    name: ClassVar[str]
    # How many questions may be open at once. Past that, callers get `busy`.
    capacity: ClassVar[int] = 4096

    def __init__(self) -> None:
        self.restarts = 0
        self._open: set[Message[Any]] = set()
        # `ask` enforces the bound. A `tell` only ever ends something that an `ask` began.
        self._slot, self._inbox = trio.open_memory_channel[object](math.inf)

    @abstractmethod
    async def run(self) -> None:
        """Set up fresh state and handle `messages()` until cancelled."""

    async def ask(self, message: Message[R]) -> R:
        if len(self._open) >= self.capacity:
            raise WebwellError(
                "busy", f"The {self.name} has too many calls waiting.", "Try again in a moment."
            )
        self._open.add(message)
        self._slot.send_nowait(message)
        try:
            return await message.reply.wait()
        except trio.Cancelled:
            self.tell(Abandoned(message))
            raise
        finally:
            self._open.discard(message)

    def tell(self, message: object) -> None:
        self._slot.send_nowait(message)

    def messages(self) -> AsyncIterator[object]:
        return self._inbox

    async def supervise(self) -> None:
        """Run the actor, and run it again after each failure, with growing pauses."""
        pause = 0.05
        while True:
            started = trio.current_time()
            try:
                await self.run()
            except Exception:
                log.exception("The %s failed and will restart", self.name)
            self.restarts += 1
            self._fail_open()
            if trio.current_time() - started > 30:
                pause = 0.05
            await trio.sleep(pause)
            pause = min(pause * 2, 5.0)

    def _fail_open(self) -> None:
        error = WebwellError("busy", f"The {self.name} failed and is restarting.", "Try again.")
        for message in self._open:
            message.reply.set(error)
        # What is still queued was meant for the state that has just been lost.
        while self._inbox.statistics().current_buffer_used:
            self._inbox.receive_nowait()
