"""Whether a mean over seeds agrees with theory. docs/verdict.md gives the rule and its reasons."""

from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from scipy.special import stdtrit

from perceptron_sweep.analysis.large_n import edges
from perceptron_sweep.experiment import Experiment
from perceptron_sweep.model import OBSERVABLES, Array, along

FALSE_ALARM = 1e-3  # nominal, for a whole experiment
FEWEST_SEEDS = 32
_ROUNDING = 1e-10


class Verdict(IntEnum):
    agrees = 0
    disagrees = 1
    untested_undefined = 2
    untested_infinite_limit = 3
    untested_heavy_tails = 4
    untested_limit_only = 5
    untested_too_few_seeds = 6
    untested_expansion_fails = 7


class Judgement(NamedTuple):
    z: Array
    resolution: Array
    verdict: Array
    strain: Array  # the deviation as a share of what the test allows; 0 where untested


def judge(
    experiment: Experiment,
    at: tuple[Any, ...],
    observable: str,
    mean: Array,
    sem: Array,
    limit: Array,
    correction: Array,
) -> Judgement:
    """Judge the cells `at` the index of N, that of α, and a piece of the other axes."""
    i, j, *piece = at
    N, p, seeds = experiment.axes["N"][i], experiment.p(i, j), len(experiment.seeds)
    tests = len(OBSERVABLES) * experiment.points
    grid = {name: along(v, k, mean.ndim) for k, (name, v) in enumerate(experiment.grid(tuple(piece)).items())}
    # The noise that a small eigenvalue x magnifies by 1/x (KH92 eqs. 23 and 49).
    static = (grid["sigma2"] > 0) & (experiment.static_noise != "weights")
    dynamic = (grid["temperature"] > 0) & (experiment.dynamic_noise == "weights")
    amplified = (static | dynamic) & (observable != "training_error")
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        prediction = limit + correction
        cutoff = grid["weight_decay"] + 1 / grid["time"]
        resolved = N * np.sqrt(edges(p / N)[0] + cutoff)  # how many level spacings f varies over
        rare_seeds_rule = (abs(p - N) <= 3) & (p > 0) & amplified & (N * np.sqrt(cutoff) < 3)
        spread = sem * np.sqrt(seeds)
        reasons = {
            Verdict.untested_undefined: np.isnan(limit),
            Verdict.untested_infinite_limit: np.isinf(limit),
            Verdict.untested_heavy_tails: rare_seeds_rule | np.isinf(spread) | (spread > mean + _ROUNDING),
            Verdict.untested_limit_only: grid.get("input_noise", 0) > 0,
            Verdict.untested_too_few_seeds: seeds < FEWEST_SEEDS,
            Verdict.untested_expansion_fails: (resolved < 8) | ~(abs(correction) <= 0.05 * limit),
        }
        quantile = -stdtrit(max(seeds - 1, 1), FALSE_ALARM / (2 * tests))
        # Skewed errors make a low mean come with a low spread, so the error is scaled up to the prediction.
        skew = np.where(sem > 0, np.fmax(1, prediction / mean), 1)
        second_order = 4 * abs(correction) / np.minimum(resolved, N) + 4 * limit / N**2
        tolerance = quantile * sem * skew + second_order + _ROUNDING
        deviation = mean - prediction
        outcome = np.where(abs(deviation) <= tolerance, Verdict.agrees, Verdict.disagrees)
        verdict = np.select(
            [np.broadcast_to(c, mean.shape) for c in reasons.values()], list(reasons), outcome
        )
        # A cell with no randomness in it, such as F at t = 0, has only rounding error for a spread.
        z = deviation / np.maximum(sem, 1e-13 * abs(prediction))
        z[(deviation == 0) & (sem == 0)] = 0
        tested = verdict <= Verdict.disagrees
        resolution = np.where(tested, tolerance / prediction, np.nan)
        return Judgement(
            z, resolution, verdict.astype(np.int8), np.where(tested, abs(deviation) / tolerance, 0)
        )
