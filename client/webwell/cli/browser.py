"""`webwell browser`: tasks for the user's own browser."""

import sys
from typing import Any

import click

from webwell import pairing
from webwell.cli import options, output
from webwell.cli.browser_pair import pair
from webwell.cli.browser_runs import FAILED, finish, see_through
from webwell.client import Client
from webwell.errors import WebwellError
from webwell.messages.browser import (
    BROWSER_TIMEOUT,
    LONGEST_WAIT,
    BrowserRespond,
    BrowserStatus,
    BrowserTask,
)

_timeout = click.option(
    "--timeout",
    type=float,
    default=BROWSER_TIMEOUT,
    metavar="SECONDS",
    help="How long to wait. The run goes on after that.",
)


class _Commands(click.Group):
    """The daemon's steps to connect a browser speak to a model. These commands give a person's."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except WebwellError as error:
            if error.code != "not_connected" or ctx.invoked_subcommand == "pair":
                raise
            if (state := Client().browser_status()).connected:
                raise
            raise WebwellError(error.code, error.message, pairing.advice(state)) from None


@click.group(cls=_Commands)
def browser() -> None:
    """Use your own browser, with its logins, through the WebBrain extension.

    A run exits 0 if it completed, 1 if it failed or was aborted, and 3 if it is still going or
    paused. With --json, any result exits 0: read its status.

    \b
    Examples:
      webwell browser pair
      webwell browser task "List the subjects of my unread mail"
    """


@browser.command()
@click.argument("words", metavar="TASK", nargs=-1, required=True)
@click.option(
    "--mode",
    type=click.Choice(["ask", "act"], case_sensitive=False),
    default="ask",
    help="ask only reads, and is the default; act may click and type.",
)
@click.option("--allow-api-mutations", is_flag=True, help="With act, let it change data by API.")
@_timeout
@options.max_chars
@options.as_json
def task(words: tuple[str, ...], as_json: bool, **arguments: Any) -> None:
    """Give the browser a goal, and print the result. On a terminal, answer its questions.

    \b
    Examples:
      webwell browser task "What is the total on my latest invoice?"
      webwell browser task --mode act "Archive the newsletters in my inbox"
    """
    see_through(BrowserTask(" ".join(words), **arguments), arguments["timeout"], as_json)


@browser.command()
@click.argument("run_id", required=False)
@click.option("--wait", is_flag=True, help="Wait for the run to end, and answer its questions.")
@options.max_chars
@options.as_json
def status(run_id: str | None, wait: bool, max_chars: int, as_json: bool) -> None:
    """Print a run as it stands, or the bridge's state and the runs. Exits 1 with no browser.

    \b
    Examples:
      webwell browser status
      webwell browser status webwell_5f3a9c01d2e4 --wait
    """
    if run_id and wait:
        see_through(BrowserStatus(run_id, LONGEST_WAIT, max_chars), None, as_json)
    state = Client().browser_status(run_id, max_chars=max_chars)
    if run_id or as_json:
        finish(state, as_json)
    output.text(f"Bridge   {state.listening_on or 'not listening'}")
    output.text(f"Browser  {'connected' if state.connected else 'not connected'}")
    output.text(state.text)
    output.note(state.hint if state.connected else f"{state.problem} {pairing.advice(state)}")
    sys.exit(0 if state.connected else FAILED)


@browser.command()
@click.argument("run_id")
@click.argument("clarify_id")
@click.argument("words", metavar="ANSWER", nargs=-1, required=True)
@_timeout
@options.max_chars
@options.as_json
def respond(words: tuple[str, ...], as_json: bool, **arguments: Any) -> None:
    """Answer a paused run's question, and print the result.

    \b
    Example:
      webwell browser respond webwell_5f3a9c01d2e4 clarify_1 once
    """
    request = BrowserRespond(answer=" ".join(words), **arguments)
    see_through(request, request.timeout, as_json)


@browser.command()
@click.argument("run_id")
@options.as_json
def abort(run_id: str, as_json: bool) -> None:
    """Stop a run. What it has already done is not undone.

    \b
    Example:
      webwell browser abort webwell_5f3a9c01d2e4
    """
    run = Client().browser_abort(run_id)
    if as_json:
        return output.json(run)
    output.text(f"Run {run.run_id}: {run.status}")
    output.note(run.hint)


browser.add_command(pair)
