import trio

from webwell.messages.browser import BrowserAbort, Run
from webwell.messages.pages import PAGE_CHARS
from webwelld.bridge.following import Follower
from webwelld.bridge.reports import NOT_UNDONE, report
from webwelld.call import Call
from webwelld.daemon import Daemon

# The extension stops a run between two steps, which is usually at once.
_STOP_SECONDS = 2.0


async def handle(request: BrowserAbort, daemon: Daemon, call: Call) -> Run:
    run = Follower(daemon.bridge, call, request.run_id)
    stopping = await run.insist("cloud_abort")
    until = min(call.deadline, trio.current_time() + _STOP_SECONDS)
    asked = stopping.prompt.clarify_id if stopping.prompt else None
    seen = await run.follow(stopping, until, answered=asked)
    answer = await report(seen, PAGE_CHARS, daemon.pool, call)
    if NOT_UNDONE not in (hint := answer.hint or ""):
        lead = "The run was told to stop." if answer.still_running else "The run had already ended."
        answer.hint = f"{lead} {NOT_UNDONE} {hint}".strip()
    return answer
