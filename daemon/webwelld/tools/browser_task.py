import secrets

from webwell.errors import WebwellError
from webwell.messages.browser import BrowserTask, Run
from webwelld.bridge.following import Follower, refused_task
from webwelld.bridge.frames import Refused
from webwelld.bridge.reports import report
from webwelld.call import Call
from webwelld.daemon import Daemon


async def handle(request: BrowserTask, daemon: Daemon, call: Call) -> Run:
    if not (task := request.task.replace("\ufeff", "").strip()):
        raise WebwellError("bad_request", "task is empty.", "Say what the browser should do.")
    if request.allow_api_mutations and request.mode != "act":
        raise WebwellError(
            "bad_request",
            'allow_api_mutations needs mode "act".',
            'Leave it out to only read. Use mode "act" only if the user wants something changed.',
        )
    rights = {"apiMutationsAllowed": True} if request.allow_api_mutations else {}
    # The id is chosen here, so that the run can be found even if the reply is lost.
    run = Follower(daemon.bridge, call, f"webwell_{secrets.token_hex(6)}")
    started = await run.send("cloud_run", task=task, mode=request.mode, **rights)
    if isinstance(started, Refused):
        raise refused_task(started)
    seen = await run.follow(started, call.deadline)
    return await report(seen, request.max_chars, daemon.pool, call)
