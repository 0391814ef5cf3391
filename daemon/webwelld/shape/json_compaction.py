"""Compaction of JSON: the result is valid JSON, and says how much is missing at each gap."""

import json
from bisect import bisect_left
from itertools import pairwise

import numpy as np

from webwell.messages.pages import Compaction
from webwell.wording import counted
from webwelld.shape.excerpt import excerpt
from webwelld.shape.json_index import JsonIndex, minified
from webwelld.shape.letters import Floats, Ints
from webwelld.shape.query import Query
from webwelld.shape.relevance import coverage

_DEEPEST = 32
# Less room than this shows nothing useful of a value.
_LEAST_VALUE = 48
# An item this long is shown whole rather than shortened to make room for others.
_WHOLE_ITEM = 1500
_MOST_MISSES = 30


def compact_json(text: str, max_chars: int, query: str | None) -> tuple[str, Compaction] | None:
    """Shorten JSON to the budget. None if the text is not JSON."""
    try:
        tight = minified(text)
    except RecursionError:
        return _stand_in(f"{len(text):,} characters", max_chars), Compaction(
            "json", len(text), 0, 0, 1
        )
    if tight is None:
        return None
    shrinker = _Shrinker(tight, query)
    shown = shrinker.value(0, len(tight), max_chars, 0)
    total = max(1, shrinker.members)
    kept = max(0, total - shrinker.dropped) if shrinker.left_out < len(tight) else 0
    kept_chars = min(len(shown), len(tight) - shrinker.left_out)
    matched = shrinker.hits is None or shrinker.hits.matched
    return shown, Compaction("json", len(text), kept_chars, kept, total, matched)


def _stand_in(what: str, room: int) -> str:
    """The most telling JSON value that fits in the place of another."""
    return next(value for value in (f'"[… {what}]"', '"…"', '""', "0") if len(value) <= room)


def _item_gap(count: int) -> str:
    return f'"[… {counted(count, "more item")}]",' if count else ""


def _key_gap(count: int) -> str:
    return f'"…":"[… {counted(count, "more key")}]",' if count else ""


class _Shrinker:
    def __init__(self, text: str, query: str | None) -> None:
        self._text = text
        self._index = JsonIndex(text)
        self._words = query or ""
        self._query = Query(query) if query else None
        self.hits = self._query.find(text) if self._query else None
        # The members of the containers that were opened, and those of them that are not shown.
        self.members = self.dropped = 0
        self.left_out = 0

    def value(self, start: int, end: int, room: int, depth: int) -> str:
        """The value at this span, in `room` characters at most."""
        if end - start <= room:
            return self._text[start:end]
        opener = self._text[start]
        shown, what = None, counted(end - start, "character")
        if opener == '"':
            shown = self._string(start, end, room)
        elif opener in "[{" and end - start > 2:
            starts, ends = self._index.members(start, end, depth)
            what = counted(len(starts), "item" if opener == "[" else "key")
            if depth < _DEEPEST:
                shrink = self._array if opener == "[" else self._object
                shown = shrink(starts, ends, room, depth + 1)
            if shown is None:
                # The same type, if there is room for it.
                gap = (_item_gap if opener == "[" else _key_gap)(len(starts))[:-1]
                if len(gap) + 2 <= room:
                    self.left_out += end - start
                    return opener + gap + self._text[end - 1]
        if shown is None:
            self.left_out += end - start
        return shown or _stand_in(what, room)

    def _string(self, start: int, end: int, room: int) -> str | None:
        whole: str = json.loads(self._text[start:end])
        size = room - len(f'" [… {len(whole):,} more characters]"')
        while size > 2:
            part = excerpt(whole, self._words, min(size, len(whole) - 1) or 1).removesuffix("…")
            left = len(whole) - len(part.removeprefix("…"))
            shown = _encode(f"{part} [… {counted(left, 'more character')}]")
            if len(shown) <= room:
                self.left_out += left
                return shown
            # Escapes take more room than the characters they stand for.
            size = min(size - 1, size * room // len(shown))
        return None

    def _scores(self, starts: Ints, ends: Ints) -> Floats:
        """How well each member matches the query. A mere likeness counts as 0."""
        if not (self._query and self.hits and self.hits.resembles):
            return np.zeros(len(starts))
        _, terms, rarity = coverage(self._query, self.hits, starts, ends)
        scores: Floats = rarity @ np.where(terms > 0.25, terms, 0)
        return scores

    def _array(self, starts: Ints, ends: Ints, room: int, depth: int) -> str | None:
        """The best items, or the first. Whole items are worth more than many partial ones."""
        count = len(starts)
        scores = self._scores(starts, ends)
        kept = [-1, count]
        shown: dict[int, str] = {}
        # Each item and gap is counted with a comma, and the last comma becomes the bracket.
        room -= 1 + len(_item_gap(count))
        rivals = min(3, int((scores >= scores.max() / 2).sum()))
        longest = max(room // rivals, _WHOLE_ITEM)
        for item in map(int, np.argsort(-scores, kind="stable")):
            place = bisect_left(kept, item)
            before, after = item - kept[place - 1] - 1, kept[place] - item - 1
            gaps = len(_item_gap(before) + _item_gap(after)) - len(_item_gap(before + after + 1))
            space = min(room - gaps - 1, longest)
            start, end = int(starts[item]), int(ends[item])
            worth_a_part = end - start > longest and space >= 4 * _LEAST_VALUE
            if end - start > space and not (worth_a_part or (not shown and space >= _LEAST_VALUE)):
                break
            shown[item] = self.value(start, end, space, depth)
            room -= gaps + len(shown[item]) + 1
            kept.insert(place, item)
        if not shown:
            return None
        self._count(starts, ends, kept[1:-1])
        parts = [
            _item_gap(item - before - 1) + (shown[item] + "," if item < count else "")
            for before, item in pairwise(kept)
        ]
        return "[" + "".join(parts)[:-1] + "]"

    def _object(self, starts: Ints, ends: Ints, room: int, depth: int) -> str | None:
        """Every key if possible. Short values stay whole, and long ones share what is left."""
        count = len(starts)
        scores = self._scores(starts, ends)
        needs = self._keys_that_fit(starts, ends, scores, room)
        if not needs:
            return None
        gap = _key_gap(count - len(needs))
        spare = room - 1 - len(gap) - sum(need + 1 for need in needs.values())
        best = float(scores.max()) or 1.0
        weights = {key: 1 + 8 * (float(scores[key]) / best) ** 2 for key in needs}
        weight = sum(weights.values())
        shown = {}
        for key in sorted(needs, key=lambda k: (ends[k] - starts[k] - needs[k]) / weights[k]):
            start, end = int(starts[key]), int(ends[key])
            value = self._index.value_start(start)
            space = needs[key] + min(spare, round(spare * weights[key] / weight)) - (value - start)
            shown[key] = self._text[start:value] + self.value(value, end, space, depth)
            spare -= len(shown[key]) - needs[key]
            weight -= weights[key]
        self._count(starts, ends, list(shown))
        return "{" + ("".join(shown[key] + "," for key in sorted(shown)) + gap)[:-1] + "}"

    def _keys_that_fit(self, starts: Ints, ends: Ints, scores: Floats, room: int) -> dict[int, int]:
        """The members to show, each with the least room that it needs."""
        count = len(starts)

        def need(key: int, value_chars: int) -> int:
            start = int(starts[key])
            return min(int(ends[key]), self._index.value_start(start) + value_chars) - start

        # Hundreds of keys are records by name, which are better shown few and whole.
        if count * 8 <= room:
            needs = {key: need(key, _LEAST_VALUE) for key in range(count)}
            if 1 + sum(needs.values()) + count <= room:
                return needs
        room -= 1 + len(_key_gap(count))
        needs = {}
        misses = 0
        for key in map(int, np.argsort(-scores, kind="stable")):
            wanted = need(key, max(_LEAST_VALUE, min(_WHOLE_ITEM, room // 2)))
            if wanted < room:
                needs[key] = wanted
                room -= wanted + 1
            elif (misses := misses + 1) == _MOST_MISSES:
                break
        return needs

    def _count(self, starts: Ints, ends: Ints, kept: list[int]) -> None:
        sizes = ends - starts + 1
        self.members += len(starts)
        self.dropped += len(starts) - len(kept)
        self.left_out += int(sizes.sum() - sizes[kept].sum())


def _encode(text: str) -> str:
    """A JSON string that escapes only what cannot be seen."""
    quoted = json.dumps(text, ensure_ascii=False)
    if quoted.isprintable():
        return quoted
    return "".join(char if char.isprintable() else json.dumps(char)[1:-1] for char in quoted)
