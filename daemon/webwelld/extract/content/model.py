"""The trained model: two forests of boosted trees and a table of word weights, run on numpy."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import IO

import numpy as np

from webwelld.extract.content.context import context_columns, word_columns
from webwelld.extract.content.features import Page, matrix
from webwelld.extract.content.outline import Array

# Blocks go through the trees this many at a time, which keeps the work in the CPU's cache.
_BATCH = 128


@dataclass(frozen=True)
class Forest:
    """All trees' nodes in flat arrays.

    A node leads to `child` or, above its threshold, to `child + 1`. A leaf leads to itself.
    """

    roots: Array
    feature: Array
    threshold: Array
    child: Array
    value: Array
    depth: Array

    def predict(self, table: Array) -> Array:
        """The probability for each column of a feature matrix."""
        sums = []
        for start in range(0, table.shape[1], _BATCH):
            batch = table[:, start : start + _BATCH].T
            flat = batch.ravel()
            offsets = np.arange(len(batch)) * batch.shape[1]
            nodes = np.repeat(self.roots[:, None], len(batch), axis=1)
            for _ in range(int(self.depth)):
                above = flat.take(self.feature.take(nodes) + offsets) > self.threshold.take(nodes)
                nodes = self.child.take(nodes) + above
            sums.append(self.value.take(nodes).sum(axis=0))
        return np.asarray(1 / (1 + np.exp(-np.concatenate(sums, dtype=np.float64))))


@dataclass(frozen=True)
class Model:
    first: Forest
    words: Array
    second: Forest

    def scores(self, page: Page) -> Array:
        """The probability that each block of the page is main content."""
        table = matrix(page.columns, len(page.blocks))
        return self.second.predict(second_table(page, table, self.first, self.words))

    def save(self, file: IO[bytes]) -> None:
        arrays = {"words": self.words}
        for name, forest in (("first", self.first), ("second", self.second)):
            arrays |= {f"{name}_{field}": array for field, array in vars(forest).items()}
        np.savez_compressed(file, allow_pickle=False, **arrays)

    @classmethod
    def load(cls, file: IO[bytes]) -> "Model":
        with np.load(file, allow_pickle=False) as arrays:
            first, second = (
                Forest(**{field: arrays[f"{name}_{field}"] for field in Forest.__annotations__})
                for name in ("first", "second")
            )
            return cls(first, arrays["words"], second)


def second_table(page: Page, table: Array, first: Forest, words: Array) -> Array:
    """The first model's features, and below them what follows from its scores."""
    columns = word_columns(page, words) | context_columns(page, first.predict(table))
    return np.vstack((table, matrix(columns, len(page.blocks))))


@cache
def shipped_model() -> Model:
    with files(__package__).joinpath("model.npz").open("rb") as file:
        return Model.load(file)
