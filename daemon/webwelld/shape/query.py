"""A query as pieces of words, and where in a text those pieces are.

Comparing short runs of letters (grams) instead of words finds other forms of a word in any
language with no stemmer, and needs no word boundaries in scripts that write none.
"""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from webwelld.shape.excerpt import lower_in_place
from webwelld.shape.function_words import FUNCTION_WORDS
from webwelld.shape.letters import SPACE, UNSPACED, Ints, Letters, gram_hashes, gram_length

_MOST_TERMS = 64
_MOST_PHRASES = 8
_MOST_PHRASE_HITS = 20_000
_LONGEST_WORD = 40
_BUCKET_BITS = 14
_CHUNK = 1 << 18

Gram = tuple[int, ...]


class Hits(NamedTuple):
    """Each place where a gram of the query occurs, in order."""

    offsets: Ints
    grams: Ints
    # Whether the text has a word of the query, in any form, and whether it has one like it.
    matched: bool
    resembles: bool


def _words(text: str) -> list[Gram]:
    words: list[list[int]] = [[]]
    for letter in Letters(text).codes.tolist():
        if letter == SPACE:
            words.append([])
        else:
            words[-1].append(letter)
    return [tuple(word) for word in words if word]


_FUNCTION_WORDS = frozenset(_words(FUNCTION_WORDS))


def _grams(letters: Gram, length: int) -> list[Gram]:
    return [letters[i : i + length] for i in range(max(1, len(letters) - length + 1))]


def _phrases(query: str) -> list[str]:
    """What must be sought as it is written: `C++`, `--force`, `3.11`, and the query as a whole."""
    query = lower_in_place(query)
    tokens = [token.strip("\"'“”„«»¿¡?!,;:()？。，").rstrip(".") for token in query.split()]
    phrases = [token for token in tokens if re.search(r"[!-&(-/:-@\[-`{-~]", token)]
    phrases += re.findall(r'"([^"]+ [^"]+)"', query)
    if len(tokens) > 1 or not any(char.isalnum() for char in query):
        phrases.append(query.strip(' "?') or query.strip())
    return list(filter(None, dict.fromkeys(phrases)))[:_MOST_PHRASES]


class Query:
    """The terms of a query. A term is a word, a phrase or, in a script without spaces, a gram.

    `grams` and `terms` are parallel: each pair says that this gram is part of this term.
    """

    def __init__(self, text: str) -> None:
        words = _words(text)
        self._words = list(dict.fromkeys([w for w in words if w not in _FUNCTION_WORDS] or words))
        del self._words[_MOST_TERMS:]
        terms: list[list[Gram]] = []
        for word in self._words:
            length = gram_length(word[0])
            if word[0] < UNSPACED:
                terms.append(_grams((SPACE, *word[:_LONGEST_WORD], SPACE), length))
            else:
                terms += [[gram] for gram in _grams(word[:_MOST_TERMS], length)]
        numbers: dict[Gram, int] = {}
        numbered = [
            {numbers.setdefault(gram, len(numbers)) for gram in term}
            for term in terms[:_MOST_TERMS]
        ]
        self._grams = list(numbers)
        self._phrases = _phrases(text)
        numbered += [{len(numbers) + index} for index in range(len(self._phrases))]
        self.gram_count = len(numbers) + len(self._phrases)
        self.term_count = len(numbered)
        self.grams = np.array([gram for term in numbered for gram in term], np.intp)
        self.terms = np.repeat(np.arange(len(numbered)), [len(term) for term in numbered])

    def find(self, text: str, letters: Letters | None = None) -> Hits:
        """Search a text. Pass its `letters` if they are at hand."""
        letters = letters or Letters(text)
        found = [(self.grams[:0], self.grams[:0])]
        for length in {len(gram) for gram in self._grams}:
            found += self._find_grams(letters, length)
        lower = lower_in_place(text) if self._phrases else ""
        literal = False
        for number, phrase in enumerate(self._phrases, len(self._grams)):
            if places := list(islice(_occurrences(lower, phrase), _MOST_PHRASE_HITS)):
                found.append((np.array(places, np.intp), np.full(len(places), number)))
                literal = True
        offsets, grams = (np.concatenate(column) for column in zip(*found, strict=True))
        order = offsets.argsort(kind="stable")
        matched = literal or _holds(letters, self._forms())
        stems = [(SPACE, *word[: min(5, max(3, len(word) - 1))]) for word in self._words]
        resembles = matched or _holds(letters, [stem for stem in stems if len(stem) > 3])
        return Hits(offsets[order], grams[order], matched, resembles)

    def _find_grams(self, letters: Letters, length: int) -> list[tuple[Ints, Ints]]:
        numbers = np.array([n for n, gram in enumerate(self._grams) if len(gram) == length])
        spelled = np.array([self._grams[number] for number in numbers], np.uint32)
        wanted = gram_hashes(spelled.ravel(), length)[::length]
        order = wanted.argsort()
        wanted, numbers = wanted[order], numbers[order]
        buckets = np.zeros(1 << _BUCKET_BITS, np.bool_)
        buckets[wanted >> 32 - _BUCKET_BITS] = True
        found = []
        for start in range(0, len(letters.codes), _CHUNK):
            codes = letters.codes[start : start + _CHUNK + length - 1]
            hashes = gram_hashes(codes, length)
            places = np.flatnonzero(buckets.take(hashes >> 32 - _BUCKET_BITS))
            ranks = np.searchsorted(wanted[:-1], hashes[places])
            same = wanted[ranks] == hashes[places]
            places = places[same]
            places += codes[places] == SPACE
            found.append((letters.offsets(start + places), numbers[ranks[same]]))
        return found

    def _forms(self) -> list[Gram]:
        """Runs of letters that show a word to be there: with another ending, or in a compound."""
        forms = []
        for word in self._words:
            if word[0] >= UNSPACED:
                forms += _grams(word[:_MOST_TERMS], 2 if gram_length(word[0]) == 2 else 4)
            elif len(word) < 4:
                forms.append((SPACE, *word, SPACE))
            else:
                forms += [(SPACE, *word[: max(4, len(word) - 3)]), word, (SPACE, *word[:-1], SPACE)]
        return forms


def _occurrences(text: str, phrase: str) -> Iterator[int]:
    start = text.find(phrase)
    while start >= 0:
        yield start
        start = text.find(phrase, start + len(phrase))


def _holds(letters: Letters, runs: list[Gram]) -> bool:
    spelled = letters.codes.tobytes()
    return any(np.array(run, np.uint32).tobytes() in spelled for run in runs)
