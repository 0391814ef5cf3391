"""Sending a run's commands, and polling it until it ends, pauses or the call's time is up.

Only `cloud_status` is ever repeated here, and nothing here aborts a run. Once a run may exist,
trouble ends in a `Sighting` and not an error, so that the caller always learns the run's id.
"""

import random
import re
from dataclasses import dataclass, replace

import trio

from webwell.errors import Code, WebwellError
from webwell.messages.browser import OVERTIME
from webwell.printable import one_line
from webwelld.actors.bridge import Bridge
from webwelld.bridge import snapshots
from webwelld.bridge.frames import Accepted, Refused, encode
from webwelld.bridge.link import Lost
from webwelld.bridge.snapshots import Snapshot
from webwelld.call import Call

TOO_MUCH = "Asking again will not help. Ask the user to read the result in the browser."
_FIRST_PAUSE = 0.05
_LONGEST_PAUSE = 1.0
# How long a run is waited for while no browser tells of it.
_PATIENCE = 15.0
# How long the extension may take to show a run that it has begun, or an answer it has taken.
_LAG = 3.0
# Older builds give no status with an error.
_NO_SUCH_RUN = re.compile(r"\b(unknown|no such)\b.*\brun\b|\brun\b.*\bnot found\b", re.IGNORECASE)
_LOST_CODES: dict[Lost, Code] = {
    Lost.DISCONNECTED: "not_connected",
    Lost.SILENT: "timeout",
    Lost.GARBLED: "unreadable",
    Lost.OVERSIZED: "too_large",
}


@dataclass(frozen=True)
class Sighting:
    """The last that was seen of a run."""

    snapshot: Snapshot
    # Why it may be out of date, in Webwell's words.
    trouble: str | None = None
    # The browser says that it has no such run.
    missing: bool = False


class Follower:
    """One call's dealings with one run."""

    def __init__(self, bridge: Bridge, call: Call, run_id: str) -> None:
        self.run_id = run_id.strip()
        self._bridge = bridge
        self._call = call
        # Half the overtime is for a last reply, and the rest for fitting it.
        self._limit = call.deadline + OVERTIME / 2
        if not self.run_id:
            raise WebwellError("bad_request", "run_id is empty.", "browser_status lists the runs.")

    async def send(self, action: str, **payload: object) -> Snapshot | Refused | Lost:
        """Raises only if the command was not sent."""
        outcome = await self._bridge.send(action, {"runId": self.run_id, **payload}, self._limit)
        if not isinstance(outcome, Accepted):
            return outcome
        if (snapshot := snapshots.read(outcome.result, self.run_id)) is None:
            return Lost.GARBLED
        self.run_id = snapshot.run_id
        return snapshot

    async def insist(self, action: str) -> Snapshot:
        """Send a command that is safe to repeat. Raises unless a snapshot comes back."""
        if (outcome := await self.send(action)) is Lost.DISCONNECTED:
            outcome = await self.send(action)
        if isinstance(outcome, Refused):
            raise self.refusal(outcome)
        if isinstance(outcome, Lost):
            hint = "Try once more, or ask the user to look at the run in the browser."
            hint = TOO_MUCH if outcome is Lost.OVERSIZED else hint
            raise WebwellError(_LOST_CODES[outcome], outcome.value, hint)
        return outcome

    def refusal(self, refused: Refused) -> WebwellError:
        if _is_missing(refused):
            return WebwellError(
                "bad_request",
                f"The connected browser has no run {encode(one_line(self.run_id))}.",
                "browser_status without run_id lists the runs that it remembers.",
            )
        return WebwellError(
            "bad_request", _quoted(refused), "Call browser_status to see how the run stands."
        )

    async def follow(
        self, first: Snapshot | Lost, until: float, answered: str | None = None
    ) -> Sighting:
        """Poll from `first` on. `answered` is a question that the run may still show at first."""
        seen = self._after(Sighting(Snapshot(self.run_id)), first)
        began = heard = trio.current_time()
        pause = _FIRST_PAUSE
        while True:
            now, run = trio.current_time(), seen.snapshot
            lingers = run.prompt and answered and run.prompt.clarify_id == answered
            paused = run.prompt and not (lingers and now < began + _LAG)
            given_up = seen.trouble and now > heard + (_LAG if seen.missing else _PATIENCE)
            if run.ended or paused or given_up or now >= until:
                return seen
            if self._bridge.stopping:
                return replace(seen, trouble="The daemon is stopping.")
            await self._call.progress(now - began, None, f"Run {run.run_id}: {run.status}")
            # Uneven pauses keep the polls of several calls apart.
            await trio.sleep_until(min(until, now + pause * random.uniform(0.8, 1.2)))
            pause = min(pause * 2, _LONGEST_PAUSE)
            try:
                outcome = await self.send("cloud_status")
            except WebwellError as error:
                seen = Sighting(run, error.message)
                continue
            seen = self._after(seen, outcome)
            if outcome is Lost.OVERSIZED:
                return seen
            if not seen.trouble:
                heard = trio.current_time()

    def _after(self, seen: Sighting, outcome: Snapshot | Refused | Lost) -> Sighting:
        match outcome:
            case Snapshot():
                return Sighting(outcome)
            case Refused() if _is_missing(outcome):
                return Sighting(Snapshot(self.run_id), "The browser has no such run.", missing=True)
            case Refused():
                return Sighting(seen.snapshot, _quoted(outcome))
            case Lost():
                return Sighting(seen.snapshot, outcome.value)


def refused_task(refused: Refused) -> WebwellError:
    if refused.status in (409, 429):
        hint = "Another run may have the browser; browser_status lists them. Wait for it to end."
        return WebwellError("busy", _quoted(refused), hint)
    return WebwellError("bad_request", _quoted(refused), "Tell the user; do not repeat the call.")


def _quoted(refused: Refused) -> str:
    return f"The extension refused, saying {encode(refused.error)}."


def _is_missing(refused: Refused) -> bool:
    if refused.status is None:
        return bool(_NO_SUCH_RUN.search(refused.error))
    return refused.status == 404
