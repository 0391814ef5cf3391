"""A page as a flat list of typed blocks: what the walker makes and everything else reads."""

from typing import Literal

from lxml import etree
from msgspec import Struct, field

Element = etree._Element

# The marks on a run of text, as bits.
STRONG, EMPHASIS, STRIKE, CODE, SUPER, SUB, MATH, IMAGE, BREAK = (1 << n for n in range(9))


class Target(Struct, eq=False, gc=False):
    """One link element. `label` names it when it has no text."""

    href: str
    label: str = ""


class Run(Struct, gc=False):
    """Text with one set of marks. For an image, `text` is the alt text."""

    text: str
    marks: int = 0
    link: Target | None = None
    src: str = ""


class Frame(Struct, eq=False, gc=False):
    """A quote or a list item around some blocks. An item that only lays out a card is `plain`."""

    kind: Literal["quote", "item", "plain"]
    # The node of the list, or of the quote itself.
    group: int
    # An item's marker ("- ", "3. "), or the kind of a note ("WARNING").
    label: str = ""


class Grid(Struct):
    """A data table, with merged cells already spread over their columns."""

    header: list[list[Run]] | None
    rows: list[list[list[Run]]]


class Block(Struct, eq=False, gc=False):
    """A paragraph or its like. `text` is plain, and empty for an image or a rule."""

    kind: Literal["paragraph", "heading", "code", "table", "formula", "image", "rule"]
    text: str
    # The innermost element that holds the whole block, as an index into `Layout.tags`.
    node: int
    runs: list[Run] = field(default_factory=list)
    frames: tuple[Frame, ...] = ()
    anchors: tuple[str, ...] = ()
    level: int = 0
    language: str = ""
    grid: Grid | None = None

    def is_note(self) -> bool:
        """True inside a note, a warning or their like."""
        return bool(self.frames) and any(
            frame.kind == "quote" and frame.label for frame in self.frames
        )


class Layout(Struct):
    """The visible page. Elements are numbered in document order, and 0 stands above them all."""

    blocks: list[Block] = field(default_factory=list)
    elements: list[Element | None] = field(default_factory=lambda: [None])
    tags: list[str] = field(default_factory=lambda: [""])
    parents: list[int] = field(default_factory=lambda: [0])
    # Each element's class, role and itemprop, and its id.
    classes: list[str] = field(default_factory=lambda: [""])
    ids: list[str] = field(default_factory=lambda: [""])
    links: list[Target] = field(default_factory=list)
    # Forms, fields and buttons, with their nodes.
    controls: list[tuple[int, Element]] = field(default_factory=list)
    # The outermost elements that were left out as hidden.
    hidden: list[Element] = field(default_factory=list)
    # Menus were left out too.
    partial: bool = False

    def forms(self) -> list[int]:
        """For each element, the form that it is in, or 0."""
        found = [0] * len(self.tags)
        for node, parent in enumerate(self.parents):
            found[node] = node if self.tags[node] == "form" else found[parent]
        return found


def plain_text(runs: list[Run]) -> str:
    """The words of some runs on one line, without images."""
    return " ".join("".join([run.text for run in runs if not run.marks & IMAGE]).split())


def text_of(element: Element) -> str:
    """All the text under an element, hidden or not."""
    return etree.tostring(element, method="text", encoding="unicode", with_tail=False)
