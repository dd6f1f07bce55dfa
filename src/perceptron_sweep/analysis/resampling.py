"""Error bars from resampling seeds, by the Bayesian bootstrap.

Its weights are drawn seed by seed, so seeds can be streamed, and are never 0, so ∞ stays ∞.
"""

import math
from collections.abc import Iterable

import numpy as np

from perceptron_sweep.model import Array

REPLICATES = 100


def replicate_means(chunks: Iterable[Array], random_seed: int) -> Array:
    """The plain mean and then `REPLICATES` reweighted ones, of chunks [seed, ...]."""
    rng = np.random.default_rng(random_seed)
    total, weight = np.zeros(1), np.zeros(1)
    for chunk in chunks:
        weights = rng.standard_exponential((len(chunk), 1 + REPLICATES))
        weights[:, 0] = 1
        with np.errstate(invalid="ignore"):
            total = total + weights.T @ chunk.reshape(len(chunk), -1)
        weight = weight + weights.sum(axis=0)
    return (total / weight[:, None]).reshape(-1, *chunk.shape[1:])


def error_bar(replicates: Array, seeds: int) -> Array:
    """Half the central 68% of the replicates after the first. One seed gives NaN.

    Unlike a standard deviation, it survives a few replicates whose optimum jumps to ∞.
    """
    ordered = np.sort(np.moveaxis(replicates[1:], 0, -1), axis=-1)
    low, high = ordered[..., round(0.16 * REPLICATES) - 1], ordered[..., round(0.84 * REPLICATES)]
    with np.errstate(invalid="ignore"):
        half = np.where(low == high, 0, (high - low) / 2)
    return np.asarray(half * math.sqrt((seeds + 1) / (seeds - 1 or np.nan)))
