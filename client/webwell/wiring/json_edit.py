"""Setting and deleting one key in JSON text, leaving every other character as it was.

Comments and trailing commas are kept, since some hosts allow them. Bad text raises ValueError.
"""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

_STRING = r'"(?:[^"\\\n]|\\.)*+"'
_COMMENT = r"//[^\r\n]*|/\*[\s\S]*?\*/"
_GAP = rf"(?:[ \t\r\n]+|{_COMMENT})*+"
_TOKEN = re.compile(rf"{_GAP}({_STRING}|[\w.+-]+|[\s\S])")
_STRING_OR_COMMENT = re.compile(rf"({_STRING})|{_COMMENT}")
_STRING_OR_LAST_COMMA = re.compile(rf"({_STRING})|,(?=\s*[\]}}])")
_REST_OF_LINE = re.compile(rf"(?:[ \t]*(?:{_COMMENT}))*")


@dataclass
class _Member:
    key: str
    start: int
    value_start: int
    end: int
    comma: int | None


def load(text: str) -> dict[str, Any]:
    def blank(found: re.Match[str]) -> str:
        # Of the same shape, so that an error's line and column are the file's.
        return found[1] or re.sub(r"[^\n]", " ", found[0])

    plain = _STRING_OR_LAST_COMMA.sub(blank, _STRING_OR_COMMENT.sub(blank, text))
    value = json.loads(plain) if plain.strip() else {}
    if not isinstance(value, dict):
        raise ValueError("it holds no JSON object")
    return value


def put(text: str, path: Sequence[str], value: object) -> str:
    """Set the value at `path`, making the objects on the way."""
    newline = "\r\n" if "\r\n" in text else "\n"
    if not _TOKEN.match(text):
        text += f"{newline if text and not text.endswith(newline) else ''}{{}}{newline}"
    opening = _first(text, 0).start(1)
    for depth, key in enumerate(path, 1):
        members, closing = _members(text, opening)
        # Of two equal keys, the last counts.
        member = next((m for m in reversed(members) if m.key == key), None)
        if member and depth < len(path) and text[member.value_start] == "{":
            opening = member.value_start
            continue
        for inner in reversed(path[depth:]):
            value = {inner: value}
        if member is None:
            return _append(text, opening, members, closing, key, value, newline)
        written = _dump(text, value, _indent(text, member.start), newline)
        return text[: member.value_start] + written + text[member.end :]
    return text


def delete(text: str, path: Sequence[str]) -> str:
    """Remove the key at `path`, which must be there, however often it stands."""
    opening = _first(text, 0).start(1)
    for key in path[:-1]:
        opening = [m for m in _members(text, opening)[0] if m.key == key][-1].value_start
    while True:
        members, closing = _members(text, opening)
        member = next((m for m in members if m.key == path[-1]), None)
        if member is None:
            return (
                text
                if text[opening + 1 : closing].strip()
                else text[: opening + 1] + text[closing:]
            )
        text = _without(text, member, members)


def _first(text: str, position: int) -> re.Match[str]:
    if not (token := _TOKEN.match(text, position)):
        raise ValueError("it ends too early")
    return token


def _members(text: str, opening: int) -> tuple[list[_Member], int]:
    """The members of the object that opens here, and where it closes."""
    members, token = [], _first(text, opening + 1)
    while token[1] != "}":
        start = last = _first(text, _first(text, token.end()).end())
        depth = 0
        while depth := depth + (last[1] in ("{", "[")) - (last[1] in ("}", "]")):
            last = _first(text, last.end())
        after = _first(text, last.end())
        comma = after.start(1) if after[1] == "," else None
        members.append(
            _Member(json.loads(token[1]), token.start(1), start.start(1), last.end(), comma)
        )
        token = after if comma is None else _first(text, after.end())
    return members, token.start(1)


def _indent(text: str, position: int) -> str | None:
    """The white space that `position` begins its line after, or None if it does not."""
    before = text[text.rfind("\n", 0, position) + 1 : position]
    return None if before.strip() else before


def _step(text: str) -> str:
    found = re.search(r'^([ \t]+)"', text, re.MULTILINE)
    return found[1] if found else "  "


def _dump(text: str, value: object, indent: str | None, newline: str) -> str:
    if indent is None or isinstance(value, list):
        return json.dumps(value, ensure_ascii=False)
    return json.dumps(value, ensure_ascii=False, indent=_step(text)).replace("\n", newline + indent)


def _append(
    text: str,
    opening: int,
    members: list[_Member],
    closing: int,
    key: str,
    value: object,
    newline: str,
) -> str:
    if not members:
        line = text[text.rfind("\n", 0, opening) + 1 : opening]
        outer = line[: len(line) - len(line.lstrip())]
        inner = outer + _step(text)
        kept = text[:closing].rstrip()
        added = f"{json.dumps(key)}: {_dump(text, value, inner, newline)}"
        return f"{kept}{newline}{inner}{added}{newline}{outer}{text[closing:]}"
    last = members[-1]
    indent = _indent(text, last.start)
    end = last.end if last.comma is None else last.comma + 1
    # A comment beside the last member stays beside it.
    beside = _REST_OF_LINE.match(text, end)
    after = beside.end() if beside and indent is not None else end
    lead = " " if indent is None else newline + indent
    added = f"{lead}{json.dumps(key)}: {_dump(text, value, indent, newline)}"
    if last.comma is None:
        return f"{text[:end]},{text[end:after]}{added}{text[after:]}"
    return f"{text[:after]}{added},{text[after:]}"


def _without(text: str, member: _Member, members: list[_Member]) -> str:
    rest = text[member.end :]
    if member.comma is not None:
        rest = text[member.end : member.comma] + text[member.comma + 1 :]
    before = text[: member.start]
    if _indent(text, member.start) is None:
        before = before.rstrip(" \t")
    elif re.match(r"[ \t]*\r?\n", rest):
        before = before.rstrip(" \t").removesuffix("\n").removesuffix("\r")
    if member.comma is None and len(members) > 1 and (comma := members[-2].comma):
        before = before[:comma] + before[comma + 1 :]
    return before + rest
