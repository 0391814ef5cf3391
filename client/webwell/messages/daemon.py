"""Requests for the owner's own programs. No frontend offers them to a model."""

from typing import Annotated

from msgspec import Meta, Struct

from webwell.messages.base import DEFAULT_TIMEOUT, MaxChars, Query, Request, Timeout, Url
from webwell.messages.pages import PAGE_CHARS, Page

MAX_SAVED_BYTES = 32 << 20


class WorkerState(Struct):
    """One worker process, the lane it serves and how many jobs it has now and has finished."""

    pid: int
    lane: str
    jobs: int
    done: int


class DaemonState(Struct, kw_only=True):
    """What the daemon is doing. The counts run from its start."""

    pid: int
    version: str
    uptime: float
    socket: str
    cache_path: str
    cache_problem: str | None
    clients: int
    calls: int
    tasks: int
    workers: list[WorkerState]
    queued_jobs: int
    queued_requests: int
    hits: int
    misses: int
    # Sizes of the bodies behind the pages served, and of the text sent in their place.
    source_bytes: int
    sent_bytes: int
    restarts: dict[str, int]


class Status(Request[DaemonState]):
    """Report the daemon's workers, queues and counts."""

    name = "status"


class ReadSaved(Request[Page]):
    """Extract a document that the caller has read itself. It is not cached. `url` is the base
    for its relative links."""

    name = "read_saved"

    body: Annotated[bytes, Meta(max_length=MAX_SAVED_BYTES)]
    url: Url = ""
    content_type: str = ""
    query: Query | None = None
    max_chars: MaxChars = PAGE_CHARS
    compact: bool = True
    timeout: Timeout = DEFAULT_TIMEOUT
