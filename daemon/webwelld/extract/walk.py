"""One pass over the tree that cuts the visible page into blocks. It never recurses."""

import re
from collections.abc import Collection

from lxml import etree

from webwelld.extract import blocks as b
from webwelld.extract.blocks import Block, Element, Frame, Layout, Run, Target
from webwelld.extract.code import code_language, code_text, is_listing
from webwelld.extract.formulas import WRAPPER, formula
from webwelld.extract.markup import (
    BLOCK_TAGS,
    CONTROLS,
    HEADINGS,
    MARKS,
    UNSEEN,
    image_run,
    is_permalink,
    note_kind,
    style_marks,
)
from webwelld.extract.tables import Cell, OpenTable, grid_of
from webwelld.extract.visibility import Visibility

# Lists and quotes deeper than this are written at this depth, which keeps the output linear.
MAX_FRAMES = 10
_KEEPS_LINES = re.compile(r"white-space:\s*(?:pre|break-spaces)")
_NUMBER = re.compile(r"\d{1,9}", re.ASCII)

# What an element passes down: its node, marks, link, frames, heading level, and whether
# newlines in its text are line breaks.
_Context = tuple[int, int, Target | None, tuple[Frame, ...], int, bool]


def walk(root: Element, revealed: Collection[Element] = ()) -> Layout:
    """Cut a page into blocks. Elements in `revealed` are read even though they are hidden."""
    return _Walker(root, revealed).run()


class _Walker:
    def __init__(self, root: Element, revealed: Collection[Element]) -> None:
        self.root = root
        self.revealed = revealed
        self.visibility = Visibility(root)
        self.layout = Layout()
        self.context: _Context = (0, 0, None, (), 0, False)
        self.runs: list[Run] = []
        # The context of the first text of the open block, and the node of its last.
        self.first: _Context = self.context
        self.last = 0
        self.anchors: list[str] = []
        # An inline element has just closed, and no text has followed.
        self.seam = False
        self.tables: list[OpenTable] = []
        self.counters: dict[int, tuple[int, int]] = {}

    def run(self) -> Layout:
        outer: list[_Context | None] = []
        events = etree.iterwalk(self.root, events=("start", "end"))
        for event, element in events:
            if event == "start":
                context = self.context
                if self.enter(element):
                    outer.append(context)
                    if text := element.text:
                        self.add_text(text)
                else:
                    outer.append(None)
                    self.context = context
                    events.skip_subtree()
            else:
                if (restored := outer.pop()) is not None:
                    self.leave(element)
                    self.context = restored
                if text := element.tail:
                    self.add_text(text)
        self.flush()
        return self.layout

    def enter(self, element: Element) -> bool:
        """Open an element. False when there is nothing more to read inside it."""
        tag = element.tag
        if tag in UNSEEN and not self.is_special(element, tag):
            return False
        layout = self.layout
        parent, marks, link, frames, level, lines = self.context
        attributes: dict[str, str] = dict(element.items())  # type: ignore[arg-type]
        classes = name = ""
        if attributes:
            classes = attributes.get("class", "")[:300]
            if self.visibility.hides(element, attributes) and element not in self.revealed:
                layout.hidden.append(element)
                return False
            if "role" in attributes or "itemprop" in attributes:
                classes += (
                    f" {attributes.get('role', '')[:30]} {attributes.get('itemprop', '')[:30]}"
                )
            if style := attributes.get("style"):
                marks |= style_marks(style)
                lines = lines or _KEEPS_LINES.search(style) is not None
            name = attributes.get("id", "")
        node = len(layout.tags)
        layout.tags.append(tag)
        layout.parents.append(parent)
        layout.classes.append(classes)
        layout.ids.append(name[:100])
        if tag in BLOCK_TAGS and not level and self.runs:
            self.flush()
        if name:
            self.anchors.append(name)
        self.context = (node, marks, link, frames, level, lines)
        maybe_formula = tag in ("math", "script", "mjx-container") or (
            classes and WRAPPER.search(classes)
        )
        if maybe_formula and self.add_formula(element):
            return False
        if tag in ("pre", "xmp", "listing", "plaintext") or (
            tag in ("table", "code", "div") and is_listing(element, tag, classes)
        ):
            self.add_code(element)
            return False
        if tag in CONTROLS:
            layout.controls.append((node, element))
            if tag in ("input", "select", "textarea"):
                self.add_checkbox(attributes)
                return False
            self.add_text(" ")
        if tag in MARKS:
            marks |= MARKS[tag]
        elif tag == "a":
            if "name" in attributes:
                self.anchors.append(attributes["name"])
            if "href" in attributes:
                if is_permalink(element, attributes["href"]):
                    return False
                link = Target(
                    attributes["href"], attributes.get("aria-label") or attributes.get("title", "")
                )
                layout.links.append(link)
        elif tag == "br":
            self.add_break()
        elif tag == "img":
            if image := image_run(attributes, link):
                self.add_run(image)
        elif tag == "q":
            self.add_text("“")
        if tag in BLOCK_TAGS:
            if level:
                self.add_text(" ")
            elif tag in HEADINGS or attributes.get("role") == "heading":
                level = HEADINGS.get(tag) or HEADINGS.get(f"h{attributes.get('aria-level')}", 2)
            else:
                frames = self.enter_block(element, tag, classes, frames)
                marks |= b.STRONG if tag == "dt" else 0
        # A heading that was never closed must not swallow the page.
        if level and tag in ("p", "ul", "ol", "table", *HEADINGS) and self.context[4]:
            if b.plain_text(self.runs):
                self.flush()
            if not self.runs and self.layout.blocks and self.layout.blocks[-1].node >= parent:
                level = HEADINGS.get(tag, 0)
        self.context = (node, marks, link, frames, level, lines)
        return True

    def is_special(self, element: Element, tag: str) -> bool:
        if tag == "script":
            return element.get("type", "").startswith("math/tex")
        if tag == "template":
            return element.get("shadowrootmode") is not None
        if tag in ("svg", "iframe") and self.runs:
            self.seam = True
        return tag == "dialog" and element.get("open") is not None

    def enter_block(
        self, element: Element, tag: str, classes: str, frames: tuple[Frame, ...]
    ) -> tuple[Frame, ...]:
        node = self.context[0]
        found = self.layout.blocks
        frame = None
        if tag == "li":
            frame = self.item_frame(element, node)
        elif tag == "blockquote":
            frame = Frame("quote", node)
        elif tag in ("td", "th"):
            if self.tables:
                rows = self.tables[-1].rows
                if not rows:
                    rows.append([])
                if rows[-1] and rows[-1][-1].end < 0:
                    self.tables[-1].nested = True
                rows[-1].append(Cell(element, len(found), -1))
        elif tag == "tr":
            if self.tables:
                self.tables[-1].rows.append([])
        elif tag == "table":
            self.tables.append(
                OpenTable(len(found), element.get("role") in ("presentation", "none"))
            )
        elif tag == "ol":
            step = 1 if element.get("reversed") is None else -1
            start = _NUMBER.fullmatch(element.get("start", "").strip())
            first = int(start[0]) if start else 1 if step > 0 else len(element.findall("li"))
            self.counters[node] = (first, step)
        elif tag == "hr":
            self.add_block(Block("rule", "", node))
        elif classes and tag in ("div", "aside", "section", "p"):
            kind = "" if frames and frames[-1].kind == "quote" else note_kind(classes)
            frame = Frame("quote", node, kind) if kind else None
        if tag in ("ul", "ol"):
            # A list straight inside a list belongs to the item before it.
            stray = self.layout.tags[self.layout.parents[node]] in ("ul", "ol")
            if stray and found and len(found[-1].frames) > len(frames):
                frame = found[-1].frames[len(frames)]
        return (*frames[: MAX_FRAMES - 1], frame) if frame else frames

    def item_frame(self, element: Element, node: int) -> Frame:
        layout = self.layout
        group = layout.parents[node]
        for _ in range(4):
            if layout.tags[group] in ("ul", "ol", "menu"):
                break
            group = layout.parents[group]
        if group not in self.counters:
            return Frame("item", group, "- ")
        number, step = self.counters[group]
        if value := _NUMBER.fullmatch(element.get("value", "")):
            number = int(value[0])
        self.counters[group] = (max(0, number + step), step)
        return Frame("item", group, f"{number}. ")

    def leave(self, element: Element) -> None:
        tag = element.tag
        if tag not in BLOCK_TAGS:
            if tag == "q":
                self.add_text("”")
            elif tag in ("button", "label"):
                self.add_text(" ")
            self.seam = tag not in MARKS
            return
        if self.context[4] and tag not in HEADINGS and element.get("role") != "heading":
            self.add_text(" ")
            return
        if self.runs:
            self.flush()
        if not self.tables:
            return
        if tag in ("td", "th"):
            rows = self.tables[-1].rows
            if rows and rows[-1] and rows[-1][-1].element is element:
                rows[-1][-1].end = len(self.layout.blocks)
        elif tag == "table":
            self.close_table(self.tables.pop())

    def close_table(self, table: OpenTable) -> None:
        found = self.layout.blocks
        cells = [cell for row in table.rows for cell in row]
        grid = None if any(cell.end < 0 for cell in cells) else grid_of(table, found)
        if self.tables and (grid or table.nested or len(found) - table.start > 3):
            self.tables[-1].nested = True
        if grid is None:
            return
        inside = [block for cell in cells for block in found[cell.start : cell.end]]
        taken = set(inside)
        # A caption, or text astray between the rows, goes before the table as in a browser.
        found[table.start :] = [block for block in found[table.start :] if block not in taken]
        runs = [run for block in inside for run in (*block.runs, Run(" "))]
        text = " ".join([block.text for block in inside if block.text])
        layout_node, frames = self.context[0], self.context[3]
        anchors = tuple(anchor for block in inside for anchor in block.anchors)
        found.append(Block("table", text, layout_node, runs, frames, anchors, grid=grid))

    def add_text(self, text: str) -> None:
        _, marks, link, _, _, lines = self.context
        if lines and "\n" in text:
            for index, line in enumerate(text.split("\n")):
                if index:
                    self.add_break()
                if line:
                    self.add_text(line)
        elif not text.isspace():
            if self.seam and self.runs and not marks & b.CODE and _apart(self.runs[-1], text, link):
                self.runs.append(Run(" "))
            self.add_run(Run(text, marks, link))
        elif self.runs and self.runs[-1].marks != b.BREAK:
            self.runs.append(Run(" ", marks, link))
        self.seam = False

    def add_run(self, run: Run) -> None:
        if not self.runs:
            self.first = self.context
        self.last = self.context[0]
        self.runs.append(run)

    def add_break(self) -> None:
        if self.runs and self.runs[-1].marks == b.BREAK and not self.context[4]:
            self.flush()
        elif self.runs:
            self.runs.append(Run("\n", b.BREAK))

    def add_checkbox(self, attributes: dict[str, str]) -> None:
        """A task list's box is disabled; a live one belongs to a form."""
        if attributes.get("type") == "checkbox" and "disabled" in attributes:
            self.add_text("[x] " if "checked" in attributes else "[ ] ")

    def add_formula(self, element: Element) -> bool:
        found = formula(element)
        if found is None:
            return False
        tex, display = found
        if tex and display:
            self.flush()
            self.add_block(Block("formula", tex, self.context[0]))
        elif tex:
            self.add_run(Run(tex, b.MATH))
        return True

    def add_code(self, element: Element) -> None:
        self.flush()
        if text := code_text(element, self.visibility):
            self.add_block(Block("code", text, self.context[0], language=code_language(element)))
        for link in element.iter("a"):
            if link.get("href") and not len(link) and link.text:
                self.layout.links.append(Target(link.get("href", ""), link.text))

    def add_block(self, block: Block, context: _Context | None = None) -> None:
        block.frames = (context or self.context)[3]
        if self.anchors:
            block.anchors = tuple(self.anchors)
            self.anchors.clear()
        self.layout.blocks.append(block)

    def flush(self) -> None:
        runs, self.runs = self.runs, []
        if not runs:
            return
        first, _, _, frames, level, _ = self.first
        node, parents = self.last, self.layout.parents
        while node > first:
            node = parents[node]
        text = b.plain_text(runs)
        if not text.strip("\u200b\u200c\u200d\ufeff "):
            if any(run.marks & b.IMAGE for run in runs):
                self.add_block(Block("image", "", node, runs), self.first)
            return
        if level:
            for frame in frames:
                if frame.kind == "item":
                    frame.kind = "plain"
        kind = "heading" if level else "paragraph"
        self.add_block(Block(kind, text, node, runs, level=level), self.first)  # type: ignore[arg-type]


def _apart(before: Run, text: str, link: Target | None) -> bool:
    """Guess that CSS sets two touching elements apart, as in `<a>Home</a><a>About</a>`."""
    end, start = before.text[-1:], text[0]
    if before.link and link and before.link.href != link.href:
        return end.isalnum() and start.isalnum()
    if start.isupper():
        return end.islower() or end.isdigit() or end in ".:!?)%"
    if start.isdigit() or start in "$€£":
        return (end.islower() and len(before.text) > 2) or (end.isdigit() and start in "$€£")
    return False
