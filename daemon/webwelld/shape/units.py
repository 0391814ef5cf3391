"""A text cut into the units that compaction keeps or drops: sentences, rows and lines of code."""

from bisect import bisect_right
from collections.abc import Iterator

import numpy as np

from webwelld.shape.boundaries import divide, inside
from webwelld.shape.layout import Block, layout
from webwelld.shape.letters import Bools, Ints
from webwelld.shape.outline import Heading


class Units:
    """The units of a text, in order. Only white space lies between them."""

    def __init__(self, text: str, max_chars: int) -> None:
        self.text = text
        found = layout(text)
        self.headings, self._titles, self._blocks = found.headings, found.titles, found.blocks
        self._block_starts = [block.start for block in self._blocks]
        starts, ends, newlines = divide(text, found, max_chars)
        self.starts, self.ends = starts, ends
        # Units of one paragraph, list or block share a number.
        breaks = np.searchsorted(newlines, starts[1:]) - np.searchsorted(newlines, ends[:-1])
        self.paragraphs: Ints = np.concatenate([[0], np.cumsum(breaks > 1)])[: len(starts)]
        # The unit of each heading, and for each unit the number of the last heading, or -1.
        title_starts = np.array([title.start for title in self._titles], np.intp)
        self.title_units: Ints = np.searchsorted(starts, title_starts)
        self.sections: Ints = np.searchsorted(title_starts, starts, "right") - 1
        self._parents = _parents(self._titles)

    def __len__(self) -> int:
        return len(self.starts)

    def block_at(self, offset: int) -> Block | None:
        """The code block or table that holds this character."""
        index = bisect_right(self._block_starts, offset) - 1
        return self._blocks[index] if index >= 0 and offset < self._blocks[index].end else None

    def leads_on(self, unit: int) -> bool:
        """Whether this unit only introduces the next: a heading, a header or "As follows:"."""
        if unit + 1 == len(self):
            return False
        start, end = int(self.starts[unit]), int(self.ends[unit])
        if block := self.block_at(start):
            return start < block.body
        title = self.sections[unit]
        return bool(title >= 0 and self.title_units[title] == unit) or self.text[end - 1] in ":："

    def frame(self, unit: int) -> list[int]:
        """The units that must stand with this one: its table's header or its fence's lines."""
        if not (block := self.block_at(int(self.starts[unit]))):
            return []
        first, body, tail, end = self.starts.searchsorted(block[:4]).tolist()
        return [*range(first, body), *range(tail, end)]

    def titles_over(self, unit: int) -> list[int]:
        """The units of the headings that this one stands under, nearest first."""
        found = []
        title = int(self.sections[unit])
        while title >= 0:
            found.append(int(self.title_units[title]))
            title = self._parents[title]
        return found

    def framed(self) -> Bools:
        """Which units are in a code block or a table."""
        return inside(self.starts, [(block.start, block.end) for block in self._blocks])

    def owners(self) -> Iterator[Ints]:
        """For each unit its heading, then the heading above that, then its block's first line.

        Each is the number of a unit, or -1.
        """
        if self._titles:
            # With -1 at the end of both, "none" maps to "none".
            units, parents = np.append(self.title_units, -1), np.array([*self._parents, -1])
            yield units[self.sections]
            yield units[parents[self.sections]]
        if self._blocks:
            firsts = np.searchsorted(self.starts, self._block_starts)
            blocks = np.searchsorted(self._block_starts, self.starts, "right") - 1
            yield np.where(self.framed(), firsts[blocks], -1)


def _parents(titles: list[Heading]) -> list[int]:
    parents: list[int] = []
    for index, title in enumerate(titles):
        parent = index - 1
        while parent >= 0 and titles[parent].level >= title.level:
            parent = parents[parent]
        parents.append(parent)
    return parents
