"""A growing choice of units that knows the exact length of its text."""

from bisect import bisect_left
from collections.abc import Iterable
from itertools import pairwise

from webwelld.shape.cut import GAP
from webwelld.shape.units import Units

# So many units that do not fit mean that the budget is spent.
_MOST_MISSES = 40
_SCRAP = 60
# More white space than this between two units is left out like any other gap.
_LONGEST_BLANK = 200
# Headings, "As follows:" and a table's header may follow one another before there is content.
_LONGEST_LEAD = 6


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
            self._ends[unit]
            - (self._ends[before] if self._touch(before, unit) else self._starts[unit])
            for before, unit in pairwise(self._kept[:-1])
        )

    def add(self, unit: int, limit: int | None = None) -> bool:
        """Keep a unit if the text then stays within `limit`, by default the budget.

        A banned unit is passed over as if it had been kept.
        """
        if unit in self._has or unit in self._banned:
            return True
        limit = self.max_chars if limit is None else min(limit, self.max_chars)
        run = [unit]
        while len(run) < _LONGEST_LEAD and self.units.leads_on(run[-1]):
            run.append(run[-1] + 1)
        if self._banned.isdisjoint(run) and self._try(self._dressed(run, True), limit):
            return True
        if self._has:
            return False
        # The first choice without its headings, or without what follows, is better than nothing.
        return any(self._try(self._dressed(units, False), limit) for units in (run, [unit]))

    def fill(self, order: Iterable[int]) -> None:
        """Keep each of these units that still fits, unless it is a repeat or a mere scrap."""
        said: set[str] = set()
        misses = 0
        for unit in order:
            if unit in self._has or unit in self._banned:
                continue
            words = self._text[self._starts[unit] : self._ends[unit]]
            joins = unit - 1 in self._has or unit + 1 in self._has
            # Once a better unit was too long, the room that is left goes to passages already begun.
            if (joins or not (words in said or (misses and len(words) < _SCRAP))) and self.add(
                unit
            ):
                said.add(words)
            elif words not in said and (misses := misses + 1) > _MOST_MISSES:
                return

    def _dressed(self, run: list[int], with_titles: bool) -> list[int]:
        frames = [line for unit in run for line in self.units.frame(unit)]
        return run + frames + (self.units.titles_over(run[0]) if with_titles else [])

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

    def _touch(self, before: int, after: int) -> bool:
        return (
            0 <= before == after - 1 and self._starts[after] - self._ends[before] < _LONGEST_BLANK
        )

    def _between(self, before: int, after: int) -> str:
        """What stands between two kept units: the source's own white space, or a marker."""
        text = self._text
        first, last = before < 0, after == len(self._starts)
        if first and last:
            return GAP if after else ""
        end = 0 if first else self._ends[before]
        start = len(text) if last else self._starts[after]
        # The marker shares a line with a partial line, which then cannot pass for a heading.
        opens_line = start == 0 or text[start - 1] == "\n"
        if not last and ((after == 0 and opens_line) or self._touch(before, after)):
            return "" if first else text[end:start]
        block = None if first else self.units.block_at(end - 1)
        if last:
            closer = "\n" + block.missing_closer if block and block.missing_closer else ""
            if after == before + 1:
                return closer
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
