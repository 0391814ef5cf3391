"""trafilatura's reading of a page. It is slow and large, so it is imported only when asked.

It only points at blocks. The text always comes from Webwell's own walk, so that hidden text
stays out and the Markdown is the same under either engine.
"""

import re

import numpy as np
from lxml import etree

from webwelld.extract.blocks import Block, Element
from webwelld.extract.content.letters import gram_hashes
from webwelld.extract.content.outline import Array

_NOT_WORD = re.compile(r"[\W_]+")
_GRAM = 16


def trafilatura_choice(root: Element, blocks: list[Block]) -> Array:
    """For each block, whether trafilatura's main text has it."""
    import trafilatura

    try:
        text = trafilatura.extract(_html(root), include_comments=False) or ""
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


def _html(root: Element) -> str:
    return etree.tostring(root, method="html", encoding="unicode")


def _squeezed(text: str) -> str:
    return _NOT_WORD.sub("", text)
