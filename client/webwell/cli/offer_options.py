"""The options that say what a model may do, shared by `mcp`, `http` and `setup`."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from webwell.frontends.offer import MOST_CHARS, MOST_SECONDS, Offer, choose_tools


def _tools(ctx: click.Context, parameter: click.Parameter, value: str) -> tuple[str, ...]:
    try:
        return choose_tools(value)
    except ValueError as error:
        raise click.BadParameter(str(error)) from None


def offer_options(command: Callable[..., None]) -> Callable[..., None]:
    """Gives the command one `offer` in place of these options."""

    @click.option(
        "--tools",
        default="all",
        metavar="LIST",
        callback=_tools,
        help="all, small (web_search, research_url, browse_url) or names with commas.",
    )
    @click.option(
        "--max-chars",
        type=click.IntRange(min=0),
        default=MOST_CHARS,
        metavar="N",
        help="Most characters of text in one answer.",
    )
    @click.option(
        "--timeout",
        type=click.IntRange(1, 3600),
        default=int(MOST_SECONDS),
        metavar="SECONDS",
        show_default=True,
        help="Longest a call may take.",
    )
    @click.option(
        "--allow-private",
        is_flag=True,
        help="Let the model ask for localhost and private addresses.",
    )
    @wraps(command)
    def with_offer(
        tools: tuple[str, ...], max_chars: int, timeout: int, allow_private: bool, **rest: Any
    ) -> None:
        most = min(max_chars or MOST_CHARS, MOST_CHARS)
        command(offer=Offer(tools, most, timeout, allow_private), **rest)

    return with_offer
