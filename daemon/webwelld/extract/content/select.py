"""From the model's scores to the blocks of the main content."""

from collections.abc import Callable

import numpy as np

from webwelld.extract.blocks import Block, Layout
from webwelld.extract.content.assemble import assemble, post_rules, tab_labels
from webwelld.extract.content.features import Page
from webwelld.extract.content.model import Model
from webwelld.extract.content.outline import Array
from webwelld.extract.landmarks import outside_landmarks
from webwelld.extract.metadata import Declared
from webwelld.extract.shells import is_placeholder

# A page with more blocks is a long document with little furniture, and costly to score.
MAX_SCORED_BLOCKS = 20_000
# Below this expected precision the model is unsure, and trafilatura gets a say.
_UNSURE = 0.3
# A page with no more classes than this was written by hand, and its tags can be trusted.
_PLAIN_CLASSES = 14
_FURNITURE = ("comment", "related", "share", "promo", "consent", "overlay", "crumbs", "aside")
_TEXT_TAGS = frozenset({"p", "ul", "ol", "li", "a", "h2", "h3", "h4", "code"})
# The model's scores above which a block is kept for the sake of its neighbours.
_HEADING, _LIST_ITEM, _GAP, _TECHNICAL, _TECHNICAL_BESIDE = 0.1, 0.15, 0.4, 0.15, 0.05


def main_blocks(
    layout: Layout,
    declared: Declared,
    url: str,
    model: Model,
    second_opinion: Callable[[list[Block]], Array] | None,
) -> tuple[list[Block], Block | None]:
    """The main content, and its headline if that was left out for repeating the title."""
    count = sum(1 for block in layout.blocks if block.text)
    if not 0 < count <= MAX_SCORED_BLOCKS:
        return outside_landmarks(layout) or layout.blocks, None
    page = Page(layout, declared, url)
    scores = model.scores(page)
    plain = len(set(layout.classes)) <= _PLAIN_CLASSES
    if second_opinion and not plain and _is_unsure(page, scores):
        scores = 0.75 * scores + 0.25 * second_opinion(page.blocks)
    keep = choose(layout, page, scores, plain)
    headline = _headline(page, keep)
    if headline and not plain and declared.is_article() and headline.text in declared.title:
        keep[page.headline] = False
    signposts = post_rules(page, keep) | tab_labels(layout, page, keep)
    main = assemble(layout, page.blocks, keep, signposts)
    return main, None if keep[page.headline] else headline


def choose(layout: Layout, page: Page, scores: Array, plain: bool) -> Array:
    keep = _cut(scores, page.length)
    if plain:
        keep = _plain_choice(layout, page, keep)
        _start_at_headline(page, keep)
    _trust_main(page, keep)
    _keep_repetitive(page, keep)
    _fill_gaps(page, scores, keep)
    _complete_lists(page, scores, keep)
    _keep_own_lists(layout, page, keep)
    _keep_headings(page, scores, keep)
    return keep


def _is_unsure(page: Page, scores: Array) -> bool:
    """True when the model is unsure, or finds almost nothing on a page with prose."""
    mass = scores * page.length
    little = mass.sum() < 150 and (page.prose * page.length * ~page.chrome).sum() > 600
    return bool(little or (mass * scores).sum() < _UNSURE * mass.sum())


def _cut(scores: Array, length: Array) -> Array:
    """A block raises the expected F1 when its chance of being content is over half of that F1."""
    order = np.argsort(-scores, kind="stable")
    mass = (scores * length)[order]
    expected = (2 * np.cumsum(mass) / (np.cumsum(length[order]) + mass.sum())).max()
    # Where the content is clear-cut, the doubtful blocks are mostly not part of it.
    threshold = expected / 2 + max(0, expected - 0.8)
    return np.asarray(scores >= min(threshold, scores.max()))


def _plain_choice(layout: Layout, page: Page, keep: Array) -> Array:
    """The model learned from busy sites, and would take too much from a bare page."""
    own = set(outside_landmarks(layout))
    outside = np.array([block in own for block in page.blocks])
    for index in np.flatnonzero(page.hinted["noscript"] <= 1):
        outside[index] &= not is_placeholder(page.blocks[index])
    unhinted = np.all([page.hinted[name] > 0.9 for name in _FURNITURE], axis=0)
    clean = outside & (unhinted | [block.is_note() for block in page.blocks])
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


def _start_at_headline(page: Page, keep: Array) -> None:
    """On a bare page, links above the one `<h1>` are the menu, and the `<h1>` heads the text."""
    tops = np.flatnonzero(page.level == 1)
    if len(tops) != 1 or not (later := np.flatnonzero(keep & (page.index > tops[0]))).size:
        return
    top = tops[0]
    if page.length[:top].sum() < page.length[later].sum():
        keep[:top] &= page.linked[:top] < 0.7
    # In a banner it names the site, if it is a link or the text has a heading of its own.
    keep[top] |= page.linked[top] < 0.5 and not page.level[later[0]]


def _trust_main(page: Page, keep: Array) -> None:
    """A `<main>` with the headline and some text is not padded out with the site's sidebar."""
    if "main" not in page.outline.tags:
        return
    tags = np.array(page.outline.tags, dtype=object)
    inside = page.outline.nearest(tags == "main") > 0
    if inside[page.headline] and (keep & inside & (page.level == 0)).any():
        beside = (tags == "aside") | (tags == "nav") | (tags == "footer")
        keep &= inside | (page.outline.nearest(beside) == 0)


def _keep_repetitive(page: Page, keep: Array) -> None:
    """Repetition marks boilerplate, unless it is the bulk of the page, as in a log or a litany."""
    bulk = np.bincount(page.path, weights=page.length)[page.path] > 0.6 * page.size[0]
    alike = page.group_mean(page.path, page.seen_before) > 0.7
    keep |= bulk & alike & (page.group_mean(page.path, page.linked) < 0.3) & ~page.chrome


def _fill_gaps(page: Page, scores: Array, keep: Array) -> None:
    """Keep what lies within the content and is unlikely to be an insertion."""
    kept = page.outline.totals(keep * page.length) / page.size
    before, after = np.append(False, keep[:-1]), np.append(keep[1:], False)
    technical = np.array([block.kind in ("code", "table", "formula") for block in page.blocks])
    within = np.maximum(kept[page.around[0]], kept[page.around[1]]) > 0.5
    beside = (within | before | after) & (scores > _TECHNICAL_BESIDE) & (page.linked < 0.7)
    keep |= technical & (beside | (scores > _TECHNICAL))
    set_apart = (
        page.outline.nearest(np.array([t in ("details", "dl") for t in page.outline.tags])) > 0
    )
    set_apart |= [block.is_note() for block in page.blocks]
    amid = np.maximum.accumulate(keep) & np.maximum.accumulate(keep[::-1])[::-1]
    keep |= set_apart & amid & (scores > _TECHNICAL) & (page.linked < 0.5)
    keep |= before & after & (scores > _GAP)


def _complete_lists(page: Page, scores: Array, keep: Array) -> None:
    """A list or a quote with holes would mislead."""
    groups = np.array([block.frames[-1].group if _is_listed(block) else 0 for block in page.blocks])
    keep |= (groups > 0) & (page.group_mean(groups, keep) > 0.6) & (scores > _LIST_ITEM)


def _keep_own_lists(layout: Layout, page: Page, keep: Array) -> None:
    """A list with no class between two kept paragraphs is the author's, even if it is all links."""
    kept = np.flatnonzero(keep)
    for gap in np.flatnonzero(np.diff(kept) > 1):
        start, end = kept[gap], kept[gap + 1]
        first, last = page.blocks[start].node, page.blocks[end].node
        holder = layout.parents[first]
        if end - start < 30 and layout.tags[first] == "p" and holder == layout.parents[last]:
            between = page.blocks[start + 1 : end]
            if any(block.frames for block in between):
                keep[start:end] |= all(_is_bare(layout, block.node, holder) for block in between)


def _is_bare(layout: Layout, node: int, holder: int) -> bool:
    """True when only plain text markup lies between an element and `holder` above it."""
    for _ in range(4):
        if layout.classes[node] or layout.tags[node] not in _TEXT_TAGS:
            return False
        if (node := layout.parents[node]) == holder:
            return True
    return False


def _is_listed(block: Block) -> bool:
    return bool(block.frames) and block.frames[-1].kind != "plain"


def _keep_headings(page: Page, scores: Array, keep: Array) -> None:
    """Content keeps the heading over it."""
    parents = page.around[0]
    for index in np.flatnonzero(page.level[:-1] * ~keep[:-1])[::-1]:
        if keep[index + 1] and not 0 < page.level[index + 1] <= page.level[index]:
            sibling = parents[index] == parents[index + 1] and page.linked[index] < 0.5
            keep[index] = scores[index] > _HEADING or (sibling and page.level[index] > 1)


def _headline(page: Page, keep: Array) -> Block | None:
    index = page.headline
    titled = page.level[index] == 1 and page.in_title[index] > 0.5
    return page.blocks[index] if titled and keep[index + 1 :].any() else None
