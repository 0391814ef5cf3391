"""Trains the main-content model: python -m tests.bench.train DATA_FOLDER

The second forest must learn from first scores as they are on unseen sites. So the first stage is
also trained once without each fold, and scores that fold's pages for the second.
"""

import argparse
from dataclasses import dataclass
from pathlib import Path

import lightgbm
import numpy as np
from scipy import optimize, sparse, special
from w3lib.encoding import html_to_unicode

from tests.bench.corpus import FOLDS, load
from tests.bench.train_labels import label
from tests.bench.train_network import fit_network
from webwelld.extract import content
from webwelld.extract.content.context import word_entries
from webwelld.extract.content.features import Page, matrix
from webwelld.extract.content.model import FirstStage, Forest, Model
from webwelld.extract.content.names import BUCKETS
from webwelld.extract.metadata import declared_by
from webwelld.extract.parse import parse
from webwelld.extract.shells import layout_of

SEED = 7
COMMON = {
    "objective": "cross_entropy",
    "max_bin": 63,
    "min_data_in_leaf": 60,
    "min_sum_hessian_in_leaf": 30,
    "lambda_l2": 200,
    "feature_fraction": 0.15,
    "use_missing": False,
    "seed": SEED,
    "deterministic": True,
    "force_col_wise": True,
    "num_threads": 1,
    "verbose": -1,
}
FIRST = COMMON | {"num_iterations": 80, "learning_rate": 0.14, "num_leaves": 48, "max_depth": 6}
SECOND = COMMON | {"num_iterations": 130, "learning_rate": 0.07, "num_leaves": 40, "max_depth": 6}
WORD_PENALTY = 0.15
# Blocks lighter than this are sampled, and weighted up to it.
LIGHTEST = 0.004


@dataclass
class Example:
    """One page. `rows` are the blocks that are trained on."""

    fold: int
    page: Page
    table: np.ndarray
    rows: np.ndarray
    targets: np.ndarray
    weights: np.ndarray
    words: sparse.csr_matrix


def example_of(sample):
    source = sample.source()
    root = parse(html_to_unicode(source.content_type, source.body)[1])
    layout, _ = layout_of(root)
    if not any(block.text for block in layout.blocks):
        return None
    page = Page(layout, declared_by(root), source.url)
    targets, weights = label(sample, page)
    chance = np.random.default_rng([SEED, *sample.id.encode()]).random(len(weights))
    rows = np.flatnonzero(chance * LIGHTEST < weights)
    table = matrix(page.columns, len(page.blocks))
    weights = np.maximum(weights[rows], LIGHTEST)
    return Example(sample.fold, page, table, rows, targets[rows], weights, _word_rows(page, rows))


def _word_rows(page, rows):
    tree = page.outline
    styles, buckets, scale = word_entries(page)
    shape = (len(tree.words), BUCKETS)
    own = sparse.csr_matrix((np.ones(len(styles)), (styles, buckets)), shape=shape)[tree.style]
    inside = (tree.start <= rows[:, None]) & (rows[:, None] < tree.end)
    return sparse.csr_matrix(inside * scale) @ own


def fit_words(examples):
    """Logistic regression on the hashed tag and class words of each block's ancestors."""
    table = sparse.vstack([example.words for example in examples], format="csr")
    targets = np.concatenate([example.targets for example in examples])
    weights = np.concatenate([example.weights for example in examples])

    def loss(vector):
        logits = table @ vector[1:] + vector[0]
        errors = weights * (special.expit(logits) - targets)
        value = weights @ (np.logaddexp(0, logits) - targets * logits)
        slope = np.concatenate(([errors.sum()], table.T @ errors + 2 * WORD_PENALTY * vector[1:]))
        return value + WORD_PENALTY * vector[1:] @ vector[1:], slope

    start = np.zeros(BUCKETS + 1)
    best = optimize.minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 60})
    return best.x[1:].astype(np.float32)


def stacked(examples, tables):
    """The features, targets and weights of all the examples' rows."""
    return (
        np.hstack([t[:, e.rows] for e, t in zip(examples, tables, strict=True)]),
        np.concatenate([example.targets for example in examples]),
        np.concatenate([example.weights for example in examples]),
    )


def fit_forest(settings, table, targets, weights):
    rows = table.T
    data = lightgbm.Dataset(rows, targets, weight=weights / weights.mean(), params=settings)
    forest = forest_of(booster := lightgbm.train(settings, data))
    np.testing.assert_allclose(forest.predict(rows[:500].T), booster.predict(rows[:500]), atol=1e-4)
    return forest


def forest_of(booster):
    """LightGBM's trees as flat arrays, breadth first so that siblings are neighbours."""
    queue = [(tree["tree_structure"], 0) for tree in booster.dump_model()["tree_info"]]
    roots = np.arange(len(queue))
    nodes = []
    for index, (node, depth) in enumerate(queue):
        if "leaf_value" in node:
            nodes.append((0, np.inf, index, node["leaf_value"]))
        else:
            nodes.append((node["split_feature"], node["threshold"], len(queue), 0))
            queue += [(node["left_child"], depth + 1), (node["right_child"], depth + 1)]
    feature, exact, child, value = map(np.array, zip(*nodes, strict=True))
    # Rounding a threshold down keeps every float32 feature on its own side of it.
    threshold = exact.astype(np.float32)
    threshold = np.where(threshold > exact, np.nextafter(threshold, -np.inf), threshold)
    return Forest(
        roots, feature, threshold, child, value.astype(np.float32), np.array(queue[-1][1])
    )


class Trainer:
    """Trains models without chosen folds, sharing the first stages that they have in common."""

    def __init__(self, samples):
        examples = map(example_of, samples)
        self.examples = [example for example in examples if example and len(example.rows)]
        self.first_stages = {}

    def first_stage(self, without):
        if without not in self.first_stages:
            used = [example for example in self.examples if example.fold not in without]
            data = stacked(used, (example.table for example in used))
            self.first_stages[without] = FirstStage(
                fit_forest(FIRST, *data), fit_network(*data, SEED), fit_words(used)
            )
        return self.first_stages[without]

    def model(self, held_out=None):
        """A model no part of which has seen the fold `held_out`."""
        without = frozenset() if held_out is None else frozenset({held_out})
        used = [example for example in self.examples if example.fold not in without]
        stages = {fold: self.first_stage(without | {fold}) for fold in set(range(FOLDS)) - without}
        tables = (stages[e.fold].extend(e.page, e.table) for e in used)
        return Model(self.first_stage(without), fit_forest(SECOND, *stacked(used, tables)))


def main():
    parser = argparse.ArgumentParser(description="Train the main-content model.")
    parser.add_argument("data", help="the folder that holds pages/")
    parser.add_argument("--output", default=Path(content.__file__).with_name("model.npz"))
    parser.add_argument("--held-out", type=Path, help="also write a model without each fold here")
    arguments = parser.parse_args()
    trainer = Trainer(load(arguments.data))
    outputs = {None: arguments.output}
    if arguments.held_out:
        arguments.held_out.mkdir(parents=True, exist_ok=True)
        outputs |= {fold: arguments.held_out / f"without-{fold}.npz" for fold in range(FOLDS)}
    for fold, path in outputs.items():
        model = trainer.model(fold)
        with open(path, "wb") as file:
            model.save(file)


if __name__ == "__main__":
    main()
