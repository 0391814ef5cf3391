"""browse_url's JSON format: whole blocks, forms and buttons, paged by their number."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import msgspec

from webwell.errors import WebwellError
from webwell.messages.pages import BrowseUrl
from webwell.printable import quoted
from webwelld.shape.grep import Grep
from webwelld.shape.paging import check_offset, position_note
from webwelld.shape.sections import choose, unknown_section
from webwelld.shape.shaped import Shaped

_GROUPS = ("blocks", "forms", "buttons")


class _Item(NamedTuple):
    group: str
    value: Any


def browse_json(request: BrowseUrl, structure: str) -> Shaped:
    """Answer a request with a JSON object like `structure`. Offsets count its items."""
    frame = len(_document([]))
    if 0 < request.max_chars < frame:
        raise WebwellError(
            "bad_request",
            f"max_chars={request.max_chars} is too small for JSON: an empty page takes {frame}.",
            'Raise max_chars, or use format="markdown".',
        )
    groups = msgspec.json.decode(structure)
    items = [_Item(group, value) for group in _GROUPS for value in groups.get(group, [])]
    notes: list[str | None] = []
    if section := (request.section or "").strip():
        items = _section(items, section, notes)
    if request.grep_pattern:
        items = _matching(items, request)
        if not items:
            notes.append(
                'No item matches grep_pattern. format="markdown" also searches outside the main '
                "content."
            )

    check_offset(request.offset, len(items), "items")
    everything = _document(items)
    shown = items[request.offset :]
    end = len(items)
    if request.max_chars and shown:
        room = request.max_chars - frame
        first = shown[0]
        shown = list(_while_they_fit(shown, room))
        end = request.offset + max(1, len(shown))
        if not shown:
            shown = _shortened(first, room)
            notes.append(
                f"This item was {'shortened' if shown else 'left out'}: for all of it, repeat this "
                f"browse_url call with max_chars={len(_document([first]))}."
            )
    notes.append(position_note(request.offset, end, len(items), "items"))
    return Shaped(
        _document(shown),
        len(everything),
        " ".join(filter(None, notes)) or None,
        next_offset=end if end < len(items) else None,
    )


def _encode(value: Any) -> str:
    return msgspec.json.encode(value).decode()


def _document(items: list[_Item]) -> str:
    return _encode({name: [value for group, value in items if group == name] for name in _GROUPS})


def _while_they_fit(items: list[_Item], room: int) -> Iterator[_Item]:
    previous = None
    for item in items:
        room -= len(_encode(item.value)) + (item.group == previous)
        if room < 0:
            return
        previous = item.group
        yield item


def _section(items: list[_Item], name: str, notes: list[str | None]) -> list[_Item]:
    blocks = [item for item in items if item.group == "blocks"]
    headings = [(i, block) for i, (_, block) in enumerate(blocks) if block["type"] == "heading"]
    titles = [block["text"] for _, block in headings]
    if not (chosen := choose(titles, name, partly=True)):
        raise unknown_section(name, titles)
    index, remark = chosen
    start, heading = headings[index]
    ends = (i for i, block in headings[index + 1 :] if block["level"] <= heading["level"])
    kept = blocks[start : next(ends, len(blocks))]
    notes += [
        f"This is only the section {quoted(titles[index])}: {len(kept):,} of {len(items):,} items.",
        remark,
        "For the whole page, call browse_url without section.",
    ]
    return kept


def _matching(items: list[_Item], request: BrowseUrl) -> list[_Item]:
    """Grep with items in the place of lines."""
    grep = Grep(
        request.grep_pattern or "", ignore_case=request.ignore_case, whole_words=request.whole_words
    )
    kept: list[_Item] = []
    done = 0
    for index, item in enumerate(items):
        if grep.matches("\n".join(_strings(item.value))) != request.invert_match:
            end = index + request.context_lines + 1
            kept += items[max(done, index - request.context_lines) : end]
            done = end
    return kept


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        for member in value:
            yield from _strings(member)
    elif isinstance(value, dict):
        yield from _strings([member for key, member in value.items() if key != "type"])


def _shortened(item: _Item, room: int) -> list[_Item]:
    """The item with the longest starts of its strings and lists that fit, marked as truncated."""
    best: list[_Item] = []
    low, high = 0, room
    while low <= high:
        limit = (low + high) // 2
        value = _clip(item.value, limit)
        if isinstance(value, dict):
            value["truncated"] = True
        if len(_encode(value)) <= room:
            best, low = [_Item(item.group, value)], limit + 1
        else:
            high = limit - 1
    return best


def _clip(value: Any, limit: int) -> Any:
    if isinstance(value, str):
        return value if len(value) <= limit else value[:limit] + "…"
    if isinstance(value, dict):
        return {k: member if k == "type" else _clip(member, limit) for k, member in value.items()}
    if not isinstance(value, list):
        return value
    kept = []
    left = limit
    for member in value:
        if left <= 0:
            break
        kept.append(_clip(member, limit))
        left -= len(_encode(kept[-1]))
    return kept
