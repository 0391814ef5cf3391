"""Options that several commands share. Their values are named as the tools name them."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from webwell.messages.base import DEFAULT_TIMEOUT

F = TypeVar("F", bound=Callable[..., Any])


def _together(*options: Callable[[F], F]) -> Callable[[F], F]:
    def decorate(command: F) -> F:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def _remember_json(ctx: click.Context, parameter: click.Parameter, value: bool) -> bool:
    # Errors are printed at the top, which needs to know.
    ctx.meta["json"] = value
    return value


as_json = click.option(
    "--json", "as_json", is_flag=True, callback=_remember_json, help="Print the result as JSON."
)
max_chars = click.option(
    "--max-chars", type=int, default=0, metavar="N", help="Print at most N characters of text."
)
compact = click.option(
    "--compact/--no-compact", default=True, help="Over budget, choose passages or cut at the end."
)
timeout = click.option(
    "--timeout", type=float, default=DEFAULT_TIMEOUT, metavar="SECONDS", help="For the whole call."
)
allow_private = click.option(
    "--allow-private", is_flag=True, help="Allow localhost and private addresses."
)
fetching = _together(
    click.option("--fresh", is_flag=True, help="Ask the site even if the cached copy is fresh."),
    timeout,
    allow_private,
    as_json,
)
grep = _together(
    click.option("-C", "--context", "context_lines", default=0, metavar="N", help="Lines around."),
    click.option("-v", "--invert-match", is_flag=True, help="Select lines that do not match."),
    click.option("-w", "--word-regexp", "whole_words", is_flag=True, help="Match whole words."),
    click.option("-n", "--line-number", "show_line_numbers", is_flag=True, help="Number lines."),
    click.option("-i", "--ignore-case", is_flag=True, help="Ignore letter case."),
    click.option(
        "--color",
        "--colour",
        type=click.Choice(["auto", "always", "never"], case_sensitive=False),
        default="auto",
        help="Colour the matches.",
    ),
)
