"""A text as an array of letters, folded so that spellings of one word compare equal."""

import re
import sys
import unicodedata
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Codes = NDArray[np.uint32]
Ints = NDArray[np.intp]
Floats = NDArray[np.floating[Any]]
Bools = NDArray[np.bool_]

SPACE = ord(" ")
# A folded letter carries its script's gram length above the code point.
_SCRIPT_SHIFT = 21
UNSPACED = 2 << _SCRIPT_SHIFT
_IGNORED = 1
_CHUNK = 1 << 18
# How many letters make a telling piece of a word: 4 unless the script is listed.
_ABJAD, _SYLLABIC, _IDEOGRAPHIC = 1, 2, 3
_GRAM_LENGTHS = (4, 3, 3, 2)
_SCRIPTS = {
    _ABJAD: [(0x0590, 0x07BF)],
    _SYLLABIC: [(0x0E00, 0x109F), (0x1780, 0x17FF)],
    _IDEOGRAPHIC: [(0x3005, 0x9FFF), (0xAC00, 0xD7AF), (0xF900, 0xFAFF), (0x20000, 0x3FFFF)],
}
# Accents, Hebrew and Arabic vowel points, the tatweel and soft hyphens: writers may omit them.
_OPTIONAL = [(0xAD, 0xAD), (0x300, 0x36F), (0x591, 0x5BD), (0x640, 0x640), (0x64B, 0x65F)]
_LIGATURES = dict(zip(map(ord, "ßﬀﬁﬂﬃﬄ"), ("ss", "ff", "fi", "fl", "ffi", "ffl"), strict=True))
_WRAPPED_WORD = re.compile(r"-\n(?<=[^\W\d]-\n)(?=[^\W\d])")


def code_points(text: str) -> Codes:
    """One number for each character."""
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


class CharTable:
    """Applies a function of one character, never 0, to a whole text. It is asked once for each."""

    def __init__(self, function: Callable[[str], int], dtype: type[np.unsignedinteger[Any]]):
        self._function = function
        self._table = np.zeros(sys.maxunicode + 1, dtype)

    def __call__(self, codes: Codes) -> NDArray[Any]:
        values = np.empty(len(codes), self._table.dtype)
        # In chunks, because indexing makes a copy of the indices at twice their size.
        for start in range(0, len(codes), _CHUNK):
            chunk = codes[start : start + _CHUNK]
            found = self._table.take(chunk)
            if not found.all():
                for code in np.unique(chunk[found == 0]).tolist():
                    self._table[code] = self._function(chr(code))
                found = self._table.take(chunk)
            values[start : start + _CHUNK] = found
        return values


def _within(code: int, ranges: list[tuple[int, int]]) -> bool:
    return any(low <= code <= high for low, high in ranges)


def _fold(char: str) -> int:
    if _within(ord(char), _OPTIONAL):
        return _IGNORED
    if unicodedata.category(char)[0] not in "LMN":
        return SPACE
    if char.isdecimal():
        return ord(str(int(char)))
    parts = unicodedata.normalize("NFKD", char)
    if all(_within(ord(mark), _OPTIONAL) for mark in parts[1:]):
        char = parts[0]
    code = ord(char.upper().lower()[0] if len(char.upper()) == 1 else char)
    script = next((script for script, ranges in _SCRIPTS.items() if _within(code, ranges)), 0)
    return code | script << _SCRIPT_SHIFT


_folded = CharTable(_fold, np.uint32)


def gram_length(letter: int) -> int:
    """The length of the pieces by which words in this letter's script are compared."""
    return _GRAM_LENGTHS[letter >> _SCRIPT_SHIFT]


class Letters:
    """A text without case and accents, and with a space for all else that is not in a word.

    There is also a space at each end, and wherever a script without spaces meets another.
    """

    def __init__(self, text: str) -> None:
        text = f" {text}    "
        # Where letters were added or dropped, to be undone from the last step to the first.
        self._steps: list[tuple[Ints, int]] = []
        codes: Codes = _folded(code_points(text))
        if "-\n" in text:
            for wrap in _WRAPPED_WORD.finditer(text):
                codes[wrap.start() : wrap.end()] = _IGNORED
        self.codes = codes
        if not text.isascii():
            self._spell_ligatures()
        if len(dropped := np.flatnonzero(self.codes == _IGNORED)):
            self.codes = np.delete(self.codes, dropped)
            self._steps.append((dropped - np.arange(len(dropped)), 1))
        if (unspaced := self.codes >= UNSPACED).any():
            letter = self.codes != SPACE
            joints = (unspaced[1:] != unspaced[:-1]) & letter[1:] & letter[:-1]
            self._insert(np.flatnonzero(joints) + 1, SPACE)

    def offsets(self, positions: Ints) -> Ints:
        """Where in the text the letters at these positions are."""
        for places, shift in reversed(self._steps):
            positions = positions + shift * np.searchsorted(places, positions, "right")
        return positions - 1

    def _spell_ligatures(self) -> None:
        for code, letters in _LIGATURES.items():
            if len(places := np.flatnonzero(self.codes == code)):
                self.codes[places] = ord(letters[0])
                rest = np.tile(code_points(letters[1:]), len(places))
                self._insert(np.repeat(places + 1, len(letters) - 1), rest)

    def _insert(self, places: Ints, letters: int | Codes) -> None:
        self.codes = np.insert(self.codes, places, letters)
        self._steps.append((places + np.arange(len(places)), -1))


def gram_hashes(codes: Codes, length: int) -> Codes:
    """A hash of the `length` letters from each position. Its high bits are the best mixed."""
    count = len(codes) - length + 1
    hashes = np.zeros(max(0, count), np.uint32)
    for shift in range(length if count > 0 else 0):
        hashes += codes[shift : shift + count]
        hashes *= np.uint32(0x9E3779B1)
    return hashes
