"""One pass over the tree that cuts the visible page into blocks. It never recurses."""

import re
from collections.abc import Callable, Collection, Iterator

from webwelld.extract import blocks as b
from webwelld.extract import markup
from webwelld.extract.blocks import Block, Element, Frame, Layout, Run, Target
from webwelld.extract.builder import Builder, Style
from webwelld.extract.code import code_language, code_text, is_listing, is_preformatted
from webwelld.extract.formulas import formula
from webwelld.extract.markup import BLOCK_TAGS, HEADINGS, MARKS, UNSEEN
from webwelld.extract.menus import MENU_TAGS, Menus
from webwelld.extract.tables import Cell, OpenTable, grid_of
from webwelld.extract.visibility import TELLING_ATTRIBUTES, Visibility, icon_label

# Lists and quotes deeper than this are written at this depth, which keeps the output linear.
MAX_FRAMES = 10
_KEEPS_LINES = re.compile(r"white-space:\s*(?:pre|break-spaces)")
_ICON_TAGS = ("span", "i")
_WITHIN_WORDS = frozenset({*MARKS, "wbr", "mark", "u", "ins", "abbr", "var"})
_NUMBER = re.compile(r"\d{1,9}", re.ASCII)


def walk(root: Element, revealed: Collection[Element] = (), menus: bool = True) -> Layout:
    """Cut a page into blocks. Elements in `revealed` are read even though they are hidden.

    Without `menus`, the site's menus are passed over, which is much faster.
    """
    return _Walker(root, revealed, menus).run(root)


class _Walker(Builder):
    """Each `open_*` method handles one kind of element, and says whether to read on inside it."""

    def __init__(self, root: Element, revealed: Collection[Element], menus: bool) -> None:
        super().__init__()
        self.revealed = revealed
        self.menus = None if menus else Menus()
        self.visibility = Visibility(root)
        self.tables: list[OpenTable] = []
        # For each ordered list, the next number and the step.
        self.counters: dict[int, tuple[int, int]] = {}
        # The node of the heading being read, and how many blocks came before it.
        self.heading = (0, 0)

    def run(self, root: Element) -> Layout:
        stack: list[tuple[Element, str, Iterator[Element], int, Style]] = []
        siblings: Iterator[Element] = iter((root,))
        while True:
            element = next(siblings, None)
            if element is None:
                if not stack:
                    break
                element, tag, siblings, node, style = stack.pop()
                if self.runs or self.tables:
                    self.leave(element, tag)
            else:
                tag, node, style = element.tag, self.node, self.style
                if self.enter(element, tag):
                    if (text := element.text) and (self.runs or not text.isspace()):
                        self.add_text(text)
                    if len(element):
                        stack.append((element, tag, siblings, node, style))
                        siblings = iter(element)
                        continue
                    if self.runs or self.tables:
                        self.leave(element, tag)
            self.node, self.style = node, style
            if (text := element.tail) and (self.runs or not text.isspace()):
                self.add_text(text)
        self.flush()
        return self.layout

    def enter(self, element: Element, tag: str) -> bool:
        if tag in UNSEEN and not markup.is_shown_anyway(element, tag):
            return tag == "svg" and self.open_icon(element)
        if tag in _ICON_TAGS and not element.text and not len(element) and not element.get("id"):
            return self.open_icon(element)
        # Most values are never needed, and each one that is read costs a search and a string.
        present = element.keys()
        classes = element.get("class", "")[:300] if "class" in present else ""
        meaning = markup.class_meaning(classes) if classes else ""
        telling = not TELLING_ATTRIBUTES.isdisjoint(present)
        layout = self.layout
        if telling or meaning == "spoken":
            if self.visibility.hides(element) and element not in self.revealed:
                layout.hidden.append(element)
                return False
            classes += f" {element.get('role', '')[:30]} {element.get('itemprop', '')[:30]}"
        if (
            (meaning == "menu" or tag in MENU_TAGS)
            and self.menus
            and self.menus.is_menu(element, tag)
        ):
            self.flush()
            layout.partial = True
            return False
        name = element.get("id", "") if "id" in present else ""
        layout.parents.append(self.node)
        self.node = len(layout.tags)
        layout.elements.append(element)
        layout.tags.append(tag)
        layout.classes.append(classes)
        layout.ids.append(name[:100])
        if tag in BLOCK_TAGS:
            if self.style.level:
                self.open_in_heading(tag)
            elif self.runs:
                self.flush()
        elif tag in MARKS:
            self.restyle().marks |= MARKS[tag]
        if name:
            self.anchors.append(name)
        if telling:
            if tag == "div" and is_preformatted(element, element.get("style", "")):
                return self.open_code(element)
            self.apply(element, tag, meaning)
        if meaning and not self.open_by_class(element, tag, meaning):
            return False
        opener = _OPENERS.get(tag)
        return opener is None or opener(self, element)

    def leave(self, element: Element, tag: str) -> None:
        """Close an element, which matters only inside an open block or a table."""
        if tag not in BLOCK_TAGS:
            if tag in _CLOSING_TEXT:
                self.add_text(_CLOSING_TEXT[tag])
            self.seam = tag not in _WITHIN_WORDS
            return
        if self.style.level and self.node > self.heading[0]:
            self.add_text(" ")
        elif self.runs:
            self.flush()
        if self.tables:
            rows = self.tables[-1].rows
            if tag == "table":
                self.close_table(self.tables.pop())
            elif rows and rows[-1] and rows[-1][-1].element is element:
                rows[-1][-1].end = len(self.layout.blocks)

    def open_icon(self, element: Element) -> bool:
        """In a table, an icon may be a cell's whole value."""
        if self.tables and not self.runs and (label := icon_label(element, self.visibility)):
            self.add_text(label)
        self.seam = True
        return False

    def apply(self, element: Element, tag: str, meaning: str) -> None:
        """Take up what an inline style or a role says."""
        style = element.get("style", "")
        if "line-through" in style:
            self.restyle().marks |= b.STRIKE
        if "white-space" in style:
            self.restyle().lines = _KEEPS_LINES.search(style) is not None
        if element.get("role") == "note" and tag == "aside" and not meaning.isupper():
            self.push(Frame("quote", self.node, "NOTE"))
        if element.get("role") == "heading" and tag in ("div", "p"):
            self.start_heading(HEADINGS.get(f"h{element.get('aria-level')}", 2))

    def open_by_class(self, element: Element, tag: str, meaning: str) -> bool:
        if meaning == "formula":
            return self.open_formula(element)
        if meaning == "editor" and tag == "div":
            return self.open_code(element)
        frames = self.style.frames
        boxed = meaning.isupper() and tag in ("div", "aside", "section", "p")
        if boxed and not (frames and frames[-1].kind == "quote"):
            self.push(Frame("quote", self.node, meaning))
        return True

    def push(self, frame: Frame) -> None:
        self.restyle().frames = (*self.style.frames[: MAX_FRAMES - 1], frame)

    def open_heading(self, element: Element) -> bool:
        self.start_heading(HEADINGS[element.tag])
        return True

    def start_heading(self, level: int) -> None:
        if not self.style.level:
            self.restyle().level = level
            self.heading = (self.node, len(self.layout.blocks))

    def open_in_heading(self, tag: str) -> None:
        """A heading may wrap its words in boxes, but one never closed must not swallow the page."""
        said = self.runs or len(self.layout.blocks) > self.heading[1]
        if tag in ("ul", "ol", "table") or (said and (tag == "p" or tag in HEADINGS)):
            self.flush()
            self.restyle().level = 0
        else:
            self.add_text(" ")

    def open_link(self, element: Element) -> bool:
        present = element.keys()
        if "name" in present:
            self.anchors.append(element.get("name", ""))
        if "href" in present:
            href = element.get("href", "")
            if "#" in href and markup.is_permalink(element):
                return False
            link = Target(href)
            if "aria-label" in present or "title" in present:
                link.label = element.get("aria-label") or element.get("title", "")
            self.layout.links.append(link)
            style = self.style
            self.style = Style(style.marks, link, style.frames, style.level, style.lines)
        return True

    def open_image(self, element: Element) -> bool:
        if image := markup.image_run(element, self.style.link):
            self.add_run(image)
        return False

    def open_frame(self, element: Element) -> bool:
        """A frameset has no text but the addresses of its frames."""
        if src := element.get("src", "").strip()[:300]:
            self.layout.links.append(link := Target(src))
            self.add_block(Block("paragraph", src, self.node, [Run(src, 0, link)]))
        return False

    def open_break(self, element: Element) -> bool:
        self.add_break()
        return False

    def open_rule(self, element: Element) -> bool:
        self.add_block(Block("rule", "", self.node))
        return False

    def open_quotation(self, element: Element) -> bool:
        self.add_text("“")
        return True

    def open_quote(self, element: Element) -> bool:
        self.push(Frame("quote", self.node))
        return True

    def open_term(self, element: Element) -> bool:
        self.restyle().marks |= b.STRONG
        return True

    def open_list(self, element: Element) -> bool:
        if element.tag == "ol":
            step = -1 if "reversed" in element.attrib else 1
            start = _NUMBER.fullmatch(element.get("start", "").strip())
            first = int(start[0]) if start else 1 if step > 0 else len(element.findall("li"))
            self.counters[self.node] = (first, step)
        # A list straight inside a list belongs to the item before it.
        layout, depth = self.layout, len(self.style.frames)
        outer = layout.parents[self.node]
        before = layout.blocks[-1].frames[depth:] if layout.blocks else ()
        if before and before[0].group == outer and layout.tags[outer] in ("ul", "ol"):
            self.push(before[0])
        return True

    def open_item(self, element: Element) -> bool:
        layout, frames = self.layout, self.style.frames
        group = outer = layout.parents[self.node]
        for _ in range(5):
            if layout.tags[outer] in ("ul", "ol", "menu"):
                group = outer
                break
            outer = layout.parents[outer]
        # An unclosed <b> makes lxml put each item inside the one before.
        if frames and frames[-1].kind != "quote" and frames[-1].group == group:
            self.restyle().frames = frames[:-1]
        marker = "- "
        if group in self.counters:
            number, step = self.counters[group]
            if value := _NUMBER.fullmatch(element.get("value", "")):
                number = int(value[0])
            self.counters[group] = (max(0, number + step), step)
            marker = f"{number}. "
        self.push(Frame("item", group, marker))
        return True

    def open_control(self, element: Element) -> bool:
        self.layout.controls.append((self.node, element))
        # A task list's box is disabled; a live one belongs to a form.
        if element.get("type") == "checkbox" and "disabled" in element.attrib:
            self.add_text("[x] " if "checked" in element.attrib else "[ ] ")
        self.add_text(" ")
        return element.tag in ("form", "button", "label")

    def open_formula(self, element: Element) -> bool:
        found = formula(element, self.visibility)
        if found is None:
            return True
        tex, display = found
        if tex and display:
            self.add_block(Block("formula", tex, self.node))
        elif tex:
            self.add_run(Run(tex, b.MATH, self.style.link))
        return False

    def open_inline_code(self, element: Element) -> bool:
        return not is_listing(element) or self.open_code(element)

    def open_code(self, element: Element) -> bool:
        if text := code_text(element, self.visibility):
            self.add_block(Block("code", text, self.node, language=code_language(element)))
        for link in element.iter("a"):
            label = link.text or ""
            if label.strip() and label in text[:5000]:
                self.layout.links.append(Target(link.get("href", ""), label))
        return False

    def open_table(self, element: Element) -> bool:
        if is_listing(element):
            return self.open_code(element)
        self.restyle().link = None
        presentation = element.get("role") in ("presentation", "none")
        self.tables.append(OpenTable(len(self.layout.blocks), presentation, [[]]))
        return True

    def open_row(self, element: Element) -> bool:
        if self.tables:
            self.tables[-1].rows.append([])
        return True

    def open_cell(self, element: Element) -> bool:
        if self.tables:
            self.tables[-1].rows[-1].append(Cell(element, len(self.layout.blocks)))
        return True

    def close_table(self, table: OpenTable) -> None:
        """Turn the blocks of a data table's cells into one; leave a layout table's as they are."""
        found = self.layout.blocks
        grid = grid_of(table, found)
        if self.tables and (grid or table.nested or len(found) - table.start > 3):
            self.tables[-1].nested = True
        if grid is None:
            return
        inside = [block for row in table.rows for c in row for block in found[c.start : c.end]]
        taken = set(inside)
        # A caption, or text astray between the rows, goes before the table as in a browser.
        found[table.start :] = [block for block in found[table.start :] if block not in taken]
        space = Run(" ")
        runs = [run for block in inside for run in (*block.runs, space)]
        text = " ".join([block.text for block in inside if block.text])
        anchors = tuple(anchor for block in inside for anchor in block.anchors)
        found.append(Block("table", text, self.node, runs, self.style.frames, anchors, grid=grid))


_CLOSING_TEXT = {"q": "”", "button": " ", "label": " "}
_OPENERS: dict[str, Callable[[_Walker, Element], bool]] = {
    tag: opener
    for tags, opener in (
        ("h1 h2 h3 h4 h5 h6", _Walker.open_heading),
        ("a", _Walker.open_link),
        ("img", _Walker.open_image),
        ("frame", _Walker.open_frame),
        ("br", _Walker.open_break),
        ("hr", _Walker.open_rule),
        ("q", _Walker.open_quotation),
        ("blockquote", _Walker.open_quote),
        ("dt", _Walker.open_term),
        ("ul ol", _Walker.open_list),
        ("li", _Walker.open_item),
        ("form input select textarea button label", _Walker.open_control),
        ("math script mjx-container", _Walker.open_formula),
        ("code", _Walker.open_inline_code),
        ("pre xmp listing plaintext", _Walker.open_code),
        ("table", _Walker.open_table),
        ("tr", _Walker.open_row),
        ("td th", _Walker.open_cell),
    )
    for tag in tags.split()
}
