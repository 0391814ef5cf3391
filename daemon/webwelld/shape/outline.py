"""The headings and code fences of a Markdown text."""

import re
from itertools import islice
from typing import NamedTuple

# A leading newline, unlike `^`, lets the engine skip from line to line.
_MARKED_LINE = re.compile(
    r"\n(?:(#{1,6})[ \t]+(\S.*)|((?:[ \t>]|[-*+] |\d{1,9}[.)] ){0,40}+)(`{3,}+|~{3,}+)(.*))"
)
_LINK = re.compile(r"!?\[((?:[^\[\]\\]|\\.)*+)\]\((?:[^()]|\([^()]*+\))*+\)")
_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])")
_LONGEST_TITLE = 1000
# No real page has more, and each one costs time and memory later.
MOST_PARTS = 50_000


class Heading(NamedTuple):
    """An ATX heading. `start` and `end` bound its line, without the newline."""

    start: int
    end: int
    level: int
    source: str

    @property
    def title(self) -> str:
        """The words of the heading, without link targets, escapes and closing marks."""
        words = self.source[:_LONGEST_TITLE].split()
        if len(words) > 1 and not words[-1].strip("#"):
            words.pop()
        return _ESCAPE.sub(r"\1", without_targets(" ".join(words))).strip("¶§ ")


class Fence(NamedTuple):
    """A code block: its opening line ends at `body`, and its closing line starts at `tail`."""

    start: int
    body: int
    tail: int
    end: int
    # A line that closes this block, even if the text has none.
    closer: str


class Outline(NamedTuple):
    """The lists are in page order. A `#` line inside a fence is no heading."""

    headings: list[Heading]
    fences: list[Fence]
    # The starts of lines such as "```a``` b", which a cut within them would turn into fences.
    lookalikes: list[tuple[int, int]]


def without_targets(markdown: str) -> str:
    """Reduce each link to its text."""
    return _LINK.sub(r"\1", markdown)


def has_too_many_fences(text: str) -> bool:
    """Surplus headings can pass for prose, but a fence that is passed over would be left open."""
    most = 2 * MOST_PARTS
    if len(text) < most * len("```\n"):
        return False
    fence_lines = (line for line in _MARKED_LINE.finditer(text) if line[4])
    return any(islice(fence_lines, most, None))


def outline(text: str) -> Outline:
    """Find the headings and fences in one pass."""
    headings: list[Heading] = []
    fences: list[Fence] = []
    lookalikes: list[tuple[int, int]] = []
    opened: re.Match[str] | None = None
    for line in _MARKED_LINE.finditer("\n" + text):
        hashes, title, lead, ticks, info = line.groups()
        start, end = line.start(), line.end() - 1
        if opened is not None:
            if ticks and ticks.startswith(opened[4]) and not info.strip() and _closes(lead, opened):
                fences.append(Fence(opened.start(), opened.end() - 1, start, end, _closer(opened)))
                opened = None
            elif ticks:
                lookalikes.append((start + 1, min(end, end - len(info.lstrip()) + 1)))
        elif hashes:
            if len(headings) < MOST_PARTS:
                headings.append(Heading(start, end, len(hashes), title))
        elif ticks[0] == "~" or "`" not in info:
            opened = line
        else:
            lookalikes.append((start + 1, line.start(5) + info.index("`")))
    if opened is not None:
        size = len(text)
        fences.append(Fence(opened.start(), opened.end() - 1, size, size, _closer(opened)))
    return Outline(headings, fences, lookalikes)


def _closes(lead: str, opened: re.Match[str]) -> bool:
    """A fence that is quoted, listed or indented further is part of the code."""
    return (
        not lead.strip(" \t>")
        and lead.count(">") == opened[3].count(">")
        and len(lead) < len(opened[3]) + 4
    )


def _closer(opened: re.Match[str]) -> str:
    return re.sub(r"[^>\t]", " ", opened[3]) + opened[4]
