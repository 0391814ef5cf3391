"""Seeing a browser run through on the command line: its questions, its result, its exit status."""

import shlex
import sys
from typing import NoReturn

import click

from webwell.cli import output
from webwell.client import Client
from webwell.errors import WebwellError
from webwell.messages.base import Request
from webwell.messages.browser import (
    BROWSER_TIMEOUT,
    LONGEST_WAIT,
    BrowserRespond,
    BrowserStatus,
    BrowserTask,
    Run,
)
from webwell.printable import one_line
from webwell.wire import Progress

FAILED = 1
_UNFINISHED = 3
_INTERRUPTED = 130


def see_through(
    request: BrowserTask | BrowserRespond | BrowserStatus, timeout: float | None, as_json: bool
) -> NoReturn:
    """Make the call, and go on through each question that a user is there to answer.

    With no `timeout` it waits for as long as the run takes.
    """
    client, max_chars = Client(), request.max_chars
    attended = not as_json and sys.stdin.isatty() and sys.stderr.isatty()
    run = None
    try:
        run = _call(client, request, attended)
        while run.still_running and run.run_id:
            if run.prompt_kind is None and timeout is None:
                run = _call(client, BrowserStatus(run.run_id, LONGEST_WAIT, max_chars), attended)
            elif run.prompt_kind and attended:
                run = _ask(client, run, timeout or BROWSER_TIMEOUT, max_chars)
            else:
                break
    except (KeyboardInterrupt, click.Abort):
        command = _command("status", run.run_id, "--wait") if run else _command("status")
        output.note(f"\nThe run was not stopped. To see it: {command}")
        sys.exit(_INTERRUPTED)
    finish(run, as_json)


def _call(client: Client, request: Request[Run], attended: bool) -> Run:
    last = None

    def tell(progress: Progress) -> None:
        nonlocal last
        if progress.message != last:
            output.note(last := progress.message)

    return client.call(request, tell if attended else None)


def _ask(client: Client, run: Run, timeout: float, max_chars: int) -> Run:
    assert run.run_id
    _show_question(run)
    look = BrowserStatus(run.run_id, LONGEST_WAIT, max_chars)
    if not (run.answerable and run.clarify_id):
        message = "Answer in the browser, then press Enter"
        click.prompt(message, default="", show_default=False, err=True)
        return _call(client, look, True)
    while True:
        # No default: Enter alone must never approve anything.
        answer = click.prompt("Your answer", err=True)
        try:
            request = BrowserRespond(run.run_id, run.clarify_id, answer, timeout, max_chars)
            return _call(client, request, True)
        except WebwellError as error:
            if error.code != "bad_request":
                raise
            output.note(error.message)
        # It may have been answered in the browser meanwhile.
        if client.browser_status(run.run_id, max_chars=1).clarify_id != run.clarify_id:
            return _call(client, look, True)


def _show_question(run: Run) -> None:
    """The browser's words are set off by a bar, so that a page cannot pass them off as ours."""
    click.secho(f"The browser asks ({run.prompt_kind}):", err=True, bold=True)
    for line in f"{run.question or ''}\n{run.text}".strip().splitlines():
        click.echo(f"  │ {line}", err=True)
    if run.options:
        click.echo("Suggestions:" if run.prompt_kind == "clarify" else "Choices:", err=True)
    for option in run.options:
        click.echo(f"  │ {option}", err=True)


def _command(*words: str | None) -> str:
    """The ids in it come from the extension, and the user may paste it into a shell."""
    return shlex.join(["webwell", "browser", *filter(None, words)])


def finish(run: Run, as_json: bool) -> NoReturn:
    if as_json:
        output.json(run)
        sys.exit(0)
    if run.status != "completed":
        output.note(f"Run {run.run_id}: {run.status}")
    if run.error:
        output.note(f'The browser says: "{one_line(run.error, 1000)}"')
    output.note(run.hint)
    if run.prompt_kind:
        _show_question(run)
    else:
        output.markdown(run.text)
    if run.answerable:
        output.note(f"To answer: {_command('respond', run.run_id, run.clarify_id, 'ANSWER')}")
    elif run.still_running:
        output.note(f"To collect it: {_command('status', run.run_id, '--wait')}")
    sys.exit(_UNFINISHED if run.still_running else 0 if run.status == "completed" else FAILED)
