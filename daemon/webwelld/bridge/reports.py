"""From what was seen of a run to the answer that a caller gets, and what it should do next."""

from webwell.messages.browser import LONGEST_WAIT, OVERTIME, Run
from webwelld.actors.pool import Pool
from webwelld.bridge import prompts
from webwelld.bridge.fitting import fitted
from webwelld.bridge.following import TOO_MUCH, Sighting
from webwelld.bridge.link import Lost
from webwelld.call import Call

NOT_UNDONE = "Actions that the run had finished are not undone."
_COLLECT = f"call browser_status with this run_id and wait={LONGEST_WAIT}"


async def report(seen: Sighting, max_chars: int, pool: Pool, call: Call) -> Run:
    run, prompt = seen.snapshot, seen.snapshot.prompt
    answer = (prompt and prompt.details) or run.answer
    shaped = await fitted(pool, answer, max_chars, call.deadline + OVERTIME * 0.9)
    return Run(
        run_id=run.run_id,
        status=run.status,
        text=shaped.text,
        final_url=run.final_url,
        error=run.error,
        question=prompt.question if prompt else None,
        clarify_id=prompt.clarify_id if prompt else None,
        prompt_kind=prompt.kind if prompt else None,
        options=list(prompt.options) if prompt else [],
        answerable=bool(prompt and prompt.answerable),
        still_running=not (run.ended or seen.missing),
        hint=" ".join(filter(None, (shaped.note, seen.trouble, _next_step(seen)))) or None,
    )


def _next_step(seen: Sighting) -> str | None:
    run = seen.snapshot
    if seen.missing:
        return (
            "It never began, or the browser was restarted. The task was not sent again: before "
            "you repeat it, check the list from browser_status, and what it may have done."
        )
    if seen.trouble == Lost.OVERSIZED.value:
        return TOO_MUCH
    if run.prompt:
        return _about_prompt(run.prompt)
    match run.status:
        case "completed":
            return None if run.answer else "The run ended with no text."
        case "failed":
            return f"The run failed. Tell the user why. {NOT_UNDONE}"
        case "aborted":
            return f"The run was stopped. {NOT_UNDONE}"
        case "aborting":
            return f"The run is stopping; browser_status shows when it has. {NOT_UNDONE}"
    goes = "may still be going" if seen.trouble else "is still going"
    return f"The run {goes} in the browser. Do not start it again: {_COLLECT}."


def _about_prompt(prompt: prompts.Prompt) -> str:
    if not prompt.answerable:
        return (
            "The run waits at a prompt that Webwell cannot answer. Ask the user to answer it in "
            f"the browser, and never guess; then {_COLLECT}."
        )
    if prompt.kind == prompts.FREE_TEXT:
        what = "their answer (any options are only suggestions)"
    else:
        what = "their choice, which must be one of the options,"
    return (
        "The run is paused. Ask the user this question, and never guess. Pass "
        f"{what} to browser_respond with this run_id and clarify_id."
    )
