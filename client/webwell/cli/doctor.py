"""`webwell doctor`."""

import sys

import click

from webwell.cli import options, output
from webwell.printable import one_line

_COLOURS = {"ok": "green", "warning": "yellow", "failed": "red", "skipped": None}


@click.command()
@options.as_json
def doctor(as_json: bool) -> None:
    """Find what is broken, and say how to fix it.

    It checks the settings, the daemon, the cache, a read, the bridge and each frontend, and
    contacts nothing outside this machine. Exits 1 if a check fails.

    \b
    Example:
      webwell doctor
    """
    from webwell.checkup import core, frontends

    findings = []
    for checks in (core.check, frontends.check):
        for finding in checks():
            findings.append(finding)
            if not as_json:
                state = click.style(f"{finding.state:8}", fg=_COLOURS[finding.state])
                click.echo(f"{state} {finding.name:15} {one_line(finding.detail, 1000)}")
                if finding.fix:
                    click.echo(f"{'':24} Fix: {one_line(finding.fix, 1000)}")
    healthy = all(finding.state != "failed" for finding in findings)
    if as_json:
        output.json({"ok": healthy, "checks": findings})
    sys.exit(0 if healthy else 1)
