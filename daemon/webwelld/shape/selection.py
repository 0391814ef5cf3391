"""A growing choice of units that knows the exact length of its text."""

from bisect import bisect_left
from collections.abc import Iterable
from itertools import pairwise

from webwelld.shape.cut import GAP
from webwelld.shape.units import Units

# So many units in a row that do not fit mean that the budget is spent.
_MOST_MISSES = 30


class Selection:
    """Units within a budget, each with its frame and, where there is room, its headings."""

    def __init__(self, units: Units, max_chars: int, banned: frozenset[int]) -> None:
        self.units = units
        self.max_chars = max_chars
        self._banned = banned
        self._text = units.text
        self._starts: list[int] = units.starts.tolist()
        self._ends: list[int] = units.ends.tolist()
        # Between two sentinels, which stand for the ends of the text.
        self._kept = [-1, len(units)]
        self._has: set[int] = set()
        self.length = len(self._between(*self._kept))

    def __contains__(self, unit: int) -> bool:
        return unit in self._has

    @property
    def kept(self) -> list[int]:
        """The chosen units, in order."""
        return self._kept[1:-1]

    @property
    def kept_chars(self) -> int:
        """How many characters of the source the text shows."""
        return sum(
            self._ends[unit] - (self._ends[unit - 1] if unit - 1 in self else self._starts[unit])
            for unit in self.kept
        )

    def add(self, unit: int, limit: int | None = None) -> bool:
        """Keep a unit if the text then stays within `limit`, by default the budget.

        A banned unit is passed over as if it had been kept.
        """
        if unit in self._has or unit in self._banned:
            return True
        limit = self.max_chars if limit is None else min(limit, self.max_chars)
        needed = [unit, *self.units.frame(unit)]
        titles = self.units.titles_over(unit)
        if self._try(needed + titles, limit):
            return True
        # The best passage without its headings is better than nothing.
        return not self._has and (self._try(needed + titles[:1], limit) or self._try(needed, limit))

    def fill(self, order: Iterable[int]) -> None:
        """Keep each of these units that still fits."""
        misses = 0
        for unit in order:
            if unit not in self._has and unit not in self._banned:
                misses = 0 if self.add(unit) else misses + 1
                if misses == _MOST_MISSES:
                    return

    def text(self) -> str:
        """The kept units, with a marker at each gap."""
        parts = []
        for before, unit in pairwise(self._kept):
            parts.append(self._between(before, unit))
            if unit < len(self._starts):
                parts.append(self._text[self._starts[unit] : self._ends[unit]])
        return "".join(parts)

    def _try(self, units: list[int], limit: int) -> bool:
        length = self.length
        added = []
        for unit in units:
            if unit in self._has:
                continue
            index = bisect_left(self._kept, unit)
            before, after = self._kept[index - 1], self._kept[index]
            length += self._ends[unit] - self._starts[unit] - len(self._between(before, after))
            length += len(self._between(before, unit)) + len(self._between(unit, after))
            self._kept.insert(index, unit)
            self._has.add(unit)
            added.append(unit)
        if length <= limit:
            self.length = length
            return True
        for unit in added:
            del self._kept[bisect_left(self._kept, unit)]
            self._has.remove(unit)
        return False

    def _between(self, before: int, after: int) -> str:
        """What stands between two kept units: the source's own white space, or a marker."""
        text = self._text
        first, last = before < 0, after == len(self._starts)
        if first and last:
            return GAP if after else ""
        end = 0 if first else self._ends[before]
        start = len(text) if last else self._starts[after]
        if after == before + 1 and not last:
            return (
                ""
                if first
                else text[end:start]
                if start - end < 200
                else _squeezed(text[end:start])
            )
        block = None if first else self.units.block_at(end - 1)
        if last:
            closer = "\n" + block.missing_closer if block and block.missing_closer else ""
            if after == before + 1:
                return closer
        # The marker shares a line with a partial line, which then cannot pass for a heading.
        opens_line = start == 0 or text[start - 1] == "\n"
        newline = "\n" if block and (start < block.end or block.missing_closer) else "\n\n"
        if first:
            return GAP + (newline if opens_line else " ")
        line_end = text.find("\n", end, min(start, end + 2000))
        ends_line = line_end >= 0 and not text[end:line_end].strip()
        if last:
            return (newline if ends_line else " ") + GAP + closer
        if opens_line:
            return (newline if ends_line else " ") + GAP + newline
        return (newline if line_end >= 0 else " ") + GAP + " "


def _squeezed(space: str) -> str:
    """A long stretch of white space says no more than a short one."""
    return "\n" * min(2, space.count("\n")) or " "
