"""What the first model knows of each block: its text's shape, its markup and its surroundings."""

import re

import numpy as np

from webwelld.extract import blocks as b
from webwelld.extract.blocks import Block, Layout
from webwelld.extract.content import letters as kinds
from webwelld.extract.content.letters import Letters
from webwelld.extract.content.names import BITS
from webwelld.extract.content.outline import Array, Outline
from webwelld.extract.metadata import Declared

Columns = dict[str, Array | float]

_KINDS = {"paragraph": 0, "heading": 1, "table": 2, "code": 3, "formula": 3}
_TAGS = ("p", "li", "div", "span", "a", "td", "dd", "dt", "button", "label", "strong", "em")
_TAG_CODES = {tag: code for code, tag in enumerate(_TAGS, 1)}
_CHROME = sum(BITS[name] for name in ("nav", "footer", "aside", "consent", "overlay", "comment"))
_FIELDS = ("input", "select", "textarea")
_DESCRIBING = ("description", "articleBody", "text")
_PAGE_TYPES = {
    "article": re.compile("Article|BlogPosting|article"),
    "product": re.compile("Product|product"),
    "list": re.compile("ItemList|Collection"),
    "thread": re.compile("Discussion|QAPage"),
}


class Page:
    """The blocks with text, and the measures of them that both models build on."""

    def __init__(self, layout: Layout, declared: Declared, url: str) -> None:
        self.blocks = [block for block in layout.blocks if block.text]
        self.outline = tree = Outline(layout, self.blocks)
        self.letters = Letters([block.text for block in self.blocks])
        self.length = self.letters.length
        self.index = np.arange(len(self.blocks))
        self.level = np.array([block.level for block in self.blocks])
        self.size = np.maximum(tree.totals(self.length), 1)
        self.share = self.size / self.size[0]
        self.path = tree.path[tree.owner]
        # Each heading starts a section.
        self.section = np.cumsum(self.level > 0)
        several = tree.end - tree.start > 1
        around = [tree.nearest(several)]
        for _ in range(3):
            around.append(tree.above[around[-1]])
        self.around = around + [tree.nearest(several & (self.share > s)) for s in (0.1, 0.35)]
        self.columns: Columns = {}
        self._add_text(declared, url)
        self._add_hints()
        self._add_places()
        self._add_neighbours()
        self._add_ancestors(layout)
        self._add_page(declared)

    def group_mean(self, groups: Array, values: Array) -> Array:
        """For each block, the mean of `values` over the text of its group."""
        sums = np.bincount(groups, weights=values * self.length)
        return np.asarray(sums[groups] / np.bincount(groups, weights=self.length)[groups])

    def _add_text(self, declared: Declared, url: str) -> None:
        host = "/".join(url.split("/")[:3])
        marks = np.array([_markup(block, host) for block in self.blocks], dtype=np.float64).T
        names = "kind linked links outward inward strong emphasis code images breaks frames"
        columns, letters, tree = self.columns, self.letters, self.outline
        columns.update(zip(names.split(), marks, strict=True))
        self.linked: Array = marks[1]
        self.stops: Array = letters.shares[:, kinds.STOP] + letters.shares[:, kinds.COMMA]
        self.prose = np.where((self.length > 80) & (self.stops > 0), 1 - self.linked, 0)
        columns["length"] = self.length
        columns["share"] = self.length / self.size[0]
        columns["level"] = self.level
        shares = letters.shares
        for kind in range(kinds.UPPER, kinds.KINDS):
            if kind != kinds.WIDE:
                columns[f"letters{kind}"] = shares[:, kind]
        columns["first"] = np.where(letters.first == kinds.WIDE, kinds.UPPER, letters.first)
        columns["last"] = np.where(letters.last == kinds.WIDE, kinds.LOWER, letters.last)
        columns["tag"] = np.array([_TAG_CODES.get(tag, 0) for tag in tree.tags])[tree.owner]
        columns["in_p"] = tree.nearest(np.array([tag == "p" for tag in tree.tags])) > 0
        self.seen_before = columns["seen_before"] = letters.seen_before
        columns["seen_after"] = letters.seen_after
        texts: dict[str, int] = {}
        first = np.array([texts.setdefault(block.text, i) for i, block in enumerate(self.blocks)])
        columns["copies"] = np.bincount(first)[first]
        self.copy = columns["copy_distance"] = self.index - first
        summary = declared.first("description") + declared.first("og:description")
        self.in_summary = columns["in_summary"] = letters.share_in(summary)
        described = [item.get(key) for item in declared.objects[:20] for key in _DESCRIBING]
        data = " ".join([text[:3000] for text in described if isinstance(text, str)])
        columns["in_data"] = letters.share_in(data) if data else -1
        title = f"{declared.title} {declared.first('og:title')}"
        self.in_title = columns["in_title"] = letters.share_in(title)
        columns["like_prose"] = letters.share_with(self.prose)

    def _add_hints(self) -> None:
        """For each hint, how much of the page the nearest element with it holds; 2 for none."""
        tree = self.outline
        bits = np.array(list(BITS.values()))
        has = (tree.hints[:, None] & bits) != 0
        nearest = tree.inherit(np.where(has, self.share[:, None], 2).astype(np.float32), np.minimum)
        self.hinted = dict(zip(BITS, nearest[tree.owner].T, strict=True))
        self.columns.update((f"hint_{name}", column) for name, column in self.hinted.items())
        self.chrome = tree.nearest(((tree.hints & _CHROME) != 0) & (self.share < 0.7)) > 0
        self.columns["chrome"] = self.chrome

    def _add_places(self) -> None:
        """Where a block lies from the headline, the densest prose and what often ends a text."""
        columns, tree, index = self.columns, self.outline, self.index
        before = np.cumsum(self.length) - self.length
        good = self.prose * self.length * ~self.chrome
        good_before = (np.cumsum(good) - good) / max(1, good.sum())
        columns["position"] = index / len(index)
        columns["text_before"] = before / self.size[0]
        columns["prose_before"] = good_before
        columns["from_end"] = len(index) - index
        rank = (self.level == 1) + (self.level > 0) * 0.3 + self.in_title * (self.length > 12)
        self.headline = headline = int(np.argmax(rank - self.linked * 0.3 - self.chrome * 0.3))
        columns["from_headline"] = index - headline
        columns["text_from_headline"] = before - before[headline]
        holds = (tree.start <= headline) & (headline < tree.end)
        self.with_headline = tree.nearest(holds)
        columns["with_headline"] = self.share[self.with_headline]
        votes = np.bincount(self.around[0], weights=good, minlength=len(self.size))
        votes += np.bincount(self.around[1], weights=good / 2, minlength=len(self.size))
        best = int(np.argmax(votes))
        columns["from_best"] = distance(index, tree.start[best], tree.end[best])
        columns["best_share"] = votes[best] / max(1, good.sum())
        columns["votes"] = votes[self.around[0]] / max(1, votes[best])
        columns["depth_from_best"] = tree.depth[self.around[0]] - tree.depth[best]
        for name in ("comment", "related", "footer", "share", "author", "tags"):
            passed = (self.hinted[name] < 0.6) & (good_before > 0.3) & (index > headline)
            columns[f"after_{name}"] = np.cumsum(passed)
        heading = np.maximum.accumulate(np.where(self.level > 0, index, 0))
        columns["from_heading"] = index - heading
        columns["heading_level"] = self.level[heading]
        columns["heading_linked"] = self.linked[heading]
        columns["heading_length"] = self.length[heading]
        columns["heading_title"] = self.in_title[heading]

    def _add_neighbours(self) -> None:
        columns, tree = self.columns, self.outline
        depth = tree.depth[tree.owner]
        columns["depth"] = depth / depth.max()
        for step in (-2, -1, 1, 2):
            columns[f"length{step}"] = shifted(self.length, step)
            columns[f"linked{step}"] = shifted(self.linked, step)
        for step in (-1, 1):
            columns[f"level{step}"] = shifted(self.level, step)
            columns[f"depth{step}"] = shifted(depth, step) - depth
            columns[f"path{step}"] = shifted(self.path, step) == self.path
        for radius in (3, 12):
            size = window(self.length, radius, radius)
            columns[f"near_length{radius}"] = size
            columns[f"near_linked{radius}"] = (
                window(self.length * self.linked, radius, radius) / size
            )
        for name, groups in (("path", self.path), ("section", self.section)):
            count = np.bincount(groups)[groups]
            size = np.bincount(groups, weights=self.length)[groups]
            columns[f"{name}_count"] = count
            columns[f"{name}_share"] = size / self.size[0]
            columns[f"{name}_length"] = size / count
            columns[f"{name}_linked"] = self.group_mean(groups, self.linked)
            columns[f"{name}_prose"] = self.group_mean(groups, self.prose)
            columns[f"{name}_copies"] = self.group_mean(groups, self.copy > 0)

    def _add_ancestors(self, layout: Layout) -> None:
        columns, tree = self.columns, self.outline
        count = np.maximum(1, tree.end - tree.start)
        linked = tree.totals(self.length * self.linked) / self.size
        prose = tree.totals(self.length * self.prose)
        headings = tree.totals(self.level > 0) / count
        summary = tree.totals(self.in_summary * self.length * (self.in_summary > 0.7))
        _, family, twins = np.unique(
            tree.parent << 32 | tree.shape,
            return_inverse=True,
            return_counts=True,
        )
        twins = twins[family]
        # The card, post or row that a block is part of.
        self.record = tree.nearest((twins > 2) & (count > 1))
        for level, node in enumerate([*self.around, self.record]):
            columns[f"up{level}_share"] = self.share[node]
            columns[f"up{level}_count"] = count[node]
            columns[f"up{level}_linked"] = linked[node]
            columns[f"up{level}_length"] = (self.size / count)[node]
            columns[f"up{level}_prose"] = prose[node] / max(1, prose[0])
            columns[f"up{level}_place"] = (self.index - tree.start[node]) / count[node]
            columns[f"up{level}_twins"] = twins[tree.outer[node]]
            columns[f"up{level}_headings"] = headings[node]
        # Images mark cards and captions, and fields mark boxes that ask for something.
        images = [node for node, tag in enumerate(layout.tags) if tag == "img"]
        fields = [node for node, _ in layout.controls if layout.tags[node] in _FIELDS]
        ends = np.sort(np.append(tree.nodes[tree.owner], len(layout.tags)))
        for name, places in (("image", images), ("field", fields)):
            counts = np.bincount(np.searchsorted(ends, places), minlength=len(ends))
            columns[f"{name}s_before"], columns[f"{name}s_after"] = counts[:-1], counts[1:]
            columns[f"{name}s_near"] = window(counts[:-1], 3, 4)
            columns[f"{name}s_record"] = (tree.totals(counts[:-1]) / count)[self.around[1]]
        columns["up_summary"] = self.share[tree.nearest(summary > 0.5 * summary[0])]
        columns["record_rank"] = tree.start[self.record] - tree.start[tree.parent[self.record]]
        columns["record_family"] = np.bincount(family, weights=self.share)[family][self.record]
        columns["headline_prose"] = prose[self.with_headline] / max(1, prose[0])

    def _add_page(self, declared: Declared) -> None:
        columns, length = self.columns, self.length
        columns["page_length"] = self.size[0]
        columns["page_linked"] = (self.linked @ length) / self.size[0]
        columns["page_prose"] = (self.prose * ~self.chrome) @ length
        columns["page_prices"] = (self.letters.shares[:, kinds.MONEY] > 0.02).mean()
        for name in ("main", "article", "comment", "thread", "product", "body"):
            columns[f"page_{name}"] = ((self.hinted[name] <= 1) @ length) / self.size[0]
        types = " ".join([str(item.get("@type")) for item in declared.objects[:50]])
        for name, pattern in _PAGE_TYPES.items():
            columns[f"type_{name}"] = bool(pattern.search(types + declared.first("og:type")))


def matrix(columns: Columns, rows: int) -> Array:
    """One row for each feature, one column for each block."""
    table = np.empty((len(columns), rows), dtype=np.float32)
    for index, column in enumerate(columns.values()):
        table[index] = column
    return table


def shifted(values: Array, step: int) -> Array:
    """The value of the block `step` places on, or -1 past either end."""
    moved = np.full(len(values), -1.0)
    if step > 0:
        moved[:-step] = values[step:]
    else:
        moved[-step:] = values[:step]
    return moved


def window(values: Array, back: int, ahead: int) -> Array:
    """The sum from `back` blocks before each block to `ahead` blocks after it."""
    running = np.cumsum(np.concatenate((np.zeros(back + 1), values, np.zeros(ahead))))
    return np.asarray(running[back + ahead + 1 :] - running[: len(values)])


def distance(index: Array, start: int, end: int) -> Array:
    """Blocks before a range count down to it, those in it are 0, and those after count up."""
    return np.asarray(np.minimum(index - start, 0) + np.maximum(index - end + 1, 0))


def _markup(block: Block, host: str) -> tuple[float, ...]:
    if len(block.runs) == 1 and not block.runs[0].marks and not block.runs[0].link:
        return (_KINDS[block.kind], 0, 0, 0, 0, 0, 0, 0, 0, 0, len(block.frames))
    total = linked = links = outward = inward = strong = emphasis = code = images = breaks = 0
    last = None
    for run in block.runs:
        marks = run.marks
        if marks & (b.IMAGE | b.BREAK):
            images += marks == b.IMAGE
            breaks += marks == b.BREAK
            continue
        size = len(run.text.strip())
        total += size
        if marks:
            strong += size if marks & b.STRONG else 0
            emphasis += size if marks & b.EMPHASIS else 0
            code += size if marks & (b.CODE | b.MATH) else 0
        if link := run.link:
            # A heading that links to itself is no menu entry.
            linked += 0 if block.level and link.href[:1] == "#" else size
            if link is not last:
                links += 1
                inward += link.href[:1] == "#"
                outward += link.href[:4] == "http" and not link.href.startswith(host)
                last = link
    total = total or 1
    return (
        *(_KINDS[block.kind], linked / total, links, outward, inward),
        *(strong / total, emphasis / total, code / total, images, breaks, len(block.frames)),
    )
