"""What the extension says of a run, checked and made safe to show. No I/O, and nothing raises."""

import re
from dataclasses import dataclass, field

import msgspec
from msgspec import Raw, Struct

from webwelld.bridge import prompts
from webwelld.bridge.frames import ABSENT, fields, line, small

UNKNOWN = "unknown"
_ENDED = ("completed", "failed", "aborted")
_STATUS = re.compile(r"[a-z_]{1,32}")
_EMPTY = (b"null", b'""')
_MOST_READ = 1000


@dataclass(frozen=True)
class Snapshot:
    run_id: str
    status: str = UNKNOWN
    # As JSON. It may be megabytes, and is decoded only when it is shown.
    answer: bytes = field(default=b"", repr=False)
    task: str = ""
    final_url: str | None = None
    error: str | None = None
    prompt: prompts.Prompt | None = None

    @property
    def ended(self) -> bool:
        return self.status in _ENDED


class _Fields(Struct, rename="camel"):
    run_id: Raw = ABSENT
    snake_run_id: Raw = msgspec.field(default=ABSENT, name="run_id")
    status: Raw = ABSENT
    task: Raw = ABSENT
    final_url: Raw = ABSENT
    error: Raw = ABSENT
    pending_input: Raw = ABSENT
    result: Raw = ABSENT
    content: Raw = ABSENT
    summary: Raw = ABSENT


class _Listing(Struct):
    runs: list[Raw]


def read(data: Raw, run_id: str = "") -> Snapshot | None:
    """None if it is not a snapshot. `run_id` stands in for an id that is missing or unusable."""
    found = fields(data, _Fields)
    if found is None or not isinstance(status := small(found.status), str):
        return None
    status = status.strip().lower()
    named = prompts.identifier(small(found.run_id)) or prompts.identifier(small(found.snake_run_id))
    paused = status == "needs_user_input"
    answers = map(bytes, (found.result, found.content, found.summary))
    return Snapshot(
        run_id=named or run_id,
        status=status if _STATUS.fullmatch(status) else UNKNOWN,
        answer=next((answer for answer in answers if answer not in _EMPTY), b""),
        task=line(small(found.task), 120),
        final_url=line(small(found.final_url), 8192) or None,
        error=line(small(found.error), 1000) or None,
        prompt=prompts.read(small(found.pending_input)) if paused else None,
    )


def read_list(data: Raw) -> list[Snapshot] | None:
    """The runs in a listing, those that have not ended first."""
    if (listing := fields(data, _Listing)) is None:
        return None
    runs = [run for entry in listing.runs[-_MOST_READ:] if (run := read(entry)) and run.run_id]
    return sorted(runs, key=lambda run: run.ended)
