"""Blocks as Markdown. The main content and the whole page both go through here."""

import re

from webwell.printable import printable
from webwelld.extract import blocks as b
from webwelld.extract.blocks import Block, Frame, Grid, Run
from webwelld.extract.inline import guard_lines, inline

# These start at the margin even inside a list, so that code keeps its exact indentation.
_AT_MARGIN = ("code", "table", "rule")
_CLOSING_HASHES = re.compile(r"(?<!\S)#++$")


def render(blocks: list[Block], base: str | None = None) -> tuple[str, dict[str, int]]:
    """The Markdown, and the offset of each anchor's block. Without `base`, no link targets."""
    parts: list[str] = []
    anchors: dict[str, int] = {}
    size = 0
    # The indentation that each frame gives to its further lines, once its marker is written.
    opened: dict[Frame, str] = {}
    previous: tuple[Frame, ...] = ()
    for block in blocks:
        body = _body(block, base)
        idle = block.kind == "rule" and (block.frames or not parts or parts[-1] == "---")
        if idle or not body:
            continue
        frames = block.frames and tuple(frame for frame in block.frames if frame.kind != "plain")
        if block.kind == "heading":
            body = "#" * block.level + " " + heading_number(block, opened) + body
        if block.kind in _AT_MARGIN:
            step = block.frames[-1] if block.frames else None
            if step and step not in opened and step.label[:1].isdigit():
                body = f"{step.label.strip()}\n\n{body}"
                opened[step] = ""
            opened.update(
                (frame, "") for frame in frames if frame.kind == "item" and frame in opened
            )
            frames = ()
        if parts:
            parts.append(_gap(previous, frames, opened) if frames else "\n\n")
            size += len(parts[-1])
        for anchor in block.anchors:
            anchors.setdefault(printable(anchor), size)
        parts.append(_framed(body, block, frames, opened) if frames else body)
        size += len(parts[-1])
        previous = frames
    if parts and parts[-1] == "---":
        size -= len("".join(parts[-2:]))
        anchors = {name: offset for name, offset in anchors.items() if offset < size}
        del parts[-2:]
    return "".join(parts), anchors


def _body(block: Block, base: str | None) -> str:
    if block.kind == "code":
        code = printable(block.text)
        fence = "`" * max(3, max(map(len, re.findall("`+", code)), default=0) + 1)
        return f"{fence}{block.language}\n{code}\n{fence}"
    if block.kind == "formula":
        return f"$${printable(block.text)}$$"
    if block.kind == "rule":
        return "---"
    if block.grid:
        return _table(block.grid, base)
    if block.kind == "heading":
        # A heading's link to itself says nothing.
        own = all(run.link is None or run.link.href[:1] == "#" for run in block.runs)
        text = inline(block.runs, None if own else base, without=b.STRONG | b.EMPHASIS)
        # Markdown would take these for the end of the heading.
        return _CLOSING_HASHES.sub(r"\\\g<0>", text) if text[-1:] == "#" else text
    return guard_lines(inline(block.runs, base, lines=True, plain=block.text))


def heading_number(block: Block, opened: dict[Frame, str]) -> str:
    """The number of the list item that a heading starts. The item is entered in `opened`."""
    if not block.frames or block.frames[-1] in opened or not block.frames[-1].label[:1].isdigit():
        return ""
    opened[block.frames[-1]] = ""
    return "" if block.text[0].isdigit() else block.frames[-1].label


def _gap(previous: tuple[Frame, ...], frames: tuple[Frame, ...], opened: dict[Frame, str]) -> str:
    """Items of one list follow each other closely; all else is a blank line apart."""
    shared = 0
    while shared < min(len(previous), len(frames)) and previous[shared] is frames[shared]:
        shared += 1
    if shared < len(frames) and frames[shared].kind == "item" and frames[shared] not in opened:
        sibling = shared < len(previous) and previous[shared].group == frames[shared].group
        nested = shared > 0 and frames[shared - 1].kind == "item"
        # Markdown lets only a list that starts at 1 interrupt a paragraph, and what follows
        # an item's code is one at the margin.
        sibling = sibling and bool(opened[previous[shared]])
        if sibling or (nested and frames[shared].label in ("- ", "1. ")):
            return "\n"
    return "\n" + "".join(opened[frame] for frame in frames[:shared]).rstrip() + "\n"


def _framed(body: str, block: Block, frames: tuple[Frame, ...], opened: dict[Frame, str]) -> str:
    first = rest = ""
    for frame in frames:
        if frame in opened:
            first += opened[frame]
        elif frame.kind == "item":
            first += frame.label
            opened[frame] = " " * len(frame.label)
        else:
            opened[frame] = "> "
            first += "> "
            titled = block.text.upper().startswith(frame.label)
            if not titled:
                first += f"[!{frame.label}]\n{rest}> "
        rest += opened[frame]
    return first + body.replace("\n", "\n" + rest)


def _table(grid: Grid, base: str | None) -> str:
    def line(cells: list[list[Run]], without: int = 0) -> str:
        texts = [inline(runs, base, without=without).replace("|", "\\|") for runs in cells]
        return "| " + " | ".join(texts) + " |"

    header = grid.header or []
    width = max([len(header), *map(len, grid.rows)])
    lines = [line(header + [[]] * (width - len(header)), b.STRONG), "|" + " --- |" * width]
    return "\n".join(lines + [line(row) for row in grid.rows])
