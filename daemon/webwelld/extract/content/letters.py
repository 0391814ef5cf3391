"""Counts over the characters of a page's blocks, for any script, with or without spaces."""

import unicodedata
from functools import cache

import numpy as np

from webwelld.extract.content.outline import Array

OTHER, LOWER, UPPER, WIDE, DIGIT, STOP, COMMA, COLON, QUOTE, MONEY, DIVIDER, NOTICE, ASK = range(13)
KINDS = 13
_SIGNS = {
    STOP: ".!。！।۔።",
    COMMA: ",;，、；،",
    COLON: ":：",
    QUOTE: "\"“”„«»「」'’",
    DIVIDER: "|/·•›>→…",
    NOTICE: "©@",
    ASK: "?？؟",
}
# A Chinese, Japanese or Korean character says about as much as this many Latin letters.
WIDE_WEIGHT = 2.5
_GRAM = 5
# The start of a very long block tells enough about it.
_SAMPLE = 500


class Letters:
    """The blocks' texts end to end, with each character's kind and the hash of the gram there."""

    def __init__(self, texts: list[str]) -> None:
        samples = [text[:_SAMPLE] for text in texts]
        self.count = len(texts)
        self.sizes = np.array([len(sample) for sample in samples])
        self.block = np.repeat(np.arange(self.count, dtype=np.int32), self.sizes)
        codes = _codes("".join(samples))
        kinds = _kinds().take(codes)
        tally = np.bincount(self.block * KINDS + kinds, minlength=self.count * KINDS)
        self.shares = tally.reshape(self.count, KINDS) / self.sizes[:, None]
        self.first = kinds[np.cumsum(self.sizes) - self.sizes]
        self.last = _kinds()[_codes("".join([text[-1] for text in texts]))]
        whole = np.array([len(text) for text in texts])
        self.length: Array = whole * (1 + (WIDE_WEIGHT - 1) * self.shares[:, WIDE])
        inside = self.block[: 1 - _GRAM] == self.block[_GRAM - 1 :]
        keys = _hashes(codes, _GRAM).astype(np.int64) << 24 | self.block[: 1 - _GRAM]
        # Sorted by gram and then by block, with each pair once.
        keys = np.sort(keys.compress(inside))
        keys = keys.compress(_changes(keys)[:-1])
        grams, blocks = keys >> 24, keys & 0xFFFFFF
        self._grams, self._blocks = grams, blocks
        self._totals = np.maximum(1, np.bincount(blocks, minlength=self.count))
        changes = _changes(grams)
        opens, closes = changes[:-1], changes[1:]
        # How much of each block also occurs in an earlier block, and in a later one.
        self.seen_before = self._mean(blocks.compress(~opens))
        self.seen_after = self._mean(blocks.compress(~closes))
        shared = ~(opens & closes)
        self._shared_blocks = blocks.compress(shared)
        self._shared_grams = np.cumsum(opens.compress(shared))

    def _mean(self, blocks: Array, weights: Array | None = None) -> Array:
        return np.asarray(np.bincount(blocks, weights, minlength=self.count) / self._totals)

    def share_in(self, text: str) -> Array:
        """How much of each block occurs in `text`."""
        wanted = np.sort(gram_hashes(text[:3000], _GRAM)).astype(np.int64)
        wanted = wanted[_changes(wanted)[:-1]]
        starts = np.searchsorted(self._grams, wanted)
        counts = np.searchsorted(self._grams, wanted, side="right") - starts
        places = np.repeat(starts - np.cumsum(counts) + counts, counts) + np.arange(counts.sum())
        return self._mean(self._blocks[places])

    def share_with(self, weights: Array) -> Array:
        """How much of each block occurs in other blocks, counting those by their weights."""
        own = weights[self._shared_blocks]
        others = np.bincount(self._shared_grams, own)[self._shared_grams] - own
        return self._mean(self._shared_blocks, np.minimum(1, others))


def gram_hashes(text: str, size: int) -> Array:
    """A hash of each run of `size` characters."""
    return _hashes(_codes(text), size)


def _changes(values: Array) -> Array:
    """For each gap between values, and for both ends, whether the value changes there."""
    changes = np.ones(len(values) + 1, dtype=bool)
    np.not_equal(values[1:], values[:-1], out=changes[1:-1])
    return changes


def _codes(text: str) -> Array:
    codes = np.frombuffer(text.encode("utf-32-le", "replace"), dtype=np.uint32)
    return np.minimum(codes, 0xFFFF)


def _hashes(codes: Array, size: int) -> Array:
    folded = codes | np.uint32(32)
    count = max(0, len(codes) - size + 1)
    hashes = np.zeros(count, dtype=np.uint32)
    for offset in range(size):
        hashes += folded[offset : offset + count]
        hashes *= np.uint32(2654435761)
    return hashes


@cache
def _kinds() -> Array:
    categories = {"Ll": LOWER, "Lo": LOWER, "Mn": LOWER, "Mc": LOWER, "Lu": UPPER, "Nd": DIGIT}
    categories["Sc"] = MONEY
    table = np.zeros(0x10000, dtype=np.int8)
    table[:0x3040] = [categories.get(unicodedata.category(chr(c)), OTHER) for c in range(0x3040)]
    table[0x3040:0xA000] = table[0xAC00:0xD7A4] = WIDE
    for kind, signs in _SIGNS.items():
        table[[ord(sign) for sign in signs]] = kind
    return table
