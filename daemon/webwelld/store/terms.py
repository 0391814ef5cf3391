"""From text and queries to what the two full-text indexes take. No I/O.

`words` ranks. Scripts without spaces are indexed a character at a time and found as phrases.
`pieces` holds the trigrams of a page's distinct words, which tell where a grep need not look.
"""

import re
import unicodedata

from webwelld import packing
from webwelld.store.copies import Indexed

MOST_TERMS = 64
_MOST_TRIGRAMS = 12

# Thai, Lao, Tibetan, Myanmar, Khmer, kana, Han and Hangul, whose particles join their words.
_UNSPACED = re.compile(
    "[\u0e00-\u109f\u1780-\u17ff\u3005-\u3007\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
    "\U00020000-\U000323af]+"
)


def prepare(title: str, text: str) -> Indexed:
    pieces = " ".join(set(text.casefold().split()))
    return Indexed(packing.pack(text.encode()), _spaced(title), _spaced(text), pieces)


def ranked_queries(query: str) -> list[str]:
    """FTS5 queries for all of the words, then for any. Every word is quoted, so none is syntax."""
    query = unicodedata.normalize("NFKC", query)
    written = [phrase or word for phrase, word in re.findall(r'"([^"]+)"|(\S+)', query)]
    loose: list[str] = []
    for word in written:
        loose += _UNSPACED.sub(" ", word).split() if _UNSPACED.search(word) else [word]
        for run in _UNSPACED.findall(word):
            loose += [run[i : i + 2] for i in range(max(len(run) - 1, 1))]
    queries = [" AND ".join(_phrases(written)), " OR ".join(_phrases(loose))]
    return list(dict.fromkeys(filter(None, queries)))


def trigram_query(alternatives: list[list[str]]) -> str | None:
    """An FTS5 query for the pages that may hold all the literals of one alternative."""
    clauses = []
    for literals in alternatives:
        pieces = " ".join(literals).replace("\0", " ").casefold().split()
        grams = list(dict.fromkeys(p[i : i + 3] for p in pieces for i in range(len(p) - 2)))
        if not grams:
            return None
        # A spread of them narrows as well as all would.
        step = len(grams) // (_MOST_TRIGRAMS + 1) + 1
        clauses.append("(" + " AND ".join(map(_quoted, grams[::step])) + ")")
    return " OR ".join(clauses) if 0 < len(clauses) <= MOST_TERMS else None


def _phrases(words: list[str]) -> list[str]:
    searchable = (word for word in words if any(map(str.isalnum, word)))
    return list(dict.fromkeys(_quoted(_spaced(word)) for word in searchable))[:MOST_TERMS]


def _spaced(text: str) -> str:
    if text.isascii():
        return text
    text = unicodedata.normalize("NFKC", text).casefold()
    return _UNSPACED.sub(lambda run: f" {' '.join(run[0])} ", text)


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""').replace("\0", " ") + '"'
