"""Turns a page's labelled main text into a target and a weight for each of its blocks."""

from collections import Counter, defaultdict

import numpy as np

from tests.bench.extraction_metrics import grams, phrase, words

# Long blocks decide the score, but headings and short items decide how a page reads.
LENGTH_POWER = 0.7
# The article set is small, and the only one that marks where an article's body ends.
SET_WEIGHTS = {"wcxb": 1.0, "articles": 3.0, "multilingual": 0.4}


def label(sample, page):
    """Targets from 0 to 1, and weights that give each page about the same say."""
    texts = [block.text for block in page.blocks]
    weights = page.length**LENGTH_POWER
    if sample.dataset == "multilingual":
        targets, known = _from_snippets(sample, texts)
        return targets, known * SET_WEIGHTS[sample.dataset] / 6
    targets = _from_text(sample.text or "", texts)
    found = sum(target * len(words(text)) for target, text in zip(targets, texts, strict=True))
    if found < 0.3 * len(words(sample.text or "")) or not found:
        # The labelled text is not in the saved page, which therefore teaches nothing.
        return targets, weights * 0
    scale = targets @ weights + 0.15 * weights.sum()
    return targets, weights * SET_WEIGHTS[sample.dataset] / scale


def _from_snippets(sample, texts):
    phrases = [phrase(text) for text in texts]
    targets, known = np.zeros(len(texts)), np.zeros(len(texts))
    for target, snippets in ((0, sample.unwanted), (1, sample.wanted)):
        for snippet in filter(None, map(phrase, snippets)):
            places = [index for index, text in enumerate(phrases) if snippet in text]
            if places and (not target or len(places) == 1):
                targets[places], known[places] = target, 1 / len(places)
    return targets, known


def _from_text(truth, texts):
    tokens = [words(text) for text in texts]
    wanted = words(truth)
    triples = set(grams(wanted, 3))
    lines = Counter(map(phrase, truth.split("\n")))
    stream = [token for block in tokens for token in block]
    # Triples that cross block borders settle the blocks that are too short to have their own.
    covered = np.zeros(len(stream) + 2, dtype=bool)
    for start, triple in enumerate(grams(stream, 3)):
        if triple in triples:
            covered[start : start + 3] = True
    targets = np.zeros(len(texts))
    copies = defaultdict(list)
    position = 0
    for index, block in enumerate(tokens):
        if block:
            targets[index] = covered[position : position + len(block)].mean()
            if " ".join(block) in lines:
                targets[index] = 1
            copies[" ".join(block)].append(index)
        position += len(block)
    targets = np.clip((targets - 0.2) / 0.6, 0, 1)
    _drop_surplus(targets, copies, f" {'  '.join(wanted)} ", [len(block) for block in tokens])
    for index in range(1, len(texts) - 1):
        if not tokens[index]:
            targets[index] = min(targets[index - 1], targets[index + 1])
    return targets


def _drop_surplus(targets, copies, truth, sizes):
    """A repeated text counts only as often as the label has it, where its company is best."""
    sizes = np.minimum(sizes, 30) + 1.0
    alone = np.ones(len(targets))
    for places in copies.values():
        alone[places] = 1 / len(places)
    kernel = np.array([1, 2, 3, 4, 0, 4, 3, 2, 1])
    company = np.convolve(targets * sizes * alone, kernel)[4:-4] / (
        np.convolve(sizes, kernel)[4:-4] + 1
    )
    for text, places in copies.items():
        if not targets[places].any():
            continue
        if len(places) > 1:
            allowed = max(1, truth.count(f" {text.replace(' ', '  ')} "))
            ranked = sorted(places, key=lambda index: -round(company[index] + targets[index], 1))
            targets[ranked[allowed:]] = 0
        # A menu entry may match the text by chance.
        if text.count(" ") < 4:
            targets[[index for index in places if company[index] < 0.03]] = 0
