"""Results go to stdout, and everything else to stderr."""

import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

import click
import msgspec

from webwell.errors import WebwellError
from webwell.printable import printable


def text(value: str) -> None:
    if value:
        # UTF-8 whatever the locale, and no newline is added to a part that has its own.
        click.echo(value.encode(errors="replace"), nl=not value.endswith("\n"))


def json(value: object) -> None:
    click.echo(msgspec.json.encode(value))


def markdown(value: str) -> None:
    """Rendered on a terminal, and as it is in a pipe."""
    if not sys.stdout.isatty():
        return text(value)
    from webwell.cli.terminal import print_markdown

    print_markdown(value)


def progress(label: str) -> AbstractContextManager[Callable[[float, float | None], None]]:
    """A bar on a terminal. Yields the function that takes how much is done, and out of what."""
    if not sys.stderr.isatty():
        return nullcontext(lambda done, total: None)
    from webwell.cli.terminal import progress_bar

    return progress_bar(label)


def note(value: str | None) -> None:
    if value:
        click.secho(printable(value), err=True, dim=True)


def failure(error: WebwellError, as_json: bool = False, url: str | None = None) -> None:
    if as_json:
        described = {"code": error.code, "message": error.message, "hint": error.hint}
        json({"url": url, "error": described} if url else {"error": described})
    subject = f"{url}: " if url else ""
    click.secho(printable(f"{subject}{error.code}: {error.message}"), err=True, fg="red")
    note(error.hint)
