"""A short stretch of a text around its best match for a query."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable

from webwelld.shape.paging import break_before

_MOST_TERMS = 24
_MOST_HITS = 200
_STEM = 5
_SLICE = 10_000
# Thai to Myanmar, Khmer, kana and Han: scripts that put no spaces between words.
_UNSPACED = re.compile("[\u0e00-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff]{2,}")
_ACCENTS = {
    code: base[0]
    for code in (*range(0xC0, 0x250), *range(0x386, 0x3D0), 0x451, *range(0x1E00, 0x2000))
    if (base := unicodedata.normalize("NFD", chr(code))) != chr(code)
}
_SENTENCE_START = re.compile(r"\n+|[.!?] +|[。！？।]")


def excerpt(text: str, query: str, max_chars: int) -> str:
    """The stretch that holds most of the query's rarer words, with … where it is cut."""
    if not max_chars or len(text) <= max_chars:
        return text
    room = max_chars - 2
    if room < 1:
        return "…"
    first, last = _best_span(_hits(text, query), room)
    start = _start(text, first, max(0, room - (last - first)))
    end = break_before(text, last, start + room) if last < start + room else start + room
    body = text[start:end].strip()
    return "…" * (start > 0) + body + "…" * (end < len(text))


def lower_in_place(text: str) -> str:
    """Lower case at the same length, so that offsets carry over."""
    return text.replace("İ", "i").lower().replace("ς", "σ")


def _bare(text: str) -> str:
    return text.translate(_ACCENTS)


def _in_slices(change: Callable[[str], str], text: str) -> str:
    """One call on megabytes would keep the supervisor's event loop from the interpreter."""
    return "".join(change(text[at : at + _SLICE]) for at in range(0, len(text), _SLICE))


def _terms(query: str) -> list[str]:
    spaced = "".join(
        c if unicodedata.category(c)[0] in "LMN" else " " for c in lower_in_place(query)
    )
    terms = _UNSPACED.sub(r" \g<0> ", spaced).split()
    for run in _UNSPACED.findall(spaced):
        terms += [run[i : i + 2] for i in range(len(run) - 1)]
    return list(dict.fromkeys(terms or lower_in_place(query).split()))[:_MOST_TERMS]


def _hits(text: str, query: str) -> list[tuple[int, int, str, float]]:
    """Start, end, term and weight of the first matches of each term."""
    lower = _in_slices(lower_in_place, text)
    bare = None
    hits = []
    for term in _terms(query):
        spans = _find(lower, term)
        if not spans:
            # The index ignores accents and may stem, so the word may be there in another form.
            bare = bare or (lower if lower.isascii() else _in_slices(_bare, lower))
            plain = _bare(term)
            spans = _find(bare, plain) or _find(bare, plain[: max(_STEM, len(plain) - 4)])
        weight = 1 + min(len(term), 8) / 4 + 2 / (1 + len(spans))
        hits += [(start, end, term, weight) for start, end in spans]
    return sorted(hits)


def _find(text: str, term: str) -> list[tuple[int, int]]:
    """Where the term is a whole word or, if it never is, where it occurs."""
    words: list[tuple[int, int]] = []
    parts = []
    start = text.find(term)
    for _ in range(_MOST_HITS * 10):
        if start < 0 or len(words) == _MOST_HITS:
            break
        end = start + len(term)
        parts.append((start, end))
        if not (text[start - 1 : start].isalnum() or text[end : end + 1].isalnum()):
            words.append((start, end))
        start = text.find(term, end)
    return words if words and not _UNSPACED.match(term) else parts[:_MOST_HITS]


def _best_span(hits: list[tuple[int, int, str, float]], room: int) -> tuple[int, int]:
    best, best_score = (0, 0), 0.0
    inside: Counter[str] = Counter()
    score = 0.0
    left = 0
    for right, (_, end, term, weight) in enumerate(hits):
        score += weight * (not inside[term])
        inside[term] += 1
        while left < right and (end - hits[left][0] > room or inside[hits[left][2]] > 1):
            inside[hits[left][2]] -= 1
            score -= hits[left][3] * (not inside[hits[left][2]])
            left += 1
        # Of two spans with the same terms, the tighter is more likely the phrase.
        tight = score - (end - hits[left][0]) / (2 * max(room, end - hits[left][0]))
        if tight > best_score + 1e-9:
            best, best_score = (hits[left][0], end), tight
    return best


def _start(text: str, first: int, spare: int) -> int:
    """Where to begin: at the match's sentence if that is near, or else a few words before it."""
    earliest = max(0, first - spare * 2 // 3)
    starts = [found.end() for found in _SENTENCE_START.finditer(text, earliest, first)]
    if starts or not earliest:
        return max(starts, default=0)
    start = first - spare // 3
    start = text.find(" ", start, first) + 1 or start
    while start < first and unicodedata.category(text[start])[0] == "M":
        start += 1
    return start
