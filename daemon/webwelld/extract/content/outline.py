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
        number = {node: index for index, node in enumerate(nodes)}
        parents = [number[layout.parents[node]] for node in nodes]
        owners = [number[block.node] for block in blocks]
        starts = [first[node] for node in nodes]
        ends = [0] * len(nodes)
        for index, owner in enumerate(owners):
            ends[owner] = index + 1
        for index in range(len(nodes) - 1, 0, -1):
            if ends[index] > ends[parents[index]]:
                ends[parents[index]] = ends[index]

        self.tags = [layout.tags[node] for node in nodes]
        self.words: list[tuple[int, ...]] = [()]
        hints, depths, above, shapes, paths, outer = [0], [0], [0], [0], [0], [0]
        shape_ids: dict[tuple[str, str], int] = {}
        path_ids: dict[tuple[int, int], int] = {}
        for index in range(1, len(nodes)):
            node, parent, tag = nodes[index], parents[index], self.tags[index]
            classes = layout.classes[node] if tag not in ("html", "body") else ""
            # A heading's or a section's id is made from its text.
            slug = tag in _SLUGGED or classes == "section"
            bits, words = describe(tag, classes, "" if slug else layout.ids[node])
            hints.append(bits)
            self.words.append(words)
            depths.append(depths[parent] + 1)
            same = starts[parent] == starts[index] and ends[parent] == ends[index]
            above.append(above[parent] if same else parent)
            outer.append(outer[parent] if same else index)
            key = (tag, classes.partition(" ")[0].rstrip("0123456789"))
            shapes.append(shape_ids.setdefault(key, len(shape_ids) + 1))
            paths.append(path_ids.setdefault((paths[parent], shapes[-1]), len(path_ids) + 1))

        self.owner = np.array(owners)
        self.parent = np.array(parents)
        self.start = np.array(starts)
        self.end = np.array(ends)
        self.depth = np.array(depths)
        self.hints = np.array(hints, dtype=np.int64)
        # The nearest ancestor that holds more blocks, and the farthest that holds the same.
        self.above = np.array(above)
        self.outer = np.array(outer)
        # Equal for elements with the same tag and first class; and for the same such ancestors.
        self.shape = np.array(shapes)
        self.path = np.array(paths)

    def totals(self, values: Array) -> Array:
        """For each element, the sum of a per-block value over the blocks inside it."""
        running = np.concatenate(([0.0], np.cumsum(values, dtype=np.float64)))
        sums: Array = running[self.end] - running[self.start]
        return sums

    def inherit(self, values: Array, combine: np.ufunc) -> Array:
        """Combine each element's value with its ancestors'. The top one's must be neutral."""
        parent = self.parent
        while parent.any():
            values = combine(values, values[parent])
            parent = parent[parent]
        return values

    def nearest(self, chosen: Array) -> Array:
        """For each block, the innermost chosen element around it, or the top one."""
        found: Array = self.inherit(np.where(chosen, np.arange(len(chosen)), 0), np.maximum)
        return np.asarray(found[self.owner])


_SLUGGED = frozenset({"html", "body", "h1", "h2", "h3", "h4", "h5", "h6", "dt", "a"})
