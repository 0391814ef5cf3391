"""Tells data tables from layout tables, and spreads merged cells over a grid."""

from msgspec import Struct, field

from webwelld.extract.blocks import CODE, MATH, STRONG, Block, Element, Grid, Run, plain_text

# A merged cell is repeated in each row it spans only while that stays cheap.
_REPEATED_CHARS = 120
# Spans and padding may make a grid this many times larger than the cells in the source.
_GROWTH = 8


class Cell(Struct):
    """A cell, and the slice of the page's blocks that came out of it."""

    element: Element
    start: int
    # Stays -1 for a cell that another one opened inside.
    end: int = -1


class OpenTable(Struct):
    """A table that the walker is inside."""

    start: int
    presentation: bool
    rows: list[list[Cell]] = field(default_factory=list)
    nested: bool = False


def grid_of(table: OpenTable, blocks: list[Block]) -> Grid | None:
    """The table's grid, or None when it lays out the page and its blocks should stay apart."""
    if table.presentation or table.nested:
        return None
    rows = [row for row in table.rows if row]
    if any(cell.end < 0 for row in rows for cell in row) or not _holds_data(rows, blocks):
        return None
    spread = _spread(rows, blocks)
    filled = {column for line in spread for column, runs in enumerate(line) if runs}
    if len(filled) < 2 and not (filled and _is_header(rows[0], blocks)):
        return None
    columns = sorted(filled)
    padded = len(columns) * len(spread) <= _GROWTH * sum(map(len, rows)) + 1000
    lines = [
        [line[column] if column < len(line) else [] for column in columns] if padded else line
        for line in spread
    ]
    count = 0
    while count < min(3, len(rows) - 1) and _is_header(rows[count], blocks):
        count += 1
        # Only a header with merged cells goes on in the next row.
        if all(_span(cell, "colspan") == _span(cell, "rowspan") == 1 for cell in rows[count - 1]):
            break
    header = _merge_header(lines[:count]) if count else None
    return Grid(header, [line for line in lines[count:] if any(line)])


def _holds_data(rows: list[list[Cell]], blocks: list[Block]) -> bool:
    if not rows:
        return False
    headed = any(cell.element.tag == "th" for row in rows[:3] for cell in row)
    cells = heavy = total = in_heavy = 0
    for row in rows:
        for cell in row:
            inside = blocks[cell.start : cell.end]
            size = sum(len(block.text) for block in inside)
            cells += size > 0
            total += size
            if any(block.kind == "code" and "\n" in block.text for block in inside):
                return False
            if _is_heavy(inside, size, headed, len(rows)):
                heavy += 1
                in_heavy += size
    if len(rows) == 1:
        return headed and not heavy and cells > 1
    return cells > 0 and not (in_heavy * 2 > total or heavy * 4 > cells)


def _is_heavy(inside: list[Block], size: int, headed: bool, rows: int) -> bool:
    """True for a cell that holds a part of a page rather than a value."""
    titled = any(block.kind == "heading" for block in inside)
    if headed:
        return size > 2500 or len(inside) > (2 if titled else 30)
    if rows <= 3 and len(inside) > 1 and size > 300:
        return True
    return size > 900 or len(inside) > (1 if titled else 8)


def _span(cell: Cell, name: str) -> int:
    value = cell.element.get(name, "").strip()[:6]
    if not (value.isascii() and value.isdigit()):
        return 1
    return int(value) or (65534 if name == "rowspan" else 1)


def _spread(rows: list[list[Cell]], blocks: list[Block]) -> list[list[list[Run]]]:
    budget = _GROWTH * sum(map(len, rows)) + 1000
    echoes = _GROWTH * sum(len(block.text) for block in blocks[rows[0][0].start :]) + 20_000
    widest = max(map(len, rows))
    # For each column, how many more rows a cell from above covers, and what it says.
    above: dict[int, tuple[int, list[Run]]] = {}
    lines = []
    section = None
    for row in rows:
        holder = row[0].element.getparent()
        if holder is not None and holder.getparent() is not section:
            section, above = holder.getparent(), {}
        line: list[list[Run]] = []
        below: dict[int, tuple[int, list[Run]]] = {}
        heading = len(row) > 1 and all(cell.element.tag == "th" for cell in row)
        for cell in (*row, None):
            last = max(above, default=-1) if cell is None else -1
            while budget > 0 and (len(line) in above or len(line) <= last):
                left, runs = above.get(len(line), (1, []))
                if left > 1:
                    below[len(line)] = (left - 1, runs)
                echoes -= _size(runs)
                line.append(runs if echoes > 0 else [])
                budget -= 1
            if cell is None:
                break
            runs = _cell_runs(blocks[cell.start : cell.end])
            echo = runs if _size(runs) <= _REPEATED_CHARS else []
            extra = max(0, min(_span(cell, "colspan") - 1, max(widest, 50), budget))
            budget -= extra
            height = _span(cell, "rowspan")
            for offset in range(extra + 1):
                if height > 1:
                    below[len(line)] = (height - 1, echo if offset == 0 else [])
                line.append(runs if offset == 0 else echo if heading and len(row) < widest else [])
        above = below
        lines.append(line)
    return lines


def _size(runs: list[Run]) -> int:
    return sum(
        len(run.text) + len(run.src + (run.link.href if run.link else "")) // 4 for run in runs
    )


def _cell_runs(blocks: list[Block]) -> list[Run]:
    runs: list[Run] = []
    previous = None
    for block in blocks:
        if block.kind == "rule":
            continue
        if previous is not None:
            items = block.frames != previous.frames and block.frames and previous.frames
            runs.append(Run("; " if items and previous.text[-1:].isalnum() else " "))
        if block.kind in ("code", "formula"):
            runs.append(Run(block.text, CODE if block.kind == "code" else MATH))
        else:
            runs += block.runs
        previous = block
    return runs


def _is_header(row: list[Cell], blocks: list[Block]) -> bool:
    holder = row[0].element.getparent()
    section = None if holder is None else holder.getparent()
    if section is not None and section.tag == "thead":
        return True
    filled = [cell for cell in row if cell.end > cell.start]
    return bool(filled) and all(
        cell.element.tag == "th"
        or all(
            run.marks & STRONG or not run.text.strip()
            for block in blocks[cell.start : cell.end]
            for run in block.runs
        )
        for cell in filled
    )


def _merge_header(lines: list[list[list[Run]]]) -> list[list[Run]]:
    """Markdown has one header row, so each column's headings are joined top to bottom."""
    header = []
    for column in range(max(map(len, lines))):
        merged: list[Run] = []
        seen = None
        for line in lines:
            runs = line[column] if column < len(line) else []
            if runs and plain_text(runs) != seen:
                merged += [Run(" "), *runs] if merged else runs
                seen = plain_text(runs)
        header.append(merged)
    return header
