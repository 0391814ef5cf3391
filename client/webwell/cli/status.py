"""`webwell status`."""

import time

import click

from webwell import wording
from webwell.cli import options, output
from webwell.client import Client
from webwell.errors import WebwellError
from webwell.messages.daemon import DaemonState

_BYTES_A_TOKEN = 4


@click.command()
@click.option("--watch", is_flag=True, help="Show it anew every second, until Ctrl-C.")
@options.as_json
def status(watch: bool, as_json: bool) -> None:
    """Show the daemon's workers, queues, hit rate and tokens saved. Exits 1 if none runs.

    \b
    Example:
      webwell status --watch
    """
    client = Client(autostart=False)
    if not watch:
        return _show(client.status(), as_json)
    try:
        while True:
            if not as_json:
                click.clear()
            try:
                _show(client.status(), as_json)
            except WebwellError as error:
                output.failure(error, as_json)
            time.sleep(1)
    except KeyboardInterrupt:
        pass


def _show(state: DaemonState, as_json: bool) -> None:
    if as_json:
        return output.json(state)
    reads = state.hits + state.misses
    saved = max(state.source_bytes - state.sent_bytes, 0) // _BYTES_A_TOKEN
    workers = [f"{w.pid} {w.lane}: {w.jobs} running, {w.done:,} done" for w in state.workers]
    problem = f" (failing: {state.cache_problem})" if state.cache_problem else ""
    rows = {
        "Daemon": f"Webwell {state.version}, pid {state.pid}, up {wording.age(state.uptime)}",
        "Socket": state.socket,
        "Cache": state.cache_path + problem,
        # Less the connection and the call that ask this.
        "Clients": f"{state.clients - 1} connected, open calls: {state.calls - 1}",
        "Workers": f"\n{'':14}".join(workers) or "none (they start on demand)",
        "Queues": f"{state.queued_requests} waiting for a host, {state.queued_jobs} for a worker",
        "Hit rate": f"{state.hits / (reads or 1):.0%} of {wording.counted(reads, 'read')}",
        "Tokens saved": f"about {saved:,} against the raw pages",
        "Restarts": ", ".join(f"{name} {n}" for name, n in state.restarts.items() if n) or "none",
    }
    output.text("\n".join(f"{name:14}{value}" for name, value in rows.items()))
