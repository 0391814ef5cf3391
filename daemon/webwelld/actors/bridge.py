"""The bridge: the loopback port that the browser extension dials, and the one browser on it.

It keeps nothing about runs. The extension does, so they outlive calls, sockets and daemons.
"""

import errno
import logging
import math
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

import trio

from webwell import pairing, settings
from webwell.errors import WebwellError
from webwell.paths import Paths
from webwelld.actors.mailbox import Abandoned, Actor, Message
from webwelld.bridge import handshake
from webwelld.bridge.link import MOST_COMMANDS, Command, Link, Lost, Outcome
from webwelld.bridge.state import State

log = logging.getLogger(__name__)

_HOST = "127.0.0.1"
_MOST_UNPAIRED = 32
_BIND_SECONDS = 1.0
# The extension first dials again after half a second, so a call may well be just ahead of it.
_CONNECT_SECONDS = 2.0
_REPLY_SECONDS = 15.0
_LAST_REPLY_SECONDS = 1.0
_CROWDED = handshake.Refusal(handshake.TRY_LATER, "Too many sockets are waiting to pair.")


@dataclass(eq=False)
class Inspect(Message[State]):
    """Asks for the bridge's state."""


@dataclass(eq=False)
class _Connected(Message[None]):
    """Answered once a browser is connected."""


class Bridge(Actor):
    name = "browser bridge"
    capacity = MOST_COMMANDS

    def __init__(self, paths: Paths, chosen: settings.Bridge) -> None:
        super().__init__()
        self._paths = paths
        self._settings = chosen
        self._stop_at = math.inf
        self._waits: set[trio.CancelScope] = set()

    @property
    def stopping(self) -> bool:
        return self._stop_at < math.inf

    def wind_down(self) -> None:
        """Have calls that wait for a run answer with its id, so that the daemon can stop."""
        self._stop_at = trio.current_time() + _LAST_REPLY_SECONDS
        for wait in self._waits:
            wait.deadline = min(wait.deadline, self._stop_at)

    async def send(self, action: str, payload: dict[str, object], deadline: float) -> Outcome:
        """Send a command once. An error means that it was not sent; `Lost`, that it was."""
        with self._wait(_CONNECT_SECONDS, deadline):
            await self.ask(_Connected())
        command = Command(action, payload)
        outcome: Outcome = Lost.SILENT
        try:
            with self._wait(_REPLY_SECONDS, deadline):
                outcome = await self.ask(command)
        except WebwellError:
            if command.id is None:
                raise
        finally:
            # If it is still queued, it must not go out after its caller was told otherwise.
            command.reply.set(Lost.SILENT)
        if command.id is None:
            raise replace(await self.ask(Inspect()), connected=False).failure()
        return outcome

    @contextmanager
    def _wait(self, seconds: float, deadline: float) -> Iterator[None]:
        with trio.move_on_at(min(trio.current_time() + seconds, deadline, self._stop_at)) as wait:
            self._waits.add(wait)
            try:
                yield
            finally:
                self._waits.remove(wait)

    async def run(self) -> None:
        self._state = State(port=self._settings.port)
        self._browser: Link | None = None
        # Oldest first.
        self._unpaired: list[Link] = []
        self._waiting: set[_Connected] = set()
        async with trio.open_nursery() as nursery:
            await nursery.start(self._listen)
            # A home folder that hangs must not hold up the answers.
            with trio.move_on_after(_CONNECT_SECONDS):
                await self.key()
            async for message in self.messages():
                self._handle(message)

    def _handle(self, message: object) -> None:
        browser = self._current()
        match message:
            case Command() if browser:
                browser.submit(message)
            case Command():
                message.reply.set(Lost.DISCONNECTED)
            case Abandoned(Command() as command) if browser:
                browser.forget(command)
            case _Connected() if browser:
                message.reply.set(None)
            case _Connected():
                self._waiting.add(message)
            case Abandoned(_Connected() as waiter):
                self._waiting.discard(waiter)
            case Inspect():
                message.reply.set(replace(self._state, connected=browser is not None))

    def _current(self) -> Link | None:
        return self._browser if self._browser and not self._browser.ended else None

    async def _listen(self, task_status: trio.TaskStatus[None]) -> None:
        listeners = await self._bind()
        task_status.started()
        while not listeners:
            await trio.sleep(_BIND_SECONDS)
            listeners = await self._bind()
        await trio.serve_listeners(self._serve, listeners)

    async def _bind(self) -> list[trio.SocketListener]:
        port = self._settings.port
        try:
            listeners = await trio.open_tcp_listeners(port, host=_HOST)
        except OSError as error:
            taken = error.errno == errno.EADDRINUSE
            problem = "another program is using it" if taken else os.strerror(error.errno or 0)
            if problem != self._state.port_problem:
                log.warning("The browser bridge cannot open port %d: %s", port, problem)
            self._state.port_problem = problem
            return []
        self._state.port_problem = None
        self._state.url = f"ws://{_HOST}:{listeners[0].socket.getsockname()[1]}{handshake.PATH}"
        log.info("The browser bridge listens at %s", self._state.url)
        return listeners

    async def _serve(self, stream: trio.SocketStream) -> None:
        # The oldest makes room, so that idle sockets cannot keep the extension out.
        if len(self._unpaired) >= _MOST_UNPAIRED:
            self._unpaired.pop(0).close(_CROWDED)
        self._unpaired.append(link := Link(stream, self))
        try:
            await link.run()
        except Exception as error:
            # Its text might quote a frame.
            log.info("A bridge socket broke the protocol (%s)", type(error).__name__)
        if link in self._unpaired:
            self._unpaired.remove(link)
        if link is self._browser:
            self._browser = None
            log.info("The browser disconnected")
        advice = link.refusal.advice if link.refusal else None
        # An old extension dials twice a second however often it is refused.
        if advice not in (None, self._state.refusal) and not self._current():
            self._state.refusal = advice
            log.warning("%s", advice)

    # What links call, from the bridge's own tasks.

    async def key(self) -> str | None:
        """Read anew for each socket, so that a changed key file needs no restart."""
        try:
            key = await trio.to_thread.run_sync(pairing.find, self._paths, abandon_on_cancel=True)
        except pairing.BadKey as error:
            self._state.key_source, self._state.key_problem = None, str(error)
            return None
        self._state.key_source, self._state.key_problem = key.source, None
        return key.secret

    def needs_proof(self) -> bool:
        """Even where pairing is optional, only the key displaces a browser that has the key."""
        browser = self._current()
        return self._settings.require_pairing or bool(browser and browser.proven)

    def admit(self, link: Link) -> None:
        if link not in self._unpaired:
            return
        self._unpaired.remove(link)
        if self._browser:
            # Were it to dial again, two browsers would displace each other for ever.
            self._browser.close(handshake.REPLACED)
        self._browser, self._state.refusal = link, None
        log.info("A browser connected")
        while self._waiting:
            self._waiting.pop().reply.set(None)
