"""Line search that prints what GNU grep prints."""

from collections.abc import Iterator

from webwelld.shape.literals import required_literals
from webwelld.shape.matcher import Matcher
from webwelld.shape.pattern import parse


class Grep:
    """A compiled pattern with its options. A pattern that cannot be run raises `bad_request`.

    `literals` lists alternatives, each a list of strings that all occur, case aside, in any text
    with a selected line. It is empty when nothing is certain.
    """

    def __init__(
        self,
        pattern: str,
        *,
        ignore_case: bool = False,
        whole_words: bool = False,
        invert_match: bool = False,
        context_lines: int = 0,
        show_line_numbers: bool = False,
    ) -> None:
        parsed = parse(pattern, ignore_case)
        self._matcher = Matcher(parsed, whole_words)
        self._invert = invert_match
        self._context = context_lines
        self._numbers = show_line_numbers
        self.literals: list[list[str]] = [] if invert_match else required_literals(parsed)

    def matches(self, text: str) -> bool:
        """Whether any line is selected."""
        data = text.encode(errors="replace")
        return next(self._selected(data), None) is not None

    def run(self, text: str | bytes, *, first_line: int = 1) -> str | None:
        """The selected lines and their context, or None if there are none."""
        data = text.encode(errors="replace") if isinstance(text, str) else text
        printer = _Printer(data, self._context, first_line if self._numbers else None)
        for start, end in self._selected(data):
            printer.select(start, end)
        return printer.finish()

    def _selected(self, data: bytes) -> Iterator[tuple[int, int]]:
        """Spans of one or more whole lines, without the last newline."""
        if not data:
            return
        size = len(data) - data.endswith(b"\n")
        if not self._invert:
            yield from self._matcher.lines(data, size)
            return
        done = 0
        for start, end in self._matcher.lines(data, size):
            if start > done:
                yield done, start - 1
            done = end + 1
        if done <= size:
            yield done, size


class _Printer:
    def __init__(self, data: bytes, context: int, number: int | None) -> None:
        self._data = data
        self._size = len(data) - data.endswith(b"\n")
        self._context = context
        self._parts: list[bytes] = []
        # The start of the first line that is neither printed nor passed, and its number.
        self._done = 0
        self._number = number

    def select(self, start: int, end: int) -> None:
        if self._context:
            self._print_after(start)
            lead = start
            for _ in range(self._context):
                if lead == self._done:
                    break
                lead = self._data.rfind(b"\n", 0, lead - 1) + 1
            if self._parts and lead > self._done:
                self._parts.append(b"--")
            if lead < start:
                self._print(lead, start - 1, b"-")
        self._print(start, end, b":")

    def finish(self) -> str | None:
        if not self._parts:
            return None
        self._print_after(self._size + 1)
        return b"\n".join(self._parts).decode(errors="replace")

    def _print_after(self, stop: int) -> None:
        """The context that follows the last selected line, up to the line that starts at `stop`."""
        end = self._done - 1
        for _ in range(self._context if self._parts else 0):
            if end + 1 >= stop:
                break
            end = self._data.find(b"\n", end + 1)
            end = self._size if end < 0 else end
        if end >= self._done:
            self._print(self._done, end, b"-")

    def _print(self, start: int, end: int, sign: bytes) -> None:
        lines = self._data[start:end]
        if self._number is None:
            self._parts.append(lines)
        else:
            self._number += self._data.count(b"\n", self._done, start)
            for line in lines.split(b"\n"):
                self._parts.append(b"%d%b%b" % (self._number, sign, line))
                self._number += 1
        self._done = end + 1
