"""The parts of a Markdown text that compaction must not treat as prose."""

import re
from bisect import bisect_right
from itertools import islice
from typing import NamedTuple

from webwelld.shape.outline import MOST_PARTS, Heading, outline

_TABLE = re.compile(
    r"\n([ \t>]*+\|.*)\n([ \t>]*+\|[ :|]*+-[-:| ]*+\r?)(?=\n)((?:\n[ \t>]*+\|.*)*+)"
)
_PDF_PAGE = re.compile(r"\n\[Page \d{1,9}\](?=\n)")
# Below any heading, so that a PDF's page marker is kept like one.
_PAGE_LEVEL = 7


class Block(NamedTuple):
    """A code block or a table. What lies before `body` and from `tail` on is its frame."""

    start: int
    body: int
    tail: int
    end: int
    # The line that ends a code block which the text leaves open.
    missing_closer: str = ""


class Layout(NamedTuple):
    """The lists are in page order."""

    headings: list[Heading]
    # The headings and a PDF's page markers.
    titles: list[Heading]
    blocks: list[Block]
    # Spans that no cut may fall in.
    unbroken: list[tuple[int, int]]


def layout(text: str) -> Layout:
    """Find the headings, page markers, code blocks and tables."""
    headings, fences, lookalikes = outline(text)
    code = [Block(*f[:4], f.closer if f.tail == f.end else "") for f in fences]
    code_starts = [block.start for block in code]

    def outside_code(form: re.Pattern[str]) -> list[re.Match[str]]:
        matches = (
            found
            for found in form.finditer("\n" + text)
            if (before := bisect_right(code_starts, found.start()) - 1) < 0
            or code[before].end < found.start()
        )
        return list(islice(matches, MOST_PARTS))

    tables = [_table(found) for found in outside_code(_TABLE)] if "|" in text else []
    markers = outside_code(_PDF_PAGE) if "[Page " in text else []
    pages = [Heading(marker.start(), marker.end() - 1, _PAGE_LEVEL, "") for marker in markers]
    return Layout(headings, sorted(headings + pages), sorted(code + tables), lookalikes)


def _table(found: re.Match[str]) -> Block:
    body = found.end(2)
    if not found[1].strip("> \t|"):
        # Markdown needs a header line. Under an empty one, the first row often names the columns.
        body += max(0, found[3].find("\n", 1))
    return Block(found.start(), body - 1, found.end() - 1, found.end() - 1)
