"""A text cut into the units that compaction keeps or drops: sentences, rows and lines of code."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from webwelld.shape.letters import Bools, CharTable, Ints, code_points
from webwelld.shape.outline import Heading, outline
from webwelld.shape.paging import break_before

_OTHER, _BLANK, _NEWLINE, _STOP, _WIDE_STOP, _CLOSER, _LOWER, _UPPER, _CASELESS, _DIGIT = range(
    1, 11
)
_LONGEST_SENTENCE = 420
_SHORTEST_SENTENCE = 20
# A line of this length that runs on into the next was wrapped by its author or by a PDF.
_WRAPPED = (35, 130)
# A longer text gets coarser units, which bounds the work of choosing among them.
_MOST_UNITS = 30_000
_TABLE = re.compile(
    r"\n([ \t>]*+\|.*)\n([ \t>]*+\|[ :|]*+-[-:| ]*+\r?)(?=\n)((?:\n[ \t>]*+\|.*)*+)"
)
_LINK = re.compile(r"\[[^\[\]\n]{0,300}+\]\([^\s)]{0,600}+\)")
_PDF_PAGE = re.compile(r"\n\[Page \d{1,9}\](?=\n)")
_CLAUSE_ENDS = ("\n", "; ", "；", ": ", ", ", "，", "، ")
# Below any heading, so that a PDF's page marker is kept like one.
_PAGE_LEVEL = 7


def _kind(char: str) -> int:
    if char.isspace():
        return _NEWLINE if char == "\n" else _BLANK
    for kind, chars in (
        (_STOP, ".!?؟۔։…"),
        (_WIDE_STOP, "。！？।॥።။។"),
        (_CLOSER, "\"'”’»)*」』）"),
    ):
        if char in chars:
            return kind
    if char.isalpha():
        return _LOWER if char.islower() else _UPPER if char.isupper() else _CASELESS
    return _DIGIT if char.isdigit() else _OTHER


_kinds = CharTable(_kind, np.uint8)


class Block(NamedTuple):
    """A code block or a table. What lies before `body` and from `tail` on is its frame."""

    start: int
    body: int
    tail: int
    end: int
    # The line that ends a code block which the text leaves open.
    missing_closer: str = ""


class Units:
    """The units of a text, in order. Only white space lies between them."""

    def __init__(self, text: str, max_chars: int) -> None:
        self.text = text
        self.headings, self._blocks = _structure(text)
        self._titles = sorted(self.headings + _pdf_pages(text, self._blocks))
        # Padded, so that a look at a neighbour needs no check. Index -1 is a newline too.
        kinds = _kinds(code_points(text + "\n\n\n\n"))
        newlines = np.flatnonzero(kinds[: len(text) + 1] == _NEWLINE)
        cuts = _cuts(text, kinds, newlines, self._titles, self._blocks)
        self._block_starts = [block.start for block in self._blocks]
        starts, ends = _trim(kinds, cuts)
        if len(splits := self._splits(starts, ends, max_chars)):
            starts, ends = _trim(kinds, np.sort(np.concatenate([cuts, splits])))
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
        return _inside(self.starts, [(block.start, block.end) for block in self._blocks])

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

    def _splits(self, starts: Ints, ends: Ints, max_chars: int) -> Ints:
        """More cuts, for units too long to be of use in this budget."""
        text = self.text
        grain = max(_SHORTEST_SENTENCE, len(text) // _MOST_UNITS)
        sentence = max(grain, min(_LONGEST_SENTENCE, max_chars * 2 // 3))
        splits = []
        long = ends - starts > sentence
        for start, end in zip(starts[long].tolist(), ends[long].tolist(), strict=True):
            longest = sentence
            if block := self.block_at(start):
                longest = max(sentence, max_chars // 2)
                if not block.body <= start < block.tail:
                    continue
            while end - start > longest:
                pieces = -((start - end) // longest)
                limit = start + min(longest, (end - start) // pieces * 5 // 4)
                start = _clause_end(text, start, limit)
                splits.append(start)
        return np.array(splits, np.intp)


def _clause_end(text: str, start: int, limit: int) -> int:
    for mark in _CLAUSE_ENDS:
        if (found := text.rfind(mark, (start + limit) // 2, limit)) >= 0:
            return found + len(mark)
    return break_before(text, start, limit)


def _structure(text: str) -> tuple[list[Heading], list[Block]]:
    headings, fences = outline(text)
    blocks = [Block(*f[:4], f.closer if f.tail == f.end else "") for f in fences]
    if "|" in text:
        fence_starts = [fence.start for fence in fences]
        for table in _TABLE.finditer("\n" + text):
            before = bisect_right(fence_starts, table.start()) - 1
            if before < 0 or fences[before].end < table.start():
                end = table.end() - 1
                blocks.append(Block(table.start(), table.end(2) - 1, end, end))
    return headings, sorted(blocks)


def _pdf_pages(text: str, blocks: list[Block]) -> list[Heading]:
    if "[Page " not in text:
        return []
    starts = [block.start for block in blocks]
    return [
        Heading(marker.start(), marker.end() - 1, _PAGE_LEVEL, "")
        for marker in _PDF_PAGE.finditer("\n" + text)
        if (before := bisect_right(starts, marker.start()) - 1) < 0
        or blocks[before].end < marker.start()
    ]


def _parents(titles: list[Heading]) -> list[int]:
    parents: list[int] = []
    for index, title in enumerate(titles):
        parent = index - 1
        while parent >= 0 and titles[parent].level >= title.level:
            parent = parents[parent]
        parents.append(parent)
    return parents


def _inside(offsets: Ints, spans: list[tuple[int, int]]) -> Bools:
    """Which offsets lie in one of the spans, which are in order and do not overlap."""
    edges = np.array(spans, np.intp).ravel()
    inside: Bools = np.searchsorted(edges, offsets, "right") % 2 == 1
    return inside


def _cuts(
    text: str, kinds: NDArray[np.uint8], newlines: Ints, titles: list[Heading], blocks: list[Block]
) -> Ints:
    block_spans = [(block.start, block.end) for block in blocks]
    title_spans = [(title.start, title.end) for title in titles]
    sentences = _sentence_ends(kinds)
    links = [link.span() for link in _LINK.finditer(text)] if "](" in text else []
    for spans in (block_spans, title_spans, links):
        if spans:
            sentences = sentences[~_inside(sentences, spans)]

    lines = newlines[~_wrapped(kinds, newlines) | _inside(newlines, block_spans)]

    # A scrap such as "1." or "Fig." stays with what follows it.
    cuts = np.concatenate([lines, sentences])
    order = cuts.argsort(kind="stable")
    cuts = cuts[order]
    shortest = np.where(kinds[cuts - 1] == _WIDE_STOP, _SHORTEST_SENTENCE // 3, _SHORTEST_SENTENCE)
    cuts = cuts[(order < len(lines)) | (np.diff(cuts, prepend=0) >= shortest)]
    if len(cuts) > _MOST_UNITS:
        cuts = cuts[np.diff(cuts // (len(text) // _MOST_UNITS), prepend=-1) > 0]

    edges = [0, len(text)]
    edges += [edge for span in title_spans for edge in span]
    edges += [edge for block in blocks for edge in block[:4]]
    return np.sort(np.concatenate([cuts, edges]))


def _wrapped(kinds: NDArray[np.uint8], newlines: Ints) -> Bools:
    """Which newlines fall within a sentence."""
    lengths = np.diff(newlines, prepend=-1)
    last = np.where(kinds[newlines - 1] == _BLANK, kinds.take(newlines - 2), kinds[newlines - 1])
    first, second = kinds[newlines + 1], kinds[newlines + 2]
    # Not "- item", "2. item" or an indented line.
    prose = (first >= _LOWER) | ((first == _OTHER) & (second >= _LOWER))
    prose &= (first != _DIGIT) | ((second != _STOP) & (second != _CLOSER))
    runs_on = (last >= _LOWER) | (first == _LOWER)
    wrapped: Bools = (lengths >= _WRAPPED[0]) & (lengths <= _WRAPPED[1]) & prose & runs_on
    return wrapped


def _sentence_ends(kinds: NDArray[np.uint8]) -> Ints:
    stops = np.flatnonzero((kinds == _STOP) | (kinds == _WIDE_STOP))
    ends = stops + 1 + (kinds[stops + 1] == _CLOSER)
    after, following = kinds[ends], kinds[ends + 1]
    spaced = (after == _NEWLINE) | ((after == _BLANK) & (following != _LOWER))
    one, two, three, four = (kinds.take(stops - back, mode="wrap") for back in (1, 2, 3, 4))
    # By their shape, in any language: "J. Smith", "e.g. Rome", "Dr. Who", "Fig. 2" and "al. (".
    initial = (one >= _LOWER) & (one <= _UPPER) & (two >= _BLANK) & (two <= _STOP)
    title = (one == _LOWER) & (two == _UPPER) & (three < _LOWER)
    label = (one == _LOWER) & ((three < _LOWER) | (four < _LOWER)) & (following != _UPPER)
    ended = spaced & ~(initial | title | label)
    ended |= (kinds[stops] == _WIDE_STOP) & (after != _WIDE_STOP)
    found: Ints = ends[ended]
    return found


def _trim(kinds: NDArray[np.uint8], cuts: Ints) -> tuple[Ints, Ints]:
    """The spans between the cuts, without white space but for a first line's indentation."""
    starts, ends = cuts[:-1], cuts[1:]
    blank = (kinds == _BLANK) | (kinds == _NEWLINE)
    # Where each run of ink starts and ends, so that an odd rank means inside a run.
    edges = np.flatnonzero(np.diff(blank, prepend=True))
    rank = np.searchsorted(edges, starts, "right")
    first = np.where(rank % 2 == 1, starts, np.append(edges, len(kinds))[rank])
    filled = first < ends
    starts, first, ends = starts[filled], first[filled], ends[filled]
    rank = np.searchsorted(edges, ends, "left")
    ends = np.where(rank % 2 == 1, ends, edges[rank - 1])
    line_starts = np.append(0, np.flatnonzero(kinds == _NEWLINE) + 1)
    line_starts = line_starts[np.searchsorted(line_starts, first, "right") - 1]
    return np.where(line_starts >= starts, line_starts, first), ends
