"""`webwell browser pair`. It reads the key from where the daemon does, since no call returns it."""

import time

import click

from webwell import pairing
from webwell.cli import options, output
from webwell.client import Client
from webwell.errors import WebwellError
from webwell.messages.browser import BrowserState

_POLL_SECONDS = 0.25


@click.command()
@click.option("--wait/--no-wait", default=True, help="Wait until the extension connects.")
@click.option("--timeout", type=click.FloatRange(0), metavar="SECONDS", help="Wait no longer.")
@options.as_json
def pair(wait: bool, timeout: float | None, as_json: bool) -> None:
    """Show the URL and the key to enter in WebBrain, and wait until it connects.

    The key is a password for your browser: show it to no model. With --json, it prints url, key,
    key_source and connected at once, and a second line when the browser connects.

    \b
    Examples:
      webwell browser pair
      webwell browser pair --no-wait --json
    """
    client = Client()
    state = client.browser_status()
    if not state.listening_on:
        raise WebwellError("not_connected", f"{state.problem}", pairing.advice(state))
    key = _daemons_key(state)
    shown = {"url": state.listening_on, "key": key, "key_source": state.key_source}
    if as_json:
        output.json(shown | {"connected": state.connected})
    else:
        output.text(_steps(state, key))
    if not (state.connected or wait):
        return
    if not state.connected:
        _await_browser(client, state, timeout)
        if as_json:
            output.json(shown | {"connected": True})
    if not as_json:
        output.text("A browser is connected.")


def _daemons_key(state: BrowserState) -> str | None:
    """The daemon may have started in another environment, so it says where its key is kept."""
    hint = "Fix or remove that key, run `webwell stop`, and pair again."
    if state.key_source is None:
        raise WebwellError("not_connected", state.problem or "The key cannot be read.", hint)
    try:
        return pairing.read(state.key_source).secret
    except pairing.BadKey as error:
        if state.key_source == pairing.KEY_VARIABLE:
            return None
        raise WebwellError("not_connected", str(error), hint) from None


def _steps(state: BrowserState, key: str | None) -> str:
    unseen = f"the value of {pairing.KEY_VARIABLE} that the daemon was started with"
    return (
        "1. Install the WebBrain extension: https://github.com/webbrain-one/webbrain\n"
        "2. Open its Settings → Bridge (older builds: General → Advanced → Cloud bridge).\n"
        "3. Enter these, and turn the bridge on:\n\n"
        f"   URL  {state.listening_on}\n"
        f"   Key  {key or unseen}\n\n"
        f"The key is kept in {state.key_source}. After changing it, run `webwell stop`."
    )


def _await_browser(client: Client, state: BrowserState, timeout: float | None) -> None:
    output.note("Waiting for the extension. Ctrl-C stops waiting.")
    began, told = time.monotonic(), state.problem
    while not (state := client.browser_status()).connected:
        if timeout is not None and time.monotonic() - began > timeout:
            message = f"Waited {timeout:g} seconds. {state.problem}"
            raise WebwellError("not_connected", message, pairing.advice(state))
        # A change is news of an attempt, such as one with the wrong key.
        if state.problem != told:
            output.note(told := state.problem)
        time.sleep(_POLL_SECONDS)
