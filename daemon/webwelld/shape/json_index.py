"""Where the values of a JSON text are. Nothing is decoded, so numbers and keys stay as written."""

import json
import re

import msgspec
import numpy as np

from webwelld.shape.letters import Ints

_ESCAPES = re.compile(
    r"\\(?:u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|.)"
)
_STEPS = np.zeros(256, np.int8)
_STEPS[list(b"[{")] = 1
_STEPS[list(b"]}")] = -1


def minified(text: str) -> str | None:
    """The same JSON without padding and needless escapes, or None if it is not JSON.

    Raises RecursionError if it is nested too deeply to tell.
    """
    try:
        tight = msgspec.json.format(text.removeprefix("\ufeff"), indent=-1)
    except (msgspec.DecodeError, UnicodeError):
        return None
    if "\\u" not in tight and "\\/" not in tight:
        return tight
    spelled = _Spelled()
    return _ESCAPES.sub(lambda escape: spelled[escape[0]], tight)


class _Spelled(dict[str, str]):
    def __missing__(self, escape: str) -> str:
        char: str = json.loads(f'"{escape}"')
        plain = char.isprintable() and char not in '"\\'
        self[escape] = spelled = char if plain else escape
        return spelled


class JsonIndex:
    """The structure of minified JSON."""

    def __init__(self, text: str) -> None:
        # One byte for each character, and no quote but those that bound a string.
        self._masked = (
            text.encode("ascii", "replace").replace(b"\\\\", b"__").replace(b'\\"', b"__")
        )
        codes = np.frombuffer(self._masked, np.uint8)
        outside = ~np.logical_xor.accumulate(codes == ord('"'))
        steps = _STEPS[codes] * outside
        self._commas = np.flatnonzero((codes == ord(",")) & outside)
        self._depths = np.cumsum(steps, dtype=np.int32)[self._commas]

    def members(self, start: int, end: int, depth: int) -> tuple[Ints, Ints]:
        """The starts and ends of the members of a container that is inside `depth` others."""
        span = slice(*np.searchsorted(self._commas, [start, end]))
        commas = self._commas[span][self._depths[span] == depth + 1]
        return np.append(start, commas) + 1, np.append(commas, end - 1)

    def value_start(self, member: int) -> int:
        """Where the value of an object's member starts."""
        return self._masked.index(b'"', member + 1) + len('":')
