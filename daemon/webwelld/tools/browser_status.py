from contextlib import suppress

import trio
from msgspec.structs import asdict

from webwell.errors import WebwellError
from webwell.messages.browser import BrowserState, BrowserStatus, ListedRun, Run
from webwell.wording import counted
from webwelld.actors.bridge import Bridge, Inspect
from webwelld.bridge import snapshots
from webwelld.bridge.following import Follower
from webwelld.bridge.frames import Accepted
from webwelld.bridge.reports import report
from webwelld.call import Call
from webwelld.daemon import Daemon

_LIST_SECONDS = 3.0
_MOST_LISTED = 50


async def handle(request: BrowserStatus, daemon: Daemon, call: Call) -> BrowserState:
    answer = Run()
    listed: list[ListedRun] = []
    if run_id := (request.run_id or "").strip():
        until = trio.current_time() + request.wait
        run = Follower(daemon.bridge, call, run_id)
        seen = await run.follow(await run.insist("cloud_status"), until)
        answer = await report(seen, request.max_chars, daemon.pool, call)
    elif (await daemon.bridge.ask(Inspect())).connected:
        answer, listed = await _list_runs(daemon.bridge, request.max_chars)
    state = await daemon.bridge.ask(Inspect())
    if not (state.connected or run_id):
        answer.hint = f"{state.problem()} {state.steps()}"
    return BrowserState(
        **asdict(answer),
        connected=state.connected,
        listening_on=state.url,
        problem=None if state.connected else state.problem(),
        key_source=state.key_source,
        runs=listed,
    )


async def _list_runs(bridge: Bridge, max_chars: int) -> tuple[Run, list[ListedRun]]:
    runs = None
    with suppress(WebwellError):
        outcome = await bridge.send("cloud_status", {}, trio.current_time() + _LIST_SECONDS)
        runs = snapshots.read_list(outcome.result) if isinstance(outcome, Accepted) else None
    if runs is None:
        return Run(hint="A browser is connected, but it did not list its runs."), []
    if not runs:
        return Run(hint="A browser is connected, and has no runs."), []
    listed = [ListedRun(run.run_id, run.status, not run.ended) for run in runs[:_MOST_LISTED]]
    lines = [f"{run.run_id}  {run.status}  {run.task}".rstrip() for run in runs[:_MOST_LISTED]]
    while max_chars and len("\n".join(lines)) > max_chars:
        lines.pop()
    hint = f"A browser is connected, and has {counted(len(runs), 'run')}."
    if len(lines) < len(runs):
        more = "; raise max_chars for more" if len(lines) < len(listed) else ""
        hint += f" This lists {len(lines)}, unfinished ones first{more}."
    return Run(text="\n".join(lines), hint=f"{hint} Pass a run_id to collect one."), listed
