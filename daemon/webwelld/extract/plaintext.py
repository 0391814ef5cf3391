"""Cuts plain text into paragraphs, and into headings and code where it is Markdown."""

import re
from collections.abc import Iterator

from webwelld.extract.blocks import Block

_FENCE = re.compile(r"(`{3,}+|~{3,}+)\s*([\w+#.-]{0,24})[^`]*")
_HEADING = re.compile(r"(#{1,6}) +(\S.*)")


def markdown_parts(text: str) -> Iterator[Block]:
    """Blocks without runs, whose text keeps its lines."""
    pending: list[str] = []
    lines = iter([*text.split("\n"), ""])
    for line in lines:
        fence, heading = _FENCE.fullmatch(line[:200]), _HEADING.fullmatch(line)
        if line.strip() and not fence and not heading:
            pending.append(line)
            continue
        if pending:
            yield Block("paragraph", "\n".join(pending), 0)
            pending = []
        if fence:
            yield Block("code", "\n".join(_until(fence[1], lines)), 0, language=fence[2])
        elif heading:
            yield Block("heading", heading[2].strip(), 0, level=len(heading[1]))


def _until(fence: str, lines: Iterator[str]) -> Iterator[str]:
    for line in lines:
        if line.startswith(fence) and not line.strip().strip(fence[0]):
            return
        yield line
