from dataclasses import replace

from webwell.errors import WebwellError
from webwell.messages.browser import BrowserRespond, Run
from webwelld.bridge.following import Follower
from webwelld.bridge.frames import Refused
from webwelld.bridge.reports import report
from webwelld.call import Call
from webwelld.daemon import Daemon


async def handle(request: BrowserRespond, daemon: Daemon, call: Call) -> Run:
    run = Follower(daemon.bridge, call, request.run_id)
    # The answer is checked against the question as it stands now, whoever was shown it.
    current = await run.insist("cloud_status")
    if (prompt := current.prompt) is None:
        raise WebwellError(
            "bad_request",
            f"The run is not waiting for an answer: its status is {current.status}.",
            "Call browser_status with this run_id.",
        )
    if prompt.clarify_id not in (None, request.clarify_id.strip()):
        raise WebwellError(
            "bad_request",
            "The run is waiting at a question with another clarify_id, so nothing was sent.",
            "Call browser_status with this run_id, and ask the user the question that it returns.",
        )
    answer = prompt.checked(request.answer)
    taken = await run.send("cloud_respond", clarifyId=prompt.clarify_id, answer=answer)
    if isinstance(taken, Refused):
        raise run.refusal(taken)
    seen = await run.follow(taken, call.deadline, answered=prompt.clarify_id)
    if (still := seen.snapshot.prompt) and still.clarify_id == prompt.clarify_id:
        seen = replace(
            seen, trouble="The answer was sent once, but the run still shows this prompt."
        )
    return await report(seen, request.max_chars, daemon.pool, call)
