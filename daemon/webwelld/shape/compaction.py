"""Compaction of prose and Markdown: choose units, then write them out with a list of sections."""

from collections import Counter
from typing import NamedTuple

from webwell.messages.pages import Compaction
from webwell.printable import one_line
from webwelld.shape.letters import Letters
from webwelld.shape.outline import Heading
from webwelld.shape.overview import choose_overview
from webwelld.shape.query import Query
from webwelld.shape.relevance import ranking
from webwelld.shape.selection import Selection
from webwelld.shape.units import Units

# The list of sections may take this share of the budget.
_CONTENTS_SHARE = 0.1
_TITLE_CHARS = 48
_FEWEST_TITLES = 3


class Compacted(NamedTuple):
    """A compacted text, its figures, and the numbers of the units in it."""

    text: str
    report: Compaction
    kept: list[int]


def compact_text(
    units: Units,
    max_chars: int,
    query: Query | None,
    *,
    list_sections: bool = True,
    banned: frozenset[int] = frozenset(),
) -> Compacted | None:
    """Keep what best fits the query, or else an overview. None if no whole unit fits."""
    if not len(units):
        return None
    contents = _contents(units.headings, int(max_chars * _CONTENTS_SHARE)) if list_sections else ""
    selection = Selection(units, max_chars - len(contents), banned)
    letters = Letters(units.text)
    hits = query.find(units.text, letters) if query else None
    if query and hits and hits.resembles:
        selection.fill(ranking(units, query, hits))
    else:
        choose_overview(selection, letters)
    if not (kept := selection.kept):
        return None
    if all(unit in selection for unit in units.title_units.tolist()):
        contents = ""
    report = Compaction(
        method="query" if hits and hits.resembles else "overview",
        original_chars=len(units.text),
        kept_chars=selection.kept_chars,
        passages_kept=len(kept),
        passages_total=len(units),
        matched=hits is None or hits.matched,
    )
    return Compacted(selection.text() + contents, report, kept)


def _contents(headings: list[Heading], room: int) -> str:
    """A last line that names the sections, as many levels deep as fit."""
    levels = Counter(heading.level for heading in headings)
    if levels[1] == 1:
        # The page's title is no section.
        headings = [heading for heading in headings if heading.level > 1]
    best = ""
    for depth in sorted(levels):
        listed = [heading for heading in headings if heading.level <= depth]
        if len(listed) < 2:
            continue
        titles: list[str] = []
        size = len(_line([], 0))
        for heading in listed:
            titles.append(one_line(heading.title, _TITLE_CHARS))
            size += len(titles[-1]) + len(" | ")
            if size > room + len(" | "):
                break
        else:
            best = _line(titles, 0)
            continue
        while titles and len(_line(titles, len(listed) - len(titles))) > room:
            titles.pop()
        if not best and len(titles) >= _FEWEST_TITLES:
            best = _line(titles, len(listed) - len(titles))
        break
    return best


def _line(titles: list[str], more: int) -> str:
    return "\n\n[Sections: " + " | ".join(titles + [f"… {more:,} more"] * bool(more)) + "]"
