"""Puts the chosen blocks together with the images and rules that belong among them."""

import numpy as np

from webwelld.extract.blocks import IMAGE, STRONG, Block, Element, Layout, Run
from webwelld.extract.content.features import Page
from webwelld.extract.content.names import BITS
from webwelld.extract.content.outline import Array
from webwelld.extract.landmarks import Landmarks
from webwelld.extract.visibility import label_text


def assemble(
    layout: Layout, blocks: list[Block], keep: Array, signposts: dict[Block, Block]
) -> list[Block]:
    """`blocks` are those with text. `signposts` holds what to put before some of them."""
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
            if block in signposts:
                main.append(signposts[block])
            # The fence already names the language.
            label = main[-1] if block.language and main else None
            if label and label.kind == "paragraph" and label.text.lower() == block.language:
                main.pop()
            main.append(block)
        previous = block
    return main


def post_rules(page: Page, keep: Array) -> dict[Block, Block]:
    """A rule before each post in a thread, so that two voices do not read as one."""
    tree = page.outline
    named = (tree.hints & (BITS["thread"] | BITS["comment"])) != 0
    posts = named & (np.bincount(tree.path)[tree.path] > 1) & (tree.end - tree.start > 1)
    outermost = posts & (tree.inherit(posts.astype(np.int64), np.add) == 1)
    chosen = np.flatnonzero(keep)
    post = tree.nearest(outermost)[chosen]
    first = chosen[1:][(post[1:] != post[:-1]) & (post[1:] > 0)]
    blocks = [page.blocks[index] for index in first]
    return {block: Block("rule", "", block.node) for block in blocks if not block.level}


def tab_labels(layout: Layout, page: Page, keep: Array) -> dict[Block, Block]:
    """Each tab's name before its panel, which says what system or language the panel is for.

    The row of tabs itself is then taken out of `keep`.
    """
    tabs, panels = [], []
    for node, classes in enumerate(layout.classes):
        if " tab" in classes and (element := layout.elements[node]) is not None:
            if element.get("role") == "tab":
                tabs.append(element)
            elif element.get("role") == "tabpanel":
                panels.append((node, element))
    named, hidden, tree = {tab.get("id"): tab for tab in tabs}, set(layout.hidden), page.outline
    labels = {}
    used: set[Element | None] = set()
    for order, (node, panel) in enumerate(panels):
        tab = named.get(panel.get("aria-labelledby", ""))
        if tab is None and len(tabs) == len(panels):
            tab = tabs[order]
        place = min(int(np.searchsorted(tree.nodes, node)), len(tree.nodes) - 1)
        inside = keep[tree.start[place] : tree.end[place]]
        if tab is None or tree.nodes[place] != node or not inside.any():
            continue
        block, text = page.blocks[tree.start[place] + int(inside.argmax())], label_text(tab, hidden)
        if 0 < len(text) < 40 and not text.isdigit() and not block.level and text != block.text:
            labels[block] = Block("paragraph", text, node, [Run(text, STRONG)])
            used.update((tab, tab.getparent()))
    if used:
        keep &= [len(b.text) > 200 or layout.elements[b.node] not in used for b in page.blocks]
    return labels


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
        # A figure is the author's own, even where its caption is not kept.
        figure = layout.tags[node] == "figure"
        node = layout.parents[node]
        if node == holder or (figure and node == layout.parents[holder]):
            return True
    return False
