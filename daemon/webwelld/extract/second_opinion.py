"""trafilatura's reading of a page. It is slow and large, so it is imported only when asked.

It only points at blocks. The text always comes from Webwell's own walk, so that hidden text
stays out and the Markdown is the same under either engine.
"""

import re
from html import escape
from itertools import islice

import numpy as np
from lxml import etree, html

from webwell.printable import one_line
from webwelld.extract.blocks import Block, Element, Layout
from webwelld.extract.content.letters import gram_hashes
from webwelld.extract.content.outline import Array
from webwelld.extract.dates import iso_date

_NOT_WORD = re.compile(r"[\W_]+")
_YEAR = re.compile(r"(?:19|20)\d\d|\d[./]\d\d?[./]\d\d")
_GRAM = 16


def trafilatura_choice(root: Element, blocks: list[Block], fast: bool) -> Array:
    """For each block, whether trafilatura's main text has it."""
    import trafilatura

    try:
        text = trafilatura.extract(_html(root), fast=fast, include_comments=False) or ""
    except RecursionError:
        text = ""
    lines = [_squeezed(line) for line in text.split("\n")]
    whole = set(lines) | {_squeezed(cell) for cell in re.split(r"[|\n]", text)}
    grams = np.sort(gram_hashes("".join(lines), _GRAM))
    chosen = np.zeros(len(blocks), dtype=bool)
    for index, block in enumerate(blocks):
        own = _squeezed(block.text)
        if own and own in whole:
            chosen[index] = True
        elif len(own) > _GRAM and len(grams):
            probes = gram_hashes(own[:2000], _GRAM)
            places = np.minimum(np.searchsorted(grams, probes), len(grams) - 1)
            chosen[index] = (grams[places] == probes).mean() > 0.5
    return chosen


def trafilatura_byline(layout: Layout, main: list[Block]) -> tuple[str | None, str | None]:
    """The author and date that trafilatura finds in the short lines around the content.

    It is shown only those lines, which is many times faster than the page and keeps it off the
    names and dates of comments and teasers.
    """
    lines = _lines_around(layout, main)
    if not lines:
        return None, None
    from htmldate import find_date
    from trafilatura.metadata import extract_author

    boxes = []
    for block in lines:
        element, outer = layout.elements[block.node], layout.parents[block.node]
        if element is not None and next(islice(element.iter(), 40, None), None) is None:
            names = escape(f"{layout.classes[outer]} {layout.ids[outer]}".strip())
            boxes.append(f'<div class="{names}">{_html(element)[:3000]}</div>')
    page = f"<html><body>{''.join(boxes)}</body></html>"
    tree = html.document_fromstring(page)
    seen = " ".join(block.text for block in lines).casefold()
    author = one_line(extract_author(tree) or "")
    # A name must be on show, and must not be the month that opens a date.
    if not all(name.casefold() in seen for name in author.split("; ")) or any(
        block.text.startswith(author) and iso_date(block.text[: len(author) + 11])
        for block in lines
    ):
        author = ""
    # The extensive search would load dateparser, and guess a date from any year on the page.
    dated = _YEAR.search(seen) and find_date(tree, extensive_search=False, original_date=True)
    dated = dated or next(filter(None, (iso_date(b.text) for b in lines if len(b.text) < 80)), None)
    return author or None, dated


def _lines_around(layout: Layout, main: list[Block]) -> list[Block]:
    texts = [block for block in layout.blocks if block.text]
    prose = [block for block in main if len(block.text) > 120]
    if not prose:
        return []
    start, end = texts.index(prose[0]), texts.index(prose[-1])
    near = texts[max(0, start - 10) : start + 3]
    headline = max((i for i, block in enumerate(near[:-3]) if block.level == 1), default=0)
    near = near[max(0, headline - 2) :] + texts[max(start + 3, end + 1) : end + 3]
    return [block for block in near if len(block.text) < 160 and block.kind == "paragraph"]


def _html(root: Element) -> str:
    return etree.tostring(root, method="html", encoding="unicode", with_tail=False)


def _squeezed(text: str) -> str:
    return _NOT_WORD.sub("", text)
