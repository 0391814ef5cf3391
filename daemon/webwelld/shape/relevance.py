"""How likely each unit of a text is to hold the answer to a query."""

from typing import NamedTuple

import numpy as np

from webwelld.shape.letters import Floats, Ints
from webwelld.shape.query import Hits, Query
from webwelld.shape.units import Units

# Log-odds of each signal, from `python -m tests.bench.compaction DATA --fit`.
WEIGHTS = {
    "grams": 1.1,
    "terms": 0.8,
    "first_mention": 0.6,
    "near": 1.6,
    "around": 1.6,
    "paragraph": 1.3,
    "region": 1.2,
}
_IDEAL_CHARS = 80
_MOST_CELLS = 2_000_000
# The distance across the end of a paragraph and across a heading, in units.
_PARAGRAPH_GAP = 1
_SECTION_GAP = 4
# A term in a heading or a table's header counts this much for what stands under it.
_INHERITED = 0.85
_REGION = np.exp(-np.abs(np.arange(-15, 16)) / 5)


class Coverage(NamedTuple):
    """How well each of some spans matches a query."""

    # BM25 over grams.
    grams: Floats
    # For each term and span, how much of the term is there, from 0 to 1.
    terms: Floats
    # For each term, its inverse span frequency.
    rarity: Floats


def _idf(frequency: Floats | Ints, count: int) -> Floats:
    rarity: Floats = np.log1p((count - frequency + 0.5) / (frequency + 0.5))
    return rarity


def coverage(query: Query, hits: Hits, starts: Ints, ends: Ints) -> Coverage:
    """Match spans, which are in order, against a query."""
    count = len(starts)
    first, last = np.searchsorted(hits.offsets, [starts[0], ends[-1]])
    spans = np.searchsorted(starts, hits.offsets[first:last], "right") - 1
    pairs, times = np.unique(hits.grams[first:last] * count + spans, return_counts=True)
    grams, spans = np.divmod(pairs, count)
    frequency = np.bincount(grams, minlength=query.gram_count)
    idf = _idf(frequency, count)
    lengths = ends - starts
    damping = 0.6 + 0.6 * lengths[spans] / max(1.0, lengths.mean())
    bm25 = np.bincount(spans, idf[grams] * times / (times + damping), count).astype(float)

    # The pairs of each gram are one stretch. Take that stretch once for each term it is part of.
    term_count = min(query.term_count, max(1, _MOST_CELLS // count))
    part, term = query.grams[query.terms < term_count], query.terms[query.terms < term_count]
    share = idf[part] / np.bincount(term, idf[part])[term]
    sizes = frequency[part]
    skips = np.cumsum(frequency)[part] - np.cumsum(sizes)
    taken = np.arange(sizes.sum()) + np.repeat(skips, sizes)
    cells = np.repeat(term * count, sizes) + spans[taken]
    found = np.bincount(cells, np.repeat(share, sizes), term_count * count)
    # Squared, so that a stray gram counts for little.
    terms = found.reshape(term_count, count) ** 2.0
    return Coverage(bm25, terms, _idf(terms.sum(axis=1), count))


def _scaled(values: Floats) -> Floats:
    scaled: Floats = values / (values.max() + 1e-9)
    return scaled


def _spread(logs: Floats, places: Ints, forward: float, backward: float) -> Floats:
    """Each term's best match nearby, reduced by a factor for each step that it is carried."""
    ahead, behind = places * np.log(forward), places * np.log(backward)
    earlier = np.maximum.accumulate(logs - ahead, axis=1) + ahead
    later = np.maximum.accumulate((logs + behind)[:, ::-1], axis=1)[:, ::-1] - behind
    spread: Floats = np.exp(np.maximum(np.maximum(earlier, later), -30))
    return spread


def signals(units: Units, query: Query, hits: Hits) -> dict[str, Floats]:
    """The evidence for each unit, by the names in `WEIGHTS`."""
    count = len(units)
    grams, terms, rarity = coverage(query, hits, units.starts, units.ends)
    grams = _scaled(grams)
    places = np.arange(count) + _PARAGRAPH_GAP * units.paragraphs + _SECTION_GAP * units.sections
    logs = np.log(terms + 1e-12)
    near, around = _spread(logs, places, 0.6, 0.42), _spread(logs, places, 0.85, 0.7)
    for owners in units.owners():
        inherited = terms[:, owners] * (_INHERITED * (owners >= 0))
        near, around = np.maximum(near, inherited), np.maximum(around, inherited)
    paragraph_starts = np.flatnonzero(np.diff(units.paragraphs, prepend=-1))
    reach = len(_REGION) // 2
    return {
        "grams": np.sqrt(grams),
        "terms": _scaled(rarity @ terms),
        "first_mention": _scaled(rarity @ (terms / (1 + np.cumsum(terms, axis=1) - terms))),
        "near": _scaled(rarity @ near),
        "around": rarity @ around / np.log(count + 1),
        "paragraph": np.maximum.reduceat(grams, paragraph_starts)[units.paragraphs],
        "region": _scaled(np.convolve(grams**2, _REGION)[reach : reach + count]),
    }


def ranking(units: Units, query: Query, hits: Hits) -> list[int]:
    """The units, by their chance of holding the answer for the room that they take."""
    evidence = signals(units, query, hits)
    odds = np.sum([WEIGHTS[name] * values for name, values in evidence.items()], axis=0)
    # A long unit costs more, and a very short one is seldom an answer.
    worth = odds - 0.5 * np.abs(np.log((units.ends - units.starts) / _IDEAL_CHARS))
    # Where nothing matches, read on from the best match instead of gathering scraps.
    best = int(odds.argmax())
    ahead = np.arange(len(units)) - best
    unrelated = odds < 0.15 * odds[best]
    worth[unrelated] = worth.min() - np.maximum(ahead, -2 * ahead)[unrelated]
    worth[best] = np.inf
    order: list[int] = np.argsort(-worth, kind="stable").tolist()
    return order
