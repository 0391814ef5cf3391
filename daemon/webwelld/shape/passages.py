"""The best passages of several pages, within one budget."""

from webwelld.shape.compaction import compact_text
from webwelld.shape.cut import GAP, cut
from webwelld.shape.outline import has_too_many_fences
from webwelld.shape.query import Query
from webwelld.shape.selection import Selection
from webwelld.shape.units import Units

# A shorter sentence may be the same by chance. It is dropped only along with a neighbour.
_SHORTEST_REPEAT = 30


def best_passages(texts: list[str], query: str, max_chars: int) -> list[str]:
    """From each text, the passages that best fit the query and that no earlier text showed.

    The texts share the budget equally, and what one does not need goes to the others.
    """
    terms = Query(query) if query.strip() else None
    room = max_chars or sum(2 * len(text) + 20 * len(GAP) for text in texts)
    shown: list[str] = []
    seen: set[str] = set()
    for index, text in enumerate(texts):
        share = _share(room, [len(later) for later in texts[index:] if later.strip()])
        share = share if max_chars else room
        shown.append(_passages(text, terms, share, seen) if text.strip() and share else "")
        room -= len(shown[-1]) if max_chars else 0
    return shown


def _share(room: int, sizes: list[int]) -> int:
    """The most that each text may take, given that short ones take less."""
    for taken, size in enumerate(sorted(sizes)):
        share = room // (len(sizes) - taken)
        if size > share or taken == len(sizes) - 1:
            return share
        room -= size
    return room


def _passages(text: str, query: Query | None, share: int, seen: set[str]) -> str:
    if has_too_many_fences(text):
        return text if len(text) <= share else cut(text, share)[0]
    units = Units(text, share)
    keys = _keys(units)
    banned = _repeats(keys, seen)
    if not banned and len(text) <= share:
        seen.update(keys)
        return text
    if len(text) <= share:
        selection = Selection(units, share, banned)
        if all(selection.add(unit) or units.leads_on(unit) for unit in range(len(units))):
            seen.update(keys)
            return selection.text() if share >= len(GAP) else "…"
    if compacted := compact_text(units, share, query, list_sections=False, banned=banned):
        seen.update(keys[unit] for unit in compacted.kept)
        return compacted.text
    if banned:
        return GAP if share >= len(GAP) else "…"
    return cut(text, share)[0]


def _keys(units: Units) -> list[str]:
    """What makes two units the same. A line of code or a row is so only in the same block."""
    keys = []
    blocks: dict[int, int] = {}
    for start, end in zip(units.starts.tolist(), units.ends.tolist(), strict=True):
        key = " ".join(units.text[start:end].casefold().split())
        if block := units.block_at(start):
            if block.start not in blocks:
                blocks[block.start] = hash(units.text[block.start : block.end])
            key = f"{blocks[block.start]:032x} {key}"
        keys.append(key)
    return keys


def _repeats(keys: list[str], seen: set[str]) -> frozenset[int]:
    known = [unit for unit, key in enumerate(keys) if key in seen]
    repeats = {
        unit for unit in known if len(keys[unit].encode(errors="replace")) >= _SHORTEST_REPEAT
    }
    for run, step in ((known, -1), (known[::-1], 1)):
        for unit in run:
            if unit + step in repeats:
                repeats.add(unit)
    return frozenset(repeats)
