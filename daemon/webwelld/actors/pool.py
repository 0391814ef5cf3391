"""The pool: starts, watches and replaces workers, and gives them jobs.

Workers start when there is work for their lane and retire when idle. A job whose worker is lost
runs once more if it can be repeated. A worker that is stuck in one job stops counting towards its
lane, so another starts; it is killed once that job's caller has gone.
"""

import logging
from collections import deque
from dataclasses import dataclass, field
from itertools import count
from typing import Any, TypeVar, get_args

import msgspec
import trio

from webwell import wire
from webwell.calls import result_type
from webwell.errors import MAYBE_DONE, WebwellError
from webwell.messages.daemon import WorkerState
from webwell.settings import Settings
from webwelld import jobs
from webwelld.actors.mailbox import Abandoned, Actor, Message
from webwelld.actors.process import WorkerProcess

log = logging.getLogger(__name__)

R = TypeVar("R")

_TICK = 0.25
_STUCK_SECONDS = 1.5
_CROWDED_SECONDS = 5.0
_START_SECONDS = 60.0
_MOST_SPARES = 4
_MOST_TRANSFERS = 128
_FAILED_STARTS = 3


@dataclass(eq=False)
class _Do(Message[R]):
    job: jobs.Job[R]
    lane: jobs.Lane
    id: int = 0
    lost: bool = False
    abandoned: bool = False


@dataclass(eq=False)
class Inspect(Message[tuple[list[WorkerState], int]]):
    """Asks for the workers and the number of queued jobs."""


@dataclass(eq=False)
class _Worker:
    process: WorkerProcess
    # When it started, began its compute job or last finished a job.
    since: float
    ready: bool = False
    retiring: bool = False
    done: int = 0
    compute: _Do[Any] | None = None
    transfers: dict[int, _Do[Any]] = field(default_factory=dict)
    stuck: bool = False
    pinged_at: float | None = None

    @property
    def counts(self) -> bool:
        return not (self.retiring or self.stuck)


@dataclass
class _Lane:
    name: jobs.Lane
    size: int
    workers: list[_Worker] = field(default_factory=list)
    computes: deque[_Do[Any]] = field(default_factory=deque)
    transfers: deque[_Do[Any]] = field(default_factory=deque)
    failed_starts: int = 0
    start_after: float = 0.0

    def queue_for(self, do: _Do[Any]) -> deque[_Do[Any]]:
        return self.computes if isinstance(do.job, jobs.Compute) else self.transfers


@dataclass
class _Heard:
    worker: _Worker
    # None when the process has ended.
    message: jobs.FromWorker | None


class Pool(Actor):
    name = "worker pool"

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.workers_lost = 0
        self._settings = settings
        self._ids = count(1)

    async def do(self, job: jobs.Job[R]) -> R:
        return await self.ask(_Do(job, job.lane()))

    async def run(self) -> None:
        sizes = {"fetch": self._settings.workers.count}
        self._lanes = {name: _Lane(name, sizes.get(name, 1)) for name in get_args(jobs.Lane)}
        self._any_worker = trio.Event()
        async with trio.open_nursery() as self._nursery:
            self._nursery.start_soon(self._watch)
            # Whoever started the daemon is about to read a page.
            self._start(self._lanes["fetch"])
            async for message in self.messages():
                self._handle(message)
                self._dispatch()

    def _handle(self, message: object) -> None:
        match message:
            case _Do():
                self._lanes[message.lane].queue_for(message).append(message)
            case Abandoned(_Do() as do):
                self._abandon(do)
            case _Heard(worker, None):
                self._ended(worker)
            case _Heard(worker, jobs.Alive()):
                worker.ready, worker.pinged_at = True, None
                self._lanes[worker.process.lane].failed_starts = 0
            case _Heard(worker, jobs.Worn()):
                worker.retiring = True
            case _Heard(worker, wire.Result() | wire.Failure() as answer):
                self._answered(worker, answer)
            case Inspect():
                states = [
                    WorkerState(
                        w.process.pid, lane.name, len(w.transfers) + bool(w.compute), w.done
                    )
                    for lane in self._lanes.values()
                    for w in lane.workers
                    if w.process.pid
                ]
                queued = sum(len(i.computes) + len(i.transfers) for i in self._lanes.values())
                message.reply.set((states, queued))

    def _dispatch(self) -> None:
        for lane in self._lanes.values():
            if not (lane.computes or lane.transfers):
                continue
            usable = [w for w in lane.workers if w.ready and w.counts]
            for worker in usable:
                if lane.computes and not worker.compute:
                    worker.compute, worker.since = lane.computes.popleft(), trio.current_time()
                    self._send(worker, worker.compute)
            while lane.transfers and usable:
                # Ties go to the first worker, which has the open connections.
                worker = min(usable, key=lambda w: (bool(w.compute), len(w.transfers)))
                if sum(len(w.transfers) for w in usable) >= _MOST_TRANSFERS * len(usable):
                    break
                do = lane.transfers.popleft()
                self._send(worker, do)
                worker.transfers[do.id] = do
            starting = sum(not w.ready for w in lane.workers)
            if len(lane.computes) + bool(lane.transfers) > starting:
                self._start(lane)

    def _send(self, worker: _Worker, do: _Do[Any]) -> None:
        do.id, kind = next(self._ids), type(do.job)
        payload = msgspec.Raw(msgspec.msgpack.encode(do.job))
        worker.process.send(jobs.Start(do.id, kind.__module__, kind.__name__, payload))

    def _start(self, lane: _Lane) -> None:
        now = trio.current_time()
        if (
            sum(w.counts for w in lane.workers) < lane.size
            and len(lane.workers) < lane.size + _MOST_SPARES
            and now >= lane.start_after
        ):
            lane.workers.append(worker := _Worker(WorkerProcess(lane.name), now))
            self._nursery.start_soon(self._keep, worker)
            self._any_worker.set()

    async def _keep(self, worker: _Worker) -> None:
        await worker.process.run(self._settings.network, lambda m: self.tell(_Heard(worker, m)))
        self.tell(_Heard(worker, None))

    def _answered(self, worker: _Worker, answer: wire.Result | wire.Failure) -> None:
        do = worker.transfers.pop(answer.id, None)
        if worker.compute and worker.compute.id == answer.id:
            do, worker.compute, worker.stuck = worker.compute, None, False
        if not worker.compute:
            worker.since = trio.current_time()
        if do is None:
            return
        worker.done += 1
        if isinstance(answer, wire.Failure):
            do.reply.set(answer.error())
        else:
            do.reply.set(msgspec.msgpack.decode(answer.value, type=result_type(type(do.job))))

    def _abandon(self, do: _Do[Any]) -> None:
        do.abandoned = True
        lane = self._lanes[do.lane]
        if do in (queue := lane.queue_for(do)):
            queue.remove(do)
        for worker in lane.workers:
            if worker.transfers.pop(do.id, None):
                worker.process.send(wire.Cancel(do.id))

    def _ended(self, worker: _Worker) -> None:
        lane = self._lanes[worker.process.lane]
        lane.workers.remove(worker)
        for do in filter(None, [worker.compute, *worker.transfers.values()]):
            self._lose(do)
        if worker.retiring:
            return
        self.workers_lost += 1
        log.warning("Worker %d (%s) was lost", worker.process.pid, lane.name)
        if worker.ready:
            self._start(lane)
            return
        lane.failed_starts += 1
        lane.start_after = trio.current_time() + min(0.05 * 2 ** min(lane.failed_starts, 8), 5)
        if lane.failed_starts >= _FAILED_STARTS and not any(w.ready for w in lane.workers):
            error = WebwellError(
                "worker_crashed", "Workers fail to start.", "The user should run `webwell doctor`."
            )
            for queue in (lane.computes, lane.transfers):
                while queue:
                    queue.pop().reply.set(error)

    def _lose(self, do: _Do[Any]) -> None:
        if do.abandoned:
            return
        if do.job.repeatable() and not do.lost:
            do.lost = True
            do.lane = "retry" if isinstance(do.job, jobs.Compute) else "send"
            self._lanes[do.lane].queue_for(do).appendleft(do)
        elif do.lost:
            message = "Two workers crashed on this page."
            do.reply.set(WebwellError("worker_crashed", message, "Use another source."))
        else:
            message = "The request's worker was lost."
            do.reply.set(WebwellError("worker_crashed", message, MAYBE_DONE))

    async def _watch(self) -> None:
        while True:
            await self._any_worker.wait()
            await trio.sleep(_TICK)
            lanes = self._lanes.values()
            for worker in [w for lane in lanes for w in lane.workers]:
                self._check(worker, trio.current_time())
            for lane in lanes:
                self._make_room(lane, trio.current_time())
            self._dispatch()
            # An idle daemon does not wake.
            if not any(lane.workers or lane.computes or lane.transfers for lane in lanes):
                self._any_worker = trio.Event()

    def _make_room(self, lane: _Lane, now: float) -> None:
        """When stuck workers fill a lane, the longest stuck goes. Its job gets its second try."""
        full = len(lane.workers) >= lane.size + _MOST_SPARES
        if full and (lane.computes or lane.transfers) and all(w.stuck for w in lane.workers):
            worker = min(lane.workers, key=lambda w: w.since)
            if now - worker.since > _CROWDED_SECONDS and lane.name != "retry":
                worker.retiring = True
                worker.process.kill()

    def _check(self, worker: _Worker, now: float) -> None:
        age = now - worker.since
        if not worker.ready:
            if age > _START_SECONDS:
                worker.process.kill()
            return
        wanted = bool(worker.transfers or (worker.compute and not worker.compute.abandoned))
        if worker.compute and age > _STUCK_SECONDS:
            worker.stuck = True
            worker.retiring |= worker.compute.abandoned
        elif not wanted and not worker.compute and age > self._settings.workers.idle_seconds:
            worker.retiring = True
        if worker.retiring and not wanted:
            worker.process.kill()
        elif worker.stuck and worker.transfers:
            self._rescue_transfers(worker, now)

    def _rescue_transfers(self, worker: _Worker, now: float) -> None:
        """Move downloads away from a parser that holds the whole interpreter."""
        if worker.pinged_at is None:
            worker.pinged_at = now
            worker.process.send(jobs.Ping())
        elif now - worker.pinged_at > _STUCK_SECONDS:
            while worker.transfers:
                id, do = worker.transfers.popitem()
                worker.process.send(wire.Cancel(id))
                self._lose(do)
