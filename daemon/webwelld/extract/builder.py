"""Gathers the text that the walker meets into blocks."""

from webwelld.extract import blocks as b
from webwelld.extract.blocks import Block, Frame, Layout, Run, Target


class Style:
    """What an element passes down to the text inside it."""

    __slots__ = ("frames", "level", "lines", "link", "marks")

    def __init__(
        self, marks: int, link: Target | None, frames: tuple[Frame, ...], level: int, lines: bool
    ) -> None:
        self.marks = marks
        self.link = link
        self.frames = frames
        # The level of the heading that the text is in.
        self.level = level
        # Newlines in the text are line breaks.
        self.lines = lines

    def copy(self) -> "Style":
        return Style(self.marks, self.link, self.frames, self.level, self.lines)


class Builder:
    """Holds the open block. The walker keeps `node` and `style` at the element it is in."""

    def __init__(self) -> None:
        self.layout = Layout()
        self.node = 0
        self.style = Style(0, None, (), 0, False)
        self.runs: list[Run] = []
        # Ids that wait for the next block.
        self.anchors: list[str] = []
        # An inline element has just closed, and no text has followed.
        self.seam = False
        self._first_style = self.style
        self._first_node = self._last_node = 0

    def restyle(self) -> Style:
        """A style that the current element may change without touching its parent's."""
        self.style = self.style.copy()
        return self.style

    def add_text(self, text: str) -> None:
        style, runs = self.style, self.runs
        if style.lines and "\n" in text:
            for index, line in enumerate(text.split("\n")):
                if index:
                    self.add_break()
                if line:
                    self.add_text(line)
        elif not text.isspace():
            if self.seam and runs and _apart(runs[-1], text, style):
                runs.append(Run(" ", 0, style.link if style.link is runs[-1].link else None))
            self.add_run(Run(text, style.marks, style.link))
        elif runs and runs[-1].marks != b.BREAK and runs[-1].text[-1] != " ":
            runs.append(Run(" ", style.marks, style.link))
        self.seam = False

    def add_run(self, run: Run) -> None:
        if not self.runs:
            self._first_style, self._first_node = self.style, self.node
        self._last_node = self.node
        self.runs.append(run)

    def add_break(self) -> None:
        """One line break stays inside a paragraph; two end it."""
        if self.runs and self.runs[-1].marks == b.BREAK and not self.style.level:
            self.flush()
        elif self.runs:
            self.runs.append(Run("\n", b.BREAK, self.style.link))

    def add_block(self, block: Block) -> None:
        """Add a block that is not made of runs, after the open one."""
        self.flush()
        self._append(block, self.style)

    def flush(self) -> None:
        if not self.runs:
            return
        runs, self.runs = self.runs, []
        style, node, parents = self._first_style, self._last_node, self.layout.parents
        while node > self._first_node:
            node = parents[node]
        single = len(runs) == 1 and not runs[0].marks & b.IMAGE
        text = " ".join(runs[0].text.split()) if single else b.plain_text(runs)
        if not text.strip("\u200b\u200c\u200d\ufeff "):
            if any(run.marks & b.IMAGE for run in runs):
                self._append(Block("image", "", node, runs), style)
        elif style.level:
            # An item with a heading is a card or a post, and reads better without a bullet.
            for frame in style.frames:
                if frame.kind == "item":
                    frame.kind = "plain"
            self._append(Block("heading", text, node, runs, level=style.level), style)
        else:
            self._append(Block("paragraph", text, node, runs), style)

    def _append(self, block: Block, style: Style) -> None:
        block.frames = style.frames
        if self.anchors:
            block.anchors = tuple(self.anchors)
            self.anchors.clear()
        self.layout.blocks.append(block)


def _apart(before: Run, text: str, style: Style) -> bool:
    """Guess that CSS sets two touching elements apart, as in `<a>Home</a><a>About</a>`."""
    end, start = before.text[-1], text[0]
    if style.marks & (b.CODE | b.SUPER | b.SUB):
        return False
    if before.link and style.link and before.link.href != style.link.href:
        return end.isalnum() and start.isalnum()
    if start.isupper():
        return end.islower() or end.isdigit() or end in ":!?)%"
    if start.isdigit() or start in "$€£":
        return (end.islower() and len(before.text) > 2) or (end.isdigit() and start in "$€£")
    return False
