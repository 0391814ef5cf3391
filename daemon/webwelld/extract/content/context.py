"""What the second model adds: how the first scores fall around each block."""

from itertools import chain

import numpy as np

from webwelld.extract.content.features import Columns, Page, distance, shifted, window
from webwelld.extract.content.outline import Array


def word_entries(page: Page) -> tuple[Array, Array, Array]:
    """The hashed words of each style as (style, bucket) pairs, and each element's weight.

    An element around the whole page tells no block from another, so its words weigh nothing.
    """
    tree = page.outline
    counts = np.array([len(buckets) for buckets in tree.words])
    styles = np.repeat(np.arange(len(counts)), counts)
    buckets = np.fromiter(chain.from_iterable(tree.words), dtype=np.int64, count=len(styles))
    return styles, buckets, (1 - page.share) / np.sqrt(counts)[tree.style]


def word_columns(page: Page, weights: Array) -> Columns:
    """What the learned weights of tag and class words say, over all of a block's ancestors."""
    tree = page.outline
    styles, buckets, scale = word_entries(page)
    own = np.bincount(styles, weights[buckets])[tree.style] * scale
    total = tree.inherit(own, np.add)[tree.owner]
    return {
        "words": total,
        "words_relative": total - (total @ page.length) / page.size[0],
        "words_worst": tree.inherit(own, np.minimum)[tree.owner],
        "words_best": tree.inherit(own, np.maximum)[tree.owner],
        "words_own": own[tree.owner],
    }


def context_columns(page: Page, scores: Array) -> Columns:
    tree, length, index = page.outline, page.length, page.index
    mass = scores * length
    total = max(1.0, mass.sum())
    columns: Columns = {"score": scores, "mass": total, "sure": (mass @ scores) / total}
    columns["score_relative"] = scores - (mass @ scores) / total
    for step in (-2, -1, 1, 2):
        columns[f"score{step}"] = shifted(scores, step)
    for back, ahead in ((4, 0), (0, 4), (15, 0), (0, 15)):
        size = window(length, back, ahead) - length + 1
        columns[f"near{back}_{ahead}"] = (window(mass, back, ahead) - mass) / size
    columns["mass_before"] = (np.cumsum(mass) - mass) / total
    columns["mass_after"] = 1 - np.cumsum(mass) / total
    inside = tree.totals(mass)
    for level, node in enumerate([*page.around, page.record]):
        columns[f"up{level}_score"] = (inside[node] - mass) / (page.size[node] - length + 1)
        columns[f"up{level}_mass"] = inside[node] / total
    columns["path_score"] = page.group_mean(page.path, scores)
    columns["path_mass"] = np.bincount(page.path, weights=mass)[page.path] / total
    columns["section_score"] = page.group_mean(page.section, scores)
    columns["heading_score"] = scores[np.maximum.accumulate(np.where(page.level > 0, index, 0))]
    columns["copy_score"] = np.where(page.copy > 0, scores[index - page.copy], -1)
    columns["topic"] = page.letters.share_with(scores)
    columns["topic_relative"] = columns["topic"] - (mass @ columns["topic"]) / total
    columns["section_topic"] = page.group_mean(page.section, np.asarray(columns["topic_relative"]))

    # The one element that would best stand for the main content.
    fit = 2 * inside / (page.size + total)
    best = int(len(fit) - 1 - np.argmax(fit[::-1]))
    columns["fit"] = fit[best]
    columns["from_fit"] = distance(index, tree.start[best], tree.end[best])
    columns["depth_from_fit"] = tree.depth[tree.outer[tree.owner]] - tree.depth[best]
    core = tree.nearest(inside > 0.5 * total)
    columns["core_score"] = inside[core] / page.size[core]
    columns["core_mass"] = inside[core] / total
    columns["depth_from_core"] = tree.depth[tree.outer[tree.owner]] - tree.depth[core]
    # The largest element around the block that is still apart from the bulk of the content.
    apart = (inside <= 0.5 * total) & (inside[tree.parent] > 0.5 * total)
    branch = tree.nearest(apart)
    columns["branch_score"] = inside[branch] / page.size[branch]
    columns["branch_mass"] = inside[branch] / total
    columns["branch_count"] = (tree.end - tree.start)[branch]
    strong = (scores > 0.6) & (length > 60)
    last = np.maximum.accumulate(np.where(strong, index, -1000))
    following = np.minimum.accumulate(np.where(strong, index, len(index) + 1000)[::-1])[::-1]
    columns["since_strong"] = np.minimum(200, index - np.concatenate(([-1000], last[:-1])))
    columns["until_strong"] = np.minimum(200, np.append(following[1:], len(index) + 1000) - index)
    return columns
