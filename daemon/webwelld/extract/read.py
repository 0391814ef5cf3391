"""The one way in: a response's bytes become a Document. No I/O happens below this."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from email.message import Message
from urllib.parse import unquote, urlsplit

from w3lib.encoding import html_to_unicode

from webwell.printable import one_line, printable
from webwelld.extract.document import Document, Engine, Source
from webwelld.extract.feed import read_feed
from webwelld.extract.jsontext import pretty_json
from webwelld.extract.page import read_page
from webwelld.extract.pdf import read_pdf
from webwelld.extract.sniff import kind_of_bytes, kind_of_text, magic_type, media_type
from webwelld.extract.structure import structure_of_text

__all__ = ["read", "structure_of_text"]


def read(source: Source, engine: Engine = "webwell", views: bool = False) -> Document:
    """Read any response. Raises WebwellError with the code `unreadable` or `too_large`."""
    kind = kind_of_bytes(source)
    if kind == "pdf":
        return read_pdf(source)
    if kind == "binary":
        return _describe(source)
    _, text = html_to_unicode(source.content_type, source.body)
    kind = kind_of_text(source, text)
    if kind == "html":
        with _collector_paused():
            return read_page(text, source.url, engine, views)
    if kind == "feed" and (feed := read_feed(source, text, views)):
        return feed
    if kind == "json" and (pretty := pretty_json(text)):
        return Document(kind="json", text=pretty)
    text = printable(text.replace("\r\n", "\n").replace("\r", "\n"))
    return Document(kind="text", text=text, title=_markdown_title(source, text))


@contextmanager
def _collector_paused() -> Iterator[None]:
    """A page becomes many small objects and no cycles, so scanning them for cycles is waste."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


def _markdown_title(source: Source, text: str) -> str:
    if "markdown" not in source.content_type and not _file_name(source).endswith(".md"):
        return ""
    lines = text[:2000].lstrip().split("\n")
    for line in lines:
        if line.startswith("```"):
            break
        if line.startswith("# ") or (lines[0] == "---" and line.startswith("title:")):
            return one_line(line.removeprefix("# ").removeprefix("title:")).strip("\"'")
    return ""


def _describe(source: Source) -> Document:
    kind = one_line(magic_type(source.body) or media_type(source), 100) or "unknown type"
    size = f"{'more than ' if source.truncated else ''}{len(source.body):,} bytes"
    name = _file_name(source)
    facts = f"{kind}, {size}, {name}" if name else f"{kind}, {size}"
    return Document(kind="binary", text=f"Binary file ({facts}), not shown as text.", title=name)


def _file_name(source: Source) -> str:
    header = Message()
    header["Content-Disposition"] = one_line(source.disposition, 1000)
    name = header.get_filename() or unquote(urlsplit(source.url).path)
    return one_line(name.replace("\\", "/").rpartition("/")[2], 150)
