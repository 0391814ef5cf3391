"""Fits the model's small network with AdamW, in numpy."""

import numpy as np
from scipy import special

from webwelld.extract.content.network import Network

UNITS = 64
STEPS = 3000
BATCH = 256
RATE = 0.003
# Labels are noisy and there are few sites, so heavy regularisation generalises best.
DROPOUT = 0.4
DECAY = 0.5


def fit_network(table, targets, weights, seed):
    """`table` has one column for each block. Blocks are drawn in proportion to their weights."""
    random = np.random.default_rng(seed)
    chances = weights / weights.sum()
    typical = table[:, random.choice(len(targets), 40_000, p=chances)]
    scale = np.array([np.median(row[row > 0]) if row.any() else 1 for row in np.abs(typical)], "f4")
    squashed = np.arcsinh(typical.T / scale)
    network = Network(
        scale=scale,
        centre=squashed.mean(axis=0),
        spread=squashed.std(axis=0) + 0.1,
        hidden=random.standard_normal((len(table), UNITS), "f4") / len(table) ** 0.5,
        hidden_bias=np.zeros(UNITS, "f4"),
        output=random.standard_normal(UNITS, "f4") * 0.05,
        output_bias=np.zeros(1, "f4"),
    )
    inputs, targets = network.inputs(table), targets.astype("f4")
    learned = (network.hidden, network.hidden_bias, network.output, network.output_bias)
    moments = [(np.zeros_like(array), np.zeros_like(array)) for array in learned]
    for step, rows in enumerate(random.choice(len(targets), (STEPS, BATCH), p=chances)):
        batch = inputs[rows] * (random.random((BATCH, len(table)), "f4") > DROPOUT) / (1 - DROPOUT)
        active = np.maximum(batch @ network.hidden + network.hidden_bias, 0)
        logits = active @ network.output + network.output_bias
        errors = (special.expit(logits) - targets[rows]) / BATCH
        blame = np.outer(errors, network.output) * (active > 0)
        slopes = (batch.T @ blame, blame.sum(axis=0), errors @ active, errors.sum(keepdims=True))
        rate = RATE * (1 - step / STEPS)
        for array, slope, (mean, square) in zip(learned, slopes, moments, strict=True):
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope**2 - square)
            array -= rate * (mean / (np.sqrt(square) + 1e-7) + DECAY * array)
    return network
