"""What to keep of a text when nothing in particular is sought."""

from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from webwelld.shape.letters import SPACE, UNSPACED, Floats, Ints, Letters, gram_hashes
from webwelld.shape.selection import Selection
from webwelld.shape.units import Units

# Shares of the budget. The middle gets the rest.
_BEGINNING = 0.35
_ENDING = 0.12
_PASSAGE_CHARS = 300
_MOST_PASSAGES = 24
_MOST_TRIES = 6
_STEM = 5
_WORD_BITS = 16
# What a word is still worth once a kept passage has it.
_SAID = 0.3


def choose_overview(selection: Selection, letters: Letters) -> None:
    """Keep the beginning, the ending, and the most informative passage of each part between."""
    units, budget = selection.units, selection.max_chars
    count = len(units)
    selection.add(0)
    first = _take(selection, range(count), int(budget * _BEGINNING))
    limit = selection.length + int(budget * _ENDING)
    selection.add(count - 1)
    last = count - _take(selection, range(count - 1, first - 1, -1), limit)
    if first < last:
        _choose_middle(selection, _Words(units, letters), first, last)
    _take(selection, range(first, count), budget)
    _take(selection, range(last - 1, -1, -1), budget)
    if not selection.kept:
        selection.fill(range(count))


def _take(selection: Selection, run: Iterable[int], limit: int) -> int:
    """Keep units until one does not fit, and count them."""
    taken = 0
    for unit in run:
        if not selection.add(unit, limit):
            break
        taken += 1
    return taken


class _Words:
    """The distinct words of each unit, weighted by how much they say about this text."""

    def __init__(self, units: Units, letters: Letters) -> None:
        codes = letters.codes
        letter = codes != SPACE
        places = np.flatnonzero(letter[1:] & ~letter[:-1] | (codes[1:] >= UNSPACED)) + 1
        # A word is known by its first letters; in a script without spaces, by two.
        stems = np.zeros(len(places), np.uint32)
        going = np.ones(len(places), np.bool_)
        spaced = codes[places] < UNSPACED
        for shift in range(_STEM):
            following = codes.take(places + shift, mode="clip")
            going &= (following != SPACE) & (spaced | (shift < 2))
            stems = gram_hashes(stems + following * going, 1)
        owners = np.searchsorted(units.starts, letters.offsets(places), "right") - 1
        pairs = np.sort(owners << _WORD_BITS | stems >> 32 - _WORD_BITS)
        pairs = pairs[np.diff(pairs, prepend=-1) > 0]
        self._words: Ints = pairs & (1 << _WORD_BITS) - 1
        self._bounds = np.searchsorted(pairs >> _WORD_BITS, np.arange(len(units) + 1))
        # Words that recur name the subject, unless they are everywhere.
        frequency = np.bincount(self._words)[self._words]
        self._weights = np.log1p(frequency) * np.log(len(units) / frequency)
        self._said = np.ones(1 << _WORD_BITS, np.float32)

    def totals(self, first: int, last: int) -> Floats:
        """The running sum of the worth of these units, from 0."""
        span = slice(self._bounds[first], self._bounds[last])
        sums = np.append(0, np.cumsum(self._weights[span] * self._said[self._words[span]]))
        totals: Floats = sums[self._bounds[first : last + 1] - span.start]
        return totals

    def note_said(self, first: int, last: int) -> None:
        """Discount the words of units that were kept."""
        self._said[self._words[self._bounds[first] : self._bounds[last]]] = _SAID


def _choose_middle(selection: Selection, words: _Words, first: int, last: int) -> None:
    units = selection.units
    words.note_said(0, first)
    # Prose that opens a paragraph or a section tends to sum it up.
    opens = np.diff(units.paragraphs, prepend=-1) > 0
    appeal = np.where(opens, 1.25, 1.0) * np.where(units.framed(), 0.6, 1.0)
    appeal[units.title_units] *= 1.25
    # Labels and menus are full of rare words, and say little.
    appeal *= np.minimum(1, np.convolve(units.ends - units.starts, [1, 1])[1:] / 120) ** 0.5
    room = selection.max_chars - selection.length
    parts = max(1, min(_MOST_PASSAGES, room // _PASSAGE_CHARS))
    edges = np.linspace(units.starts[first], units.ends[last - 1], parts + 1)
    bounds = np.searchsorted(units.starts, edges).tolist()
    for part, (low, high) in enumerate(pairwise(bounds)):
        if low == high:
            continue
        share = (selection.max_chars - selection.length) // (parts - part)
        starts, ends = units.starts[low:high], units.ends[low:high]
        # The passage from each unit holds what fits into the share, and at least that unit.
        stops = np.searchsorted(ends, starts + share, "right")
        stops = np.maximum(stops, np.arange(1, high - low + 1))
        totals = words.totals(low, high)
        lengths = np.maximum(ends[stops - 1] - starts, max(1, share * 2 // 3))
        worth = (totals[stops] - totals[:-1]) / lengths * appeal[low:high]
        before = selection.length
        for start in (low + np.argsort(-worth, kind="stable")[:_MOST_TRIES]).tolist():
            # A long sentence or its headings may borrow from the parts that follow.
            if selection.add(start, before + share * 3 // 2):
                words.note_said(start, start + _take(selection, range(start, high), before + share))
                break
