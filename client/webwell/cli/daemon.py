"""`webwell serve` and `stop`."""

import os

import click

from webwell import launch
from webwell.cli import options, output
from webwell.client import Client


@click.command()
@click.option("--db-path", metavar="FILE", help="Keep the cache in this file.")
@click.option("--detach", is_flag=True, help="Go to the background, and log to a file.")
def serve(db_path: str | None, detach: bool) -> None:
    """Run the daemon. Other commands start one by themselves when they need it.

    \b
    Example:
      webwell serve --db-path /data/webwell.db
    """
    if (command := launch.own_daemon()) is None:
        raise click.ClickException("Only the client is installed; the daemon is in `webwell`.")
    if db_path:
        os.environ["WEBWELL_DB_PATH"] = db_path
    # The same process goes on as the daemon, which is what systemd expects.
    command += ["--detach"] if detach else []
    os.execve(command[0], command, os.environ | launch.ENVIRONMENT)


@click.command()
@options.as_json
def stop(as_json: bool) -> None:
    """Let the daemon finish its calls and exit. The next call starts a new one.

    \b
    Example, after a change to config.toml:
      webwell stop
    """
    stopped = Client().stop_daemon()
    if as_json:
        return output.json({"stopped": stopped})
    output.text("Stopped." if stopped else "No daemon is running.")
