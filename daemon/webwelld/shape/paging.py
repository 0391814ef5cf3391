"""Exact slices of a text, which join into the whole."""

import unicodedata

from webwell.errors import WebwellError
from webwelld.shape.shaped import Shaped

_BREAKS = ("\n", ". ", "。", " ")
_LONGEST_CLUSTER = 8


def break_before(text: str, start: int, limit: int) -> int:
    """The best place to stop at or before `limit`: after a line, a sentence, a word or a letter."""
    if limit >= len(text):
        return len(text)
    for mark in _BREAKS:
        found = text.rfind(mark, (start + limit) // 2, limit)
        if found >= 0:
            return found + len(mark)
    for end in range(limit, max(start, limit - _LONGEST_CLUSTER), -1):
        if unicodedata.category(text[end])[0] != "M":
            return end
    return limit


def page(text: str, offset: int, max_chars: int) -> Shaped:
    """The part of `text` that starts at `offset`."""
    total = len(text)
    check_offset(offset, total, "characters")
    end = break_before(text, offset, offset + max_chars) if max_chars else total
    return Shaped(
        text[offset:end],
        total,
        position_note(offset, end, total, "characters"),
        next_offset=end if end < total else None,
    )


def check_offset(offset: int, total: int, unit: str) -> None:
    """Refuse an offset that no earlier part can have given."""
    if offset > total:
        raise WebwellError(
            "bad_request",
            f"offset {offset} is past the end: there are {total:,} {unit}.",
            "Start at offset=0, then pass each next_offset with the other parameters unchanged.",
        )


def position_note(offset: int, end: int, total: int, unit: str) -> str | None:
    """Say which part this is, unless it is everything."""
    shown = f"This is {unit} {offset:,} to {end:,} of {total:,}"
    if end < total:
        return f"{shown}. For the next part, repeat this browse_url call with offset={end}."
    return f"{shown}, the last part; browse_url with offset=0 gives the first." if offset else None
