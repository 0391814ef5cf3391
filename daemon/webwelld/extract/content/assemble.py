"""Puts the chosen blocks together with the images and rules that belong among them."""

import numpy as np

from webwelld.extract.blocks import IMAGE, Block, Layout
from webwelld.extract.content.features import Page
from webwelld.extract.content.names import BITS
from webwelld.extract.content.outline import Array
from webwelld.extract.landmarks import Landmarks


def assemble(
    layout: Layout, blocks: list[Block], keep: Array, openings: frozenset[Block] = frozenset()
) -> list[Block]:
    """`blocks` are those with text. A rule is put before each of `openings`."""
    kept = {block for block, chosen in zip(blocks, keep.tolist(), strict=True) if chosen}
    landmarks = Landmarks(layout)
    main: list[Block] = []
    waiting: list[Block] = []
    previous = None
    for block in (*layout.blocks, None):
        if block is not None and not block.text:
            waiting.append(block)
            continue
        if waiting:
            sides = [side for side in (previous, block) if side and side in kept]
            for picture in waiting:
                if _belongs(layout, picture, sides, main[-1:]) and not landmarks.is_furniture(
                    picture
                ):
                    main.append(picture)
            waiting = []
        if block is not None and block in kept:
            if block in openings:
                main.append(Block("rule", "", block.node))
            # The fence already names the language.
            label = main[-1] if block.language and main else None
            if label and label.kind == "paragraph" and label.text.lower() == block.language:
                main.pop()
            main.append(block)
        previous = block
    return main


def post_openings(page: Page, keep: Array) -> frozenset[Block]:
    """The first kept block of each post in a thread, so that two voices do not read as one."""
    tree = page.outline
    named = (tree.hints & (BITS["thread"] | BITS["comment"])) != 0
    posts = named & (np.bincount(tree.path)[tree.path] > 1) & (tree.end - tree.start > 1)
    outermost = posts & (tree.inherit(posts.astype(np.int64), np.add) == 1)
    chosen = np.flatnonzero(keep)
    post = tree.nearest(outermost)[chosen]
    first = chosen[1:][(post[1:] != post[:-1]) & (post[1:] > 0)]
    return frozenset(
        block for index in first if not (block := page.blocks[index]).level and not block.frames
    )


def _belongs(layout: Layout, picture: Block, sides: list[Block], last: list[Block]) -> bool:
    """True for an image or a rule between kept blocks, or an image in one's parent element."""
    if len(sides) < 2 and not (sides and picture.runs and _is_beside(layout, picture, sides[0])):
        return False
    # An alt text that repeats a caption, a heading or the last image adds nothing.
    alts = [run.text for run in picture.runs if run.marks & IMAGE]
    return len(alts) != 1 or not any(
        alts[0] in other.text[:1000] or any(run.text == alts[0] for run in other.runs[:3])
        for other in sides + last
    )


def _is_beside(layout: Layout, picture: Block, text: Block) -> bool:
    node, holder = picture.node, layout.parents[text.node]
    for _ in range(4):
        node = layout.parents[node]
        if node == holder:
            return True
    return False
