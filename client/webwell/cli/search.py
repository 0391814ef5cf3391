"""`webwell search` and `images`."""

from typing import Any

import click

from webwell.cli import options, output
from webwell.client import Client
from webwell.messages.search import ImageSearch, WebSearch

_words = click.argument("words", nargs=-1, required=True)
_max_results = click.option("-n", "--max-results", type=int, metavar="N", help="How many.")
_safe_search = click.option(
    "--safe-search", type=click.Choice(["strict", "moderate", "off"], False)
)


@click.command()
@_words
@_max_results
@_safe_search
@click.option("--time-range", type=click.Choice(["day", "week", "month", "year"], False))
@click.option("--region", help="A country and a language, such as us-en.")
@click.option("--read", default=0, metavar="N", help="Also read the top N results.")
@click.option("--max-chars", default=8000, metavar="N", help="For all that is read; 0 is no limit.")
@options.timeout
@options.allow_private
@options.as_json
def search(words: tuple[str, ...], as_json: bool, **arguments: Any) -> None:
    """Search the web.

    \b
    Examples:
      webwell search trio cancel scopes
      webwell search "python 3.14 release date" --read 3 --max-chars 3000
      webwell search site:sqlite.org wal --time-range year --json
    """
    with output.progress("Searching") as show:
        request = WebSearch(" ".join(words), **arguments)
        found = Client().call(request, lambda step: show(step.done, step.total))
    if as_json:
        return output.json(found)
    output.note(f"{found.engine}, {found.current_date}. {found.hint}")
    for number, result in enumerate(found.results, 1):
        click.secho(f"{number}. {result.title}", bold=True)
        click.secho(result.url, fg="magenta")
        output.text(result.snippet)
        output.note(result.note or (result.error and f"Not read: {result.error}"))
        if result.text:
            click.echo()
            output.markdown(result.text)
        click.echo()


@click.command()
@_words
@_max_results
@_safe_search
@options.timeout
@options.allow_private
@options.as_json
def images(words: tuple[str, ...], as_json: bool, **arguments: Any) -> None:
    """Find and download images. Prints each one's path, source page and title, between tabs.

    \b
    Example:
      webwell images sea otter -n 3 | cut -f1
    """
    with output.progress("Searching") as show:
        request = ImageSearch(" ".join(words), **arguments)
        found = Client().call(request, lambda step: show(step.done, step.total))
    if as_json:
        return output.json(found)
    output.note(found.hint)
    output.text("\n".join(f"{i.path}\t{i.source_url}\t{i.title}" for i in found.images))
