"""A parsed pattern as RE2 programs that find the matching lines of a UTF-8 text.

RE2 runs in linear time, but its word boundaries know only ASCII and it has no lookaround. A
boundary at either end of a pattern is therefore matched as the neighbouring character. Any other
boundary is dropped, and the lines so found are checked in a tagged form: each character stands
between two tags, "w" if it is a word character and a newline if not, so that RE2's own \\b, ^ and $
see the right kind of neighbour.
"""

import time
import unicodedata
from collections.abc import Iterator
from typing import Any

import re2

from webwell.errors import WebwellError
from webwell.printable import one_line
from webwelld.shape.pattern import WORD, Anchor, Char, Choice, Node, Place, Repeat, refuse

_TAGGED_PLACES: dict[Place, str] = {
    "^": r"\A",
    "$": r"\z",
    "b": r"\b",
    "B": r"\B",
    "<": r"\b^",
    ">": r"\b$",
    "after gap": "^",
    "before gap": "$",
}
_TAG = r"[w\n]"
_MEMORY = 16 << 20
# At worst RE2 takes one step for each byte and each character of the pattern, repeats written out.
# A call cannot be interrupted, so these bound a call, and the clock bounds their sum.
_STEPS_A_CALL = 20_000_000
_STEPS_A_LINE = 300_000_000
_SECONDS = 5.0


class _Tags(dict[int, str]):
    def __missing__(self, code: int) -> str:
        char = chr(code)
        kind = unicodedata.category(char)
        wordy = kind[0] in "LM" or kind in ("Nd", "Nl") or char in "_\u200c\u200d"
        self[code] = tagged = f"w{char}w" if wordy else f"\n{char}\n"
        return tagged


class Matcher:
    """Finds the lines in which a pattern matches."""

    def __init__(self, pattern: Choice, whole_words: bool) -> None:
        if whole_words:
            pattern = Choice([[Anchor("after gap"), pattern, Anchor("before gap")]])
        pattern = Choice([_trimmed(branch) for branch in pattern.branches])
        self._size = max(1, _size(pattern))
        plain = _Plain()
        self._finder = _compile(plain.source(pattern, True, True), never_nl=True)
        self._checker = None
        if not plain.exact:
            self._checker = _compile(rf"\A(?:{_TAG}.{_TAG})*?{_tagged(pattern)}", never_nl=False)
        self._tags = _Tags()

    def lines(self, data: bytes, size: int) -> Iterator[tuple[int, int]]:
        """The start and end of each matching line in `data[:size]`."""
        deadline = None
        stride = _STEPS_A_CALL // self._size
        start = 0
        while start <= size:
            stop = data.find(b"\n", start + stride, size)
            stop = size if stop < 0 else stop
            if (stop - start) * self._size > _STEPS_A_LINE:
                raise _too_costly()
            while start <= stop and (found := self._finder.search(data, start, stop)):
                start = max(start, data.rfind(b"\n", start, found.start()) + 1)
                end = data.find(b"\n", found.start(), stop)
                end = stop if end < 0 else end
                if self._checker is None or self._check(self._checker, data[start:end]):
                    yield start, end
                start = end + 1
            start = stop + 1
            if start <= size:
                deadline = deadline or time.thread_time() + _SECONDS
                if time.thread_time() > deadline:
                    raise _too_costly()

    def _check(self, checker: Any, line: bytes) -> bool:
        tagged = line.decode(errors="replace").translate(self._tags)
        return checker.search(tagged.encode()) is not None


def _too_costly() -> WebwellError:
    return refuse("it takes too long on this text", "Use a shorter pattern with smaller repeats.")


def _compile(source: str, never_nl: bool) -> Any:
    options = re2.Options()
    options.log_errors = False
    options.never_capture = True
    options.never_nl = never_nl
    options.max_mem = _MEMORY
    try:
        return re2.compile(f"(?m){source}".encode(), options)
    except re2.error as error:
        reason = error.args[0]
        reason = reason.decode(errors="replace") if isinstance(reason, bytes) else str(reason)
        if "too large" in reason or "repetition" in reason:
            raise refuse("it is too large", "Use smaller repeat counts, or * or +.") from None
        raise refuse(one_line(reason, 100)) from None
    finally:
        # Or the module would keep 128 patterns alive, each with up to `_MEMORY` bytes.
        re2.purge()


def _trimmed(branch: list[Node]) -> list[Node]:
    """Drop optional repeats at the ends: `.{0,80}x.*` selects the same lines as `x`."""
    nodes = list(branch)
    for end in (0, -1):
        while nodes and isinstance(node := nodes[end], Repeat):
            if node.least:
                nodes[end] = Repeat(node.item, node.least, node.least)
                break
            del nodes[end]
    return nodes


def _size(node: Node) -> int:
    if isinstance(node, Choice):
        return sum(_size(item) for branch in node.branches for item in branch)
    if isinstance(node, Repeat):
        return _size(node.item) * max(1, node.most or node.least)
    return 1


def _counted(source: str, node: Repeat) -> str:
    return f"(?:{source}){{{node.least},{'' if node.most is None else node.most}}}"


def _tagged(node: Node) -> str:
    if isinstance(node, Choice):
        return "(?:" + "|".join("".join(map(_tagged, branch)) for branch in node.branches) + ")"
    if isinstance(node, Repeat):
        return _counted(_tagged(node.item), node)
    if isinstance(node, Anchor):
        return _TAGGED_PLACES[node.place]
    return _TAG + node.source + _TAG


def _wordy(nodes: list[Node], end: int) -> bool:
    """Whether every match has a word character at this end (0 or -1)."""
    if not nodes:
        return False
    node = nodes[end]
    if isinstance(node, Choice):
        return all(_wordy(branch, end) for branch in node.branches)
    if isinstance(node, Repeat):
        rest = nodes[:-1] if end else nodes[1:]
        return _wordy([node.item], end) and (
            node.least > 0 or _wordy(rest[:8] if end == 0 else rest[-8:], end)
        )
    return isinstance(node, Char) and node.wordy


class _Plain:
    """Writes the expression for untagged text. `exact` turns false if it may match too much."""

    exact = True

    def source(self, node: Node, first: bool, last: bool) -> str:
        if isinstance(node, Choice):
            return "(?:" + "|".join(self._branch(b, first, last) for b in node.branches) + ")"
        if isinstance(node, Repeat):
            return _counted(self.source(node.item, False, False), node)
        if isinstance(node, Char):
            return node.source
        if node.place in "^$":
            return node.place
        self.exact = False
        return ""

    def _branch(self, nodes: list[Node], first: bool, last: bool) -> str:
        parts = []
        for index, node in enumerate(nodes):
            opens, closes = first and index == 0, last and index == len(nodes) - 1
            place = node.place if isinstance(node, Anchor) else None
            if opens and (place == "after gap" or (place in ("b", "<") and _wordy(nodes[1:], 0))):
                parts.append(f"(?:^|[^{WORD}])")
            elif closes and (
                place == "before gap" or (place in ("b", ">") and _wordy(nodes[:-1], -1))
            ):
                parts.append(f"(?:$|[^{WORD}])")
            else:
                parts.append(self.source(node, opens, closes))
        return "".join(parts)
