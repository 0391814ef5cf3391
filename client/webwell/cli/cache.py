"""`webwell cache`."""

from typing import Any

import click

from webwell import wording
from webwell.cli import options, output
from webwell.cli.grep import NO_MATCH, exit_as_grep, print_lines
from webwell.client import Client

_domain = click.option("--domain", help="Only this host and its subdomains.")


@click.group()
def cache() -> None:
    """Search, measure or clear the shared cache.

    \b
    Examples:
      webwell cache search cancel scopes
      webwell cache clear --older-than 30d
    """


@cache.command()
@click.argument("words", nargs=-1, required=True)
@_domain
@click.option("--max-results", default=10, metavar="N", help="Print at most N pages.")
@options.max_chars
@options.as_json
@click.pass_context
def search(ctx: click.Context, /, words: tuple[str, ...], as_json: bool, **arguments: Any) -> None:
    """Rank the cached pages by words. Exits 1 if none matches, 2 on an error.

    \b
    Example:
      webwell cache search structured concurrency --domain vorpus.org
    """
    exit_as_grep()
    found = Client().search_cached_content(" ".join(words), **arguments)
    if as_json:
        output.json(found)
    else:
        output.note(found.hint)
        for match in found.matches:
            click.secho(match.title or match.url, bold=True)
            click.secho(match.url, fg="magenta")
            output.text(f"{match.text}\n\n")
    ctx.exit(0 if found.matches else NO_MATCH)


@cache.command()
@click.argument("grep_pattern", metavar="PATTERN")
@options.grep
@_domain
@click.option("--max-results", default=0, metavar="N", help="Stop after N pages.")
@options.max_chars
@options.as_json
@click.pass_context
def grep(ctx: click.Context, /, color: str, as_json: bool, **arguments: Any) -> None:
    """Grep the cached pages, newest first. Exits 1 if none matches, 2 on an error.

    \b
    Example:
      webwell cache grep -in -C 1 'deprecat(ed|ion)'
    """
    exit_as_grep()
    hide_numbers = not (as_json or arguments["show_line_numbers"])
    # Only the mark after a line's number tells a match from its context.
    arguments["show_line_numbers"] |= hide_numbers
    found = Client().search_cached_content(**arguments)
    if as_json:
        output.json(found)
    elif found.matches:
        output.note(found.hint)
        for match in found.matches:
            print_lines(match.text, arguments, color, match.url, hide_numbers)
    ctx.exit(0 if found.matches else NO_MATCH)


@cache.command()
@click.option("--max-urls", default=20, metavar="N", help="List the N URLs last used.")
@options.as_json
def stats(max_urls: int, as_json: bool) -> None:
    """Show the cache's size, its hit counts and the URLs last used.

    \b
    Example:
      webwell cache stats --max-urls 5
    """
    found = Client().get_cache_stats(max_urls)
    if as_json:
        return output.json(found)
    output.note(found.hint)
    pages, images = wording.counted(found.pages, "page"), wording.counted(found.images, "image")
    output.text(f"{found.path}\n{pages}, {images}, {wording.size(found.size_bytes)}")
    output.text(f"{wording.counted(found.hits, 'hit')}, {found.misses:,} missed")
    output.text("\n".join(found.urls))


@cache.command()
@click.option("--url", help="This page.")
@_domain
@click.option("--older-than", metavar="SPAN", help="Fetched longer ago than 90m, 12h, 7d or so.")
@click.option("--all", is_flag=True, help="Every page and image.")
@options.as_json
def clear(as_json: bool, **arguments: Any) -> None:
    """Remove pages. Conditions that are given together must all hold.

    \b
    Examples:
      webwell cache clear --domain example.com --older-than 7d
      webwell cache clear --all
    """
    if "" in arguments.values():
        # An unset shell variable must not widen what is removed.
        raise click.UsageError("An option's value is empty, so nothing was removed.")
    cleared = Client().clear_cache(**arguments)
    if as_json:
        return output.json(cleared)
    images = f" and {wording.counted(cleared.images_removed, 'image')}"
    pages = wording.counted(cleared.removed, "page")
    output.text(f"Removed {pages}{images if cleared.images_removed else ''}.")
