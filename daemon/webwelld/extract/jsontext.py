"""Pretty-prints JSON without reading its values, so numbers and keys stay as they were sent."""

import re

import msgspec

from webwell.printable import printable

# Indentation makes the output grow with depth, so deeper documents stay verbatim.
MAX_DEPTH = 32
_STRING = re.compile(r'"[^"\\]*+(?:\\.[^"\\]*+)*+"?', re.DOTALL)
_BRACKET = re.compile(r"[\[\]{}]")
_ESCAPE = re.compile(
    r"\\\\|\\u(d[89ab][0-9a-f]{2})\\u(d[c-f][0-9a-f]{2})|\\u([0-9a-f]{4})", re.IGNORECASE
)


def pretty_json(text: str) -> str | None:
    """Indented JSON, or None when the text is not valid JSON."""
    depth = 0
    for bracket in _BRACKET.findall(_STRING.sub("", text)):
        depth += 1 if bracket in "[{" else -1
        if depth > MAX_DEPTH:
            return None
    try:
        pretty = msgspec.json.format(text, indent=2)
    except (msgspec.DecodeError, UnicodeError):
        return None
    return printable(_ESCAPE.sub(_readable, pretty))


def _readable(escape: re.Match[str]) -> str:
    """Write an escaped letter as itself. What cannot be seen stays an inert escape."""
    if escape[1]:
        char = bytes.fromhex(escape[1] + escape[2]).decode("utf-16-be")
    elif escape[3]:
        char = chr(int(escape[3], 16))
    else:
        return escape[0]
    visible = char.isprintable() and printable(char * 2) and char not in '"\\'
    return char if visible else escape[0]
