"""From the model's scores to the blocks of the main content."""

from collections.abc import Callable

import numpy as np

from webwelld.extract.blocks import IMAGE, Block, Layout
from webwelld.extract.content.features import Page
from webwelld.extract.content.model import Model
from webwelld.extract.content.outline import Array
from webwelld.extract.landmarks import Landmarks, outside_landmarks
from webwelld.extract.metadata import Declared

# A page with more blocks is a long document with little furniture, and costly to score.
MAX_SCORED_BLOCKS = 20_000
# A page with no more classes than this was written by hand, and its tags can be trusted.
_PLAIN_CLASSES = 14
_FURNITURE = ("comment", "related", "share", "promo", "consent", "overlay", "crumbs", "aside")
K = dict(bias=0.04, head=0.1, lone=1, code=0.05, items=0.15, gap=0.35, h1=0, plain=1)


def main_blocks(
    layout: Layout,
    declared: Declared,
    url: str,
    model: Model,
    second_opinion: Callable[[list[Block]], Array] | None = None,
) -> list[Block]:
    """The main content. It is empty only when the page is."""
    count = sum(1 for block in layout.blocks if block.text)
    if not 0 < count <= MAX_SCORED_BLOCKS:
        return outside_landmarks(layout) or layout.blocks
    page = Page(layout, declared, url)
    return with_pictures(layout, page.blocks, choose(layout, page, model.scores(page)))


def choose(layout: Layout, page: Page, scores: Array) -> Array:
    keep = _cut(scores, page.length)
    if K["plain"] and len(set(layout.classes)) <= _PLAIN_CLASSES:
        keep = _plain_choice(layout, page, keep)
    _fill_gaps(page, scores, keep)
    _complete_lists(page, scores, keep)
    _settle_headings(page, scores, keep)
    return keep


def _cut(scores: Array, length: Array) -> Array:
    """Keep the blocks whose chance of being content raises the expected F1."""
    order = np.argsort(-scores, kind="stable")
    expected = np.cumsum((scores * length)[order]) / (np.cumsum(length[order]) + scores @ length)
    threshold = expected.max() * (1 + 2.5 * K["bias"])
    return np.asarray(scores >= min(threshold, scores.max()))


def _plain_choice(layout: Layout, page: Page, keep: Array) -> Array:
    """The model learned from busy sites, and would take too much from a bare page."""
    own = set(outside_landmarks(layout))
    outside = np.array([block in own for block in page.blocks])
    clean = outside & np.all([page.hinted[name] > 0.9 for name in _FURNITURE], axis=0)
    tree = page.outline
    marked = tree.nearest(np.array([tag in ("main", "article") for tag in tree.tags])) > 0
    if (marked & clean).any():
        return np.asarray((keep & outside) | (marked & clean))
    # Without those tags, a menu is a box of links apart from the text.
    linked = tree.totals(page.length * page.linked) / page.size
    boxed = tree.nearest(np.array([tag in ("div", "td") for tag in tree.tags]))
    menu = (linked[boxed] > 0.5) & (page.share[boxed] < 0.5)
    chosen: Array = (keep & outside) | (clean & ~menu)
    return chosen if chosen.any() else keep


def _fill_gaps(page: Page, scores: Array, keep: Array) -> None:
    """Keep what lies within the content and is unlikely to be an insertion."""
    tree = page.outline
    kept = tree.totals(keep * page.length) / page.size
    before, after = np.append(False, keep[:-1]), np.append(keep[1:], False)
    technical = np.array([block.kind in ("code", "table", "formula") for block in page.blocks])
    within = np.maximum(kept[page.around[0]], kept[page.around[1]]) > 0.5
    amid = np.maximum.accumulate(keep) & np.maximum.accumulate(keep[::-1])[::-1]
    likely = (within | before | after) & (scores > K["code"]) | amid & (scores > 0.25)
    keep |= technical & likely & (page.linked < 0.7)
    keep |= before & after & (scores > K["gap"])


def _complete_lists(page: Page, scores: Array, keep: Array) -> None:
    """A list or a quote with holes would mislead."""
    groups = np.array([block.frames[-1].group if _is_listed(block) else 0 for block in page.blocks])
    keep |= (groups > 0) & (page.group_mean(groups, keep) > 0.6) & (scores > K["items"])


def _is_listed(block: Block) -> bool:
    return bool(block.frames) and block.frames[-1].kind != "plain"


def _settle_headings(page: Page, scores: Array, keep: Array) -> None:
    """Content keeps the heading over it."""
    count = len(keep)
    for index in np.flatnonzero(page.level)[::-1]:
        if index + 1 < count and keep[index + 1] and scores[index] > K["head"]:
            keep[index] |= not 0 < page.level[index + 1] <= page.level[index]
    if K["h1"] and page.level[page.headline] == 1 and page.linked[page.headline] < 0.5:
        keep[page.headline] |= page.in_title[page.headline] > 0.5 and keep[page.headline :].any()


def with_pictures(layout: Layout, blocks: list[Block], keep: Array) -> list[Block]:
    """The kept blocks, with the images and rules that stand among them."""
    kept = {block for block, chosen in zip(blocks, keep, strict=True) if chosen}
    landmarks = Landmarks(layout)
    main: list[Block] = []
    waiting: list[Block] = []
    previous = None
    for block in (*layout.blocks, None):
        if block is not None and not block.text:
            waiting.append(block)
            continue
        sides = [side for side in (previous, block) if side and side in kept] if waiting else []
        for picture in waiting:
            near = len(sides) == 2 or any(_are_close(layout, picture, side) for side in sides)
            if not near or landmarks.is_furniture(picture):
                continue
            if not _repeats(picture, [*sides, *main[-1:]]):
                main.append(picture)
        if block is not None and block in kept:
            main.append(block)
        waiting, previous = [], block
    return main


def _are_close(layout: Layout, picture: Block, text: Block) -> bool:
    """True when the picture lies inside the text's parent element."""
    node, holder = picture.node, layout.parents[text.node]
    for _ in range(4):
        node = layout.parents[node]
        if node == holder:
            return picture.kind == "image"
    return False


def _repeats(picture: Block, neighbours: list[Block]) -> bool:
    """An alt text that repeats a caption, a heading or the last image adds nothing."""
    alts = [run.text for run in picture.runs if run.marks & IMAGE]
    return len(alts) == 1 and any(
        alts[0] in other.text[:1000] or any(run.text == alts[0] for run in other.runs[:3])
        for other in neighbours
    )
