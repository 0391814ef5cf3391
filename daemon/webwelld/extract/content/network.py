"""A network with one hidden layer. Its errors differ from the trees', so their mean beats both."""

from dataclasses import dataclass

import numpy as np

from webwelld.extract.content.outline import Array

# OpenBLAS does a product this small on the calling thread, and wakes no others to spin.
_PRODUCT = 1 << 18


@dataclass(frozen=True)
class Network:
    scale: Array
    centre: Array
    spread: Array
    hidden: Array
    hidden_bias: Array
    output: Array
    output_bias: Array

    def inputs(self, table: Array) -> Array:
        """A feature matrix squashed to a common range, with one row for each block."""
        squashed = (np.arcsinh(table.T / self.scale) - self.centre) / self.spread
        return np.ascontiguousarray(np.clip(squashed, -4, 4))

    def predict(self, table: Array) -> Array:
        """The probability for each column of a feature matrix."""
        inputs, step = self.inputs(table), _PRODUCT // self.hidden.size
        parts = [
            inputs[start : start + step] @ self.hidden for start in range(0, len(inputs), step)
        ]
        active = np.maximum(np.concatenate(parts) + self.hidden_bias, 0)
        logits = (active * self.output).sum(axis=1, dtype=np.float64) + self.output_bias
        return np.asarray(1 / (1 + np.exp(-np.clip(logits, -20, 20))))
