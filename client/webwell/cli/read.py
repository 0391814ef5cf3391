"""`webwell read`: URLs, saved files and standard input."""

import os
from collections.abc import Callable
from typing import Any

import click

from webwell.cli import options, output
from webwell.client import Client
from webwell.errors import WebwellError
from webwell.messages.daemon import MAX_SAVED_BYTES
from webwell.messages.pages import PAGE_CHARS, Page
from webwell.printable import one_line

_AT_ONCE = 8
_SAVED_ENDINGS = (".html", ".htm", ".xhtml", ".pdf", ".txt", ".json", ".xml")


@click.command()
@click.argument("sources", nargs=-1, required=True, metavar="URL|FILE|-...")
@click.option("-q", "--query", help=f"Keep what answers this, in {PAGE_CHARS:,} characters.")
@click.option("--base-url", default="", metavar="URL", help="Where a saved page came from.")
@options.max_chars
@options.compact
@options.fetching
@click.pass_context
def read(
    ctx: click.Context,
    /,
    sources: tuple[str, ...],
    base_url: str,
    fresh: bool,
    allow_private: bool,
    as_json: bool,
    **shared: Any,
) -> None:
    """Print a page's main content as Markdown.

    Several sources are read at once and printed in order; with --json, one line each.

    \b
    Examples:
      webwell read example.com
      webwell read arxiv.org/pdf/1706.03762 --query "how many layers?" --max-chars 2000
      webwell read saved.html
      curl -s https://example.com | webwell read -
    """
    given = ctx.get_parameter_source("max_chars") is not click.core.ParameterSource.DEFAULT
    if shared["query"] and not given:
        shared["max_chars"] = PAGE_CHARS
    client = Client()

    def one(source: str) -> Page:
        if (saved := _saved(source)) is None:
            return client.research_url(source, fresh=fresh, allow_private=allow_private, **shared)
        page = client.read_saved(saved[0], base_url, saved[1], **shared)
        page.url = page.url or one_line(source, 4096)
        return page

    if len(sources) == 1:
        return show(one(sources[0]), as_json)
    results = _all(one, sources)
    for source, result in zip(sources, results, strict=True):
        if isinstance(result, WebwellError):
            output.failure(result, as_json, one_line(source))
        else:
            show(result, as_json, heading=f"==> {result.url} <==")
    ctx.exit(any(isinstance(result, WebwellError) for result in results))


def show(page: Page, as_json: bool, heading: str | None = None) -> None:
    if as_json:
        return output.json(page)
    output.note(page.hint)
    if heading:
        output.text(heading)
    if page.title and page.title not in page.text[:1000] and not page.text.startswith("# "):
        # The text may leave out a headline that the title has.
        output.note(f"Title: {page.title}")
    # JSON and plain text would be mangled as Markdown.
    if page.content_type.endswith(("html", "markdown", "pdf", "+xml")) or not page.content_type:
        output.markdown(page.text)
    else:
        output.text(page.text)
    if heading:
        click.echo()


def _all(one: Callable[[str], Page], sources: tuple[str, ...]) -> list[Page | WebwellError]:
    from concurrent.futures import ThreadPoolExecutor, as_completed

    def attempt(source: str) -> Page | WebwellError:
        try:
            return one(source)
        except WebwellError as error:
            return error

    try:
        with output.progress("Reading") as show:
            show(0, len(sources))
            threads = ThreadPoolExecutor(_AT_ONCE)
            reads = [threads.submit(attempt, source) for source in sources]
            for done, _ in enumerate(as_completed(reads), 1):
                show(done, len(sources))
        return [read.result() for read in reads]
    except KeyboardInterrupt:
        # An ordinary exit would wait for the threads' calls.
        os._exit(130)


def _saved(source: str) -> tuple[bytes, str] | None:
    """The bytes and type of a local file, or None if the source is a URL."""
    if source.lower().startswith("file://"):
        from urllib.parse import unquote, urlsplit

        source = os.path.abspath(unquote(urlsplit(source).path))
    is_path = source.startswith(("/", "./", "../", "~/")) and not source.startswith("//")
    is_name = "/" not in source and source.lower().endswith(_SAVED_ENDINGS)
    is_file = os.path.exists(source) and not os.path.isdir(source)
    if not (source == "-" or is_path or is_name or is_file):
        return None
    try:
        with click.open_file(os.path.expanduser(source), "rb") as file:
            body = file.read(MAX_SAVED_BYTES + 1)
    except OSError as error:
        message = f"Cannot read {one_line(source)}: {error.strerror}."
        raise WebwellError("bad_request", message, "Give a file or a URL.") from None
    if len(body) > MAX_SAVED_BYTES:
        limit = MAX_SAVED_BYTES >> 20
        raise WebwellError("too_large", f"The file is over {limit} MB.", "Give a smaller one.")
    import mimetypes

    return body, mimetypes.guess_type(source)[0] or ""
