"""`webwell browse`, `fetch` and `links`."""

import sys
from typing import Any

import click

from webwell.cli import grep, options, output
from webwell.cli.read import show
from webwell.client import Client


@click.command()
@click.argument("url")
@click.argument("pattern", required=False)
@click.option("-e", "--grep", "--grep-pattern", "grep_pattern", help="Print matching lines.")
@options.grep
@click.option("-s", "--section", metavar="HEADING", help="Print one section.")
@click.option("--offset", default=0, metavar="N", help="Go on from an earlier part's next_offset.")
@click.option("--format", type=click.Choice(["markdown", "json"], False), default="markdown")
@options.max_chars
@options.fetching
@click.pass_context
def browse(
    ctx: click.Context, /, pattern: str | None, color: str, as_json: bool, **arguments: Any
) -> None:
    """Print a page's exact Markdown, with links: all of it, a section or matching lines.

    With a pattern it exits as grep does: 0 for a match, 1 for none, 2 for an error.

    \b
    Examples:
      webwell browse docs.python.org/3/library/re.html --grep "flags?" -n -C 2
      webwell browse example.com/guide --section Installation
      webwell browse example.com/guide --max-chars 4000 --offset 3980
      webwell browse example.com/form --format json
    """
    if pattern and arguments["grep_pattern"]:
        raise click.UsageError("Give the pattern once.")
    arguments["grep_pattern"] = pattern = pattern or arguments["grep_pattern"]
    if pattern:
        grep.exit_as_grep()
    page = Client().browse_url(**arguments)
    if arguments["format"] == "json" and not as_json:
        output.note(page.hint)
        output.text(page.text)
    elif pattern and page.text and not as_json:
        output.note(page.hint)
        grep.print_lines(page.text, arguments, color)
    else:
        show(page, as_json)
    if pattern and not page.total_chars:
        ctx.exit(grep.NO_MATCH)


@click.command()
@click.argument("url")
@click.option("-X", "--method", help="GET, or POST if there is a body.")
@click.option("-H", "--header", "headers", multiple=True, metavar="'NAME: VALUE'")
@click.option("-d", "--body", "--data", help="The request's body; - reads standard input.")
@options.max_chars
@options.compact
@options.fetching
def fetch(
    method: str | None, headers: tuple[str, ...], body: str | None, as_json: bool, **arguments: Any
) -> None:
    """Print any response, whatever its status: JSON, text or a whole page.

    \b
    Examples:
      webwell fetch api.github.com/repos/python-trio/trio
      webwell fetch localhost:8000/items --allow-private -X PUT -H "X-Key: 1" -d '{"a": 1}'
    """
    if any(":" not in header for header in headers):
        raise click.BadParameter("write it as 'Name: value'", param_hint="--header")
    if body == "-":
        body = sys.stdin.buffer.read().decode("utf-8-sig", "surrogateescape")
    page = Client().fetch_url(
        method=method or ("GET" if body is None else "POST"),
        headers=dict(header.split(":", 1) for header in headers),
        body=body,
        **arguments,
    )
    if not as_json and page.status != 200:
        output.note(f"HTTP {page.status}")
    show(page, as_json)


@click.command()
@click.argument("url")
@click.option("-p", "--pattern", metavar="REGEX", help="Keep links whose URL or text matches.")
@click.option("--max-links", default=0, metavar="N", help="Print at most N links.")
@options.fetching
def links(as_json: bool, **arguments: Any) -> None:
    """Print a page's links, one a line: the URL, a tab and the text.

    \b
    Examples:
      webwell links example.com
      webwell links arxiv.org/list/cs.CL/new --pattern /pdf/ | cut -f1
    """
    found = Client().extract_links(**arguments)
    if as_json:
        return output.json(found)
    output.note(found.hint)
    output.text("\n".join(f"{link.url}\t{link.text}" for link in found.links))
