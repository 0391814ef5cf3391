"""The start of a text, with a marker where it was cut."""

from webwelld.shape.outline import outline
from webwelld.shape.paging import break_before

GAP = "[…]"
# Below this budget a marker that counts would take the place of the text.
_COUNTED_FROM = 200


def cut(text: str, max_chars: int) -> tuple[str, int]:
    """Cut a text that is over budget. Also returns how many of its characters were kept."""
    counted = max_chars >= _COUNTED_FROM
    room = max_chars - len(_marker(len(text), counted))
    if room < len(GAP):
        kept = text[: max_chars - 1].partition("```")[0].partition("~~~")[0]
        return kept + "…", len(kept)
    # To the end of the last line that can be kept, which decides whether it is a fence.
    stop = text.find("\n", room)
    _, fences, lookalikes = outline(text if stop < 0 else text[:stop])

    def end_by(limit: int) -> int:
        end = break_before(text, 0, max(0, limit))
        return next((first - 1 for first, last in lookalikes if first <= end < last), end)

    end = end_by(room)
    closer = ""
    for fence in reversed(fences):
        if fence.start < end and (end < fence.end or fence.tail == fence.end):
            inside = end_by(min(fence.tail, room - len(fence.closer) - 1))
            if text[fence.body : inside].strip():
                end, closer = inside, "\n" + fence.closer
            else:
                end = fence.start
            break
    kept = text[:end].rstrip()
    return (kept + closer + _marker(len(text) - len(kept), counted)).lstrip("\n"), len(kept)


def _marker(left: int, counted: bool) -> str:
    return f"\n[… {left:,} more characters]" if counted else "\n" + GAP
