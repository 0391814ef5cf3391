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
_SLOTS = 1 << 18
# The start of a very long block tells enough about it.
_SAMPLE = 1500


class Letters:
    """The blocks' texts end to end, with each character's kind and the hash of the gram there."""

    def __init__(self, texts: list[str]) -> None:
        samples = [text[:_SAMPLE] for text in texts]
        self.count = len(texts)
        self.sizes = np.array([len(sample) for sample in samples])
        self.block = np.repeat(np.arange(self.count, dtype=np.int32), self.sizes)
        codes = _codes("".join(samples))
        kinds = _kinds()[codes]
        tally = np.bincount(self.block * KINDS + kinds, minlength=self.count * KINDS)
        self.shares = tally.reshape(self.count, KINDS) / self.sizes[:, None]
        self.first = kinds[np.cumsum(self.sizes) - self.sizes]
        self.last = _kinds()[_codes("".join([text[-1] for text in texts]))]
        whole = np.array([len(text) for text in texts])
        self.length: Array = whole * (1 + (WIDE_WEIGHT - 1) * self.shares[:, WIDE])
        inside = self.block[: 1 - _GRAM] == self.block[_GRAM - 1 :]
        self.grams = _grams(codes)[inside]
        self.gram_block = self.block[: 1 - _GRAM][inside]
        self.gram_count = np.maximum(1, np.bincount(self.gram_block, minlength=self.count))

    def mean(self, per_gram: Array) -> Array:
        sums = np.bincount(self.gram_block, weights=per_gram, minlength=self.count)
        return np.asarray(sums / self.gram_count)

    def share_in(self, text: str) -> Array:
        """How much of each block occurs in `text`."""
        table = np.zeros(_SLOTS, dtype=bool)
        table[_grams(_codes(text[:5000]))] = True
        return self.mean(table[self.grams])

    def share_seen(self, *, later: bool) -> Array:
        """How much of each block also occurs in an earlier block, or in a later one."""
        table = np.empty(_SLOTS, dtype=np.int32)
        step = 1 if later else -1
        table[self.grams[::step]] = self.gram_block[::step]
        return self.mean(table[self.grams] != self.gram_block)

    def share_with(self, weights: Array) -> Array:
        """How much of each block occurs in other blocks, counting those by their weights."""
        own = weights[self.gram_block]
        table = np.bincount(self.grams, weights=own)
        return self.mean(np.minimum(1, table[self.grams] - own))


def gram_hashes(text: str, size: int) -> Array:
    """A hash of each run of `size` characters."""
    return _hashes(_codes(text), size)


def _codes(text: str) -> Array:
    codes = np.frombuffer(text.encode("utf-32-le", "replace"), dtype=np.uint32)
    return np.minimum(codes, 0xFFFF)


def _hashes(codes: Array, size: int) -> Array:
    folded = codes | np.uint32(32)
    count = max(0, len(codes) - size + 1)
    hashes = np.zeros(count, dtype=np.uint32)
    for offset in range(size):
        hashes = (hashes + folded[offset : offset + count]) * np.uint32(2654435761)
    return hashes


def _grams(codes: Array) -> Array:
    return _hashes(codes, _GRAM) >> np.uint32(14)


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
