"""The trained model, run on numpy: a first stage scores blocks, and a second corrects it."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import IO

import numpy as np

from webwelld.extract.content.context import context_columns, word_columns
from webwelld.extract.content.features import Page, matrix
from webwelld.extract.content.network import Network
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
            # Every block starts at the same roots, so the first step takes whole rows.
            above = batch.T[self.feature[self.roots]] > self.threshold[self.roots, None]
            nodes = self.child[self.roots, None] + above
            # No index is out of range: "wrap" is only numpy's fastest mode.
            for _ in range(int(self.depth) - 1):
                places = self.feature.take(nodes, mode="wrap")
                places += offsets
                above = flat.take(places, mode="wrap") > self.threshold.take(nodes, mode="wrap")
                nodes = self.child.take(nodes, mode="wrap")
                nodes += above
            sums.append(self.value.take(nodes).sum(axis=0))
        return np.asarray(1 / (1 + np.exp(-np.concatenate(sums, dtype=np.float64))))


@dataclass(frozen=True)
class FirstStage:
    """Scores each block by itself. `words` weighs the hashed words of tags and classes."""

    forest: Forest
    network: Network
    words: Array

    def extend(self, page: Page, table: Array) -> Array:
        """The features in `table`, and below them what follows from this stage's scores."""
        scores = (self.forest.predict(table) + self.network.predict(table)) / 2
        columns = word_columns(page, self.words) | context_columns(page, scores)
        return np.vstack((table, matrix(columns, len(scores))))


@dataclass(frozen=True)
class Model:
    first: FirstStage
    second: Forest

    def scores(self, page: Page) -> Array:
        """The probability that each block of the page is main content."""
        return self.second.predict(self.first.extend(page, matrix(page.columns, len(page.blocks))))

    def save(self, file: IO[bytes]) -> None:
        parts = {"first": self.first.forest, "network": self.first.network, "second": self.second}
        arrays = {
            f"{name}.{field}": array
            for name, part in parts.items()
            for field, array in vars(part).items()
        }
        np.savez_compressed(file, allow_pickle=False, words=self.first.words, **arrays)

    @classmethod
    def load(cls, file: IO[bytes]) -> "Model":
        with np.load(file, allow_pickle=False) as arrays:

            def part(name: str) -> dict[str, Array]:
                prefix = name + "."
                return {key[len(prefix) :]: arrays[key] for key in arrays if key.startswith(prefix)}

            first = FirstStage(Forest(**part("first")), Network(**part("network")), arrays["words"])
            return cls(first, Forest(**part("second")))


@cache
def shipped_model() -> Model:
    with files(__package__).joinpath("model.npz").open("rb") as file:
        return Model.load(file)
