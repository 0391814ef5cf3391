"""Where a text may be cut. Sentences are known by the shape of the text, in any language."""

import re

import numpy as np
from numpy.typing import NDArray

from webwelld.shape.layout import Layout
from webwelld.shape.letters import Bools, CharTable, Ints, code_points
from webwelld.shape.paging import break_before

# Kinds of character. From _LOWER on they are parts of words.
_OTHER, _BLANK, _NEWLINE, _STOP, _WIDE_STOP, _CLOSER = range(1, 7)
_LOWER, _UPPER, _CASELESS, _DIGIT = range(7, 11)
_LONGEST_SENTENCE = 420
_SHORTEST_SENTENCE = 20
# A line of this length that runs on into the next was wrapped by its author or by a PDF.
_WRAPPED = (35, 130)
# A longer text gets coarser units, which bounds the work of choosing among them.
_MOST_UNITS = 30_000
_LINK = re.compile(r"\[[^\[\]\n]{0,300}+\]\([^\s)\[]{0,600}+\)")
_CLAUSE_ENDS = ("\n", "; ", "；", ": ", ", ", "，", "، ")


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


def divide(text: str, layout: Layout, max_chars: int) -> tuple[Ints, Ints, Ints]:
    """The starts and the ends of the units, and the offsets of the newlines."""
    # Padded, so that a look at a neighbour needs no check. Index -1 is a newline too.
    kinds = _kinds(code_points(text + "\n\n\n\n"))
    newlines = np.flatnonzero(kinds[: len(text) + 1] == _NEWLINE)
    cuts = _cuts(text, kinds, newlines, layout)
    starts, ends = _trim(kinds, cuts)
    splits = _splits(text, layout, starts, ends, max_chars)
    if len(splits := splits[~inside(splits, layout.unbroken)]):
        starts, ends = _trim(kinds, np.sort(np.concatenate([cuts, splits])))
    return starts, ends, newlines


def _splits(text: str, layout: Layout, starts: Ints, ends: Ints, max_chars: int) -> Ints:
    """More cuts, for units too long to be of use in this budget."""
    grain = max(_SHORTEST_SENTENCE, len(text) // _MOST_UNITS)
    sentence = max(grain, min(_LONGEST_SENTENCE, max_chars * 2 // 3))
    long = ends - starts > sentence
    starts, ends = starts[long], ends[long]
    # A row or a line of code is split only as a last resort, and a frame never.
    in_body = inside(starts, [(block.body, block.tail) for block in layout.blocks])
    free = in_body | ~inside(starts, [(block.start, block.end) for block in layout.blocks])
    limits = np.where(in_body, max(sentence, max_chars // 2), sentence)
    splits = []
    for start, end, longest in np.stack([starts, ends, limits], axis=1)[free].tolist():
        while end - start > longest:
            pieces = -((start - end) // longest)
            start = _clause_end(text, start, start + min(longest, (end - start) // pieces * 5 // 4))
            splits.append(start)
    return np.array(splits, np.intp)


def _clause_end(text: str, start: int, limit: int) -> int:
    for mark in _CLAUSE_ENDS:
        if (found := text.rfind(mark, (start + limit) // 2, limit)) >= 0:
            return found + len(mark)
    return break_before(text, start, limit)


def inside(offsets: Ints, spans: list[tuple[int, int]]) -> Bools:
    """Which offsets lie in one of the spans, which are in order and do not overlap."""
    edges = np.array(spans, np.intp).ravel()
    inside: Bools = np.searchsorted(edges, offsets, "right") % 2 == 1
    return inside


def _cuts(text: str, kinds: NDArray[np.uint8], newlines: Ints, layout: Layout) -> Ints:
    _, titles, blocks, unbroken = layout
    block_spans = [(block.start, block.end) for block in blocks]
    title_spans = [(title.start, title.end) for title in titles]
    sentences = _sentence_ends(kinds)
    links = [link.span() for link in _LINK.finditer(text)] if "](" in text else []
    for spans in (block_spans, title_spans, links, unbroken):
        if spans:
            sentences = sentences[~inside(sentences, spans)]

    lines = newlines[~_wrapped(kinds, newlines) | inside(newlines, block_spans)]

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
