"""The elements that hold text, as arrays, so that sums over any subtree are cheap."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from webwelld.extract.blocks import Block, Layout
from webwelld.extract.content.names import describe

Array = NDArray[Any]


class Outline:
    """Elements are renumbered in document order; each holds the blocks `start` to `end`."""

    def __init__(self, layout: Layout, blocks: list[Block]) -> None:
        first: dict[int, int] = {0: 0}
        for index, block in enumerate(blocks):
            node = block.node
            while node not in first:
                first[node] = index
                node = layout.parents[node]
        nodes = sorted(first)
        number = np.zeros(len(layout.tags), dtype=np.int64)
        number[nodes] = index_of = np.arange(len(nodes))
        self.nodes = np.array(nodes)
        self.owner = number[[block.node for block in blocks]]
        self.parent = number[[layout.parents[node] for node in nodes]]
        # Each element's ancestors 1, 2, 4... levels up.
        self._jumps = [self.parent]
        while (higher := self._jumps[-1][self._jumps[-1]]).any():
            self._jumps.append(higher)
        self.start = np.array([first[node] for node in nodes])
        parents = self.parent.tolist()
        ends = [0] * len(nodes)
        for index, owner in enumerate(self.owner.tolist(), 1):
            ends[owner] = index
        for index in range(len(nodes) - 1, 0, -1):
            if ends[index] > ends[parents[index]]:
                ends[parents[index]] = ends[index]
        self.end = np.array(ends)

        self.tags = [layout.tags[node] for node in nodes]
        # Elements that are named alike share one style.
        styles: dict[tuple[str, str, str], int] = {}
        classes, ids = layout.classes, layout.ids
        self.style = np.array(
            [
                styles.setdefault((tag, classes[node], ids[node]), len(styles))
                for node, tag in zip(nodes, self.tags, strict=True)
            ]
        )
        hints, self.words, shapes = zip(*[describe(*style) for style in styles], strict=True)
        self.hints = np.array(hints, dtype=np.int64)[self.style]
        self.depth = self.inherit(np.minimum(index_of, 1), np.add)
        # The farthest ancestor that holds the same blocks, and the nearest that holds more.
        same = (self.start == self.start[self.parent]) & (self.end == self.end[self.parent])
        self.outer = self.inherit(np.where(same, 0, index_of), np.maximum)
        self.above = self.parent[self.outer]
        # Equal for elements with the same tag and first class; and for the same such ancestors.
        self.shape = np.array(shapes)[self.style]
        paths = self.inherit(self.shape * self.depth * (self.shape % 251 + self.depth), np.add)
        self.path = np.unique(paths, return_inverse=True)[1]

    def totals(self, values: Array) -> Array:
        """For each element, the sum of a per-block value over the blocks inside it."""
        running = np.concatenate(([0.0], np.cumsum(values, dtype=np.float64)))
        sums: Array = running[self.end] - running[self.start]
        return sums

    def inherit(self, values: Array, combine: np.ufunc) -> Array:
        """Combine each element's value with its ancestors'. The top one's must be neutral."""
        for ancestors in self._jumps:
            values = combine(values, values.take(ancestors, axis=0))
        return values

    def nearest(self, chosen: Array) -> Array:
        """For each block, the innermost chosen element around it, or the top one."""
        found: Array = self.inherit(np.where(chosen, np.arange(len(chosen)), 0), np.maximum)
        return np.asarray(found[self.owner])
