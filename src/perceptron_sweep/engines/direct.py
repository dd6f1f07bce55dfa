"""The learning equation (KH92 eq. 2) integrated in weight space, with real inputs, targets and noise.

    dw/dt = Xᵀ(ζ − Xw/√N)/√N − λw + dynamic noise

It uses no spectrum and no closed form, so it checks the spectral engine and the theory. The method is
the classical Runge–Kutta rule. Within a step, white noise enters as its best straight line (its first
two Legendre coefficients), which keeps the rule of fourth order in the weak sense. Input noise is sampled
exactly at the rule's nodes, and gives second order.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from perceptron_sweep.engines.draws import Ensemble, entries

_Array = NDArray[Any]
STEP = 0.5  # the step times the fastest rate; the rule is stable up to 2.78
_BATCH = 2**17  # matrix entries that are integrated side by side, to stay in cache
_DRAWN_AHEAD = 2**19


@dataclass(frozen=True)
class Cell:
    """The settings of one trajectory, but for its ensemble and seed."""

    static_noise: str
    dynamic_noise: str
    time: tuple[float, ...]
    weight_decay: float
    sigma2: float
    temperature: float
    init_scale: float
    input_noise: float = 0.0
    input_noise_rate: float = 0.0


class Problem(NamedTuple):
    """Realisations, seed first. Vectors are columns."""

    inputs: _Array  # X/√N
    teacher: _Array
    targets: _Array
    start: _Array


def step_counts(N: int, p: int, cell: Cell, step: float = STEP) -> _Array:
    """The number of steps from each recorded time to the next. It depends on no draw.

    The largest singular value of X exceeds √N + √p + 2 in few seeds, and never by the factor of 2.9
    that would make the rule unstable. The rate allowed for grows with λ only by doubling, so that
    neighbouring values of λ share their steps, and with them their path of dynamic noise.
    """
    largest = (1 + cell.input_noise) * (1 + (math.sqrt(p) + 2) / math.sqrt(N)) ** 2
    needed = largest + 2 * cell.weight_decay  # λ counts twice, as it speeds every mode and not just the top
    rate = 1.5 * largest * 2 ** max(0, math.ceil(math.log2(needed / (1.5 * largest))))
    if cell.input_noise:
        rate = max(rate, cell.input_noise_rate)
    return np.asarray(np.ceil(np.diff(cell.time) * rate / step))


def batch_size(N: int, p: int, cell: Cell) -> int:
    return max(1, _BATCH // (N * max(N, p) * (4 if cell.input_noise else 1)))


def trajectories(ensemble: Ensemble, cell: Cell, seeds: Sequence[int], step: float = STEP) -> _Array:
    """The observables as [seed, observable, time]."""
    size = batch_size(ensemble.N, ensemble.p, cell)
    batches = [seeds[start : start + size] for start in range(0, len(seeds), size)]
    return np.concatenate([_integrate(ensemble, cell, batch, step) for batch in batches])


def draw_problem(ensemble: Ensemble, cell: Cell, seeds: Sequence[int]) -> Problem:
    N, p, sigma = ensemble.N, ensemble.p, math.sqrt(cell.sigma2)
    problems = []
    for seed in seeds:
        rng = ensemble.stream("problem", seed)
        inputs = entries(ensemble.inputs, rng, p, N).astype(float) / math.sqrt(N)
        teacher, start = rng.standard_normal((2, N, 1))
        teacher *= math.sqrt(N) / np.linalg.norm(teacher)
        match cell.static_noise:
            case "output":
                targets = inputs @ teacher + sigma * rng.standard_normal((p, 1))
            case "input":
                targets = (inputs + sigma * rng.standard_normal((p, N)) / math.sqrt(N)) @ teacher
            case "weights":
                targets = inputs @ (teacher + sigma * rng.standard_normal((N, 1)))
        problems.append((inputs, teacher, targets, cell.init_scale * start))
    return Problem(*map(np.array, zip(*problems, strict=True)))


def _normals(
    ensemble: Ensemble, purpose: str, seeds: Sequence[int], shape: tuple[int, ...], count: int
) -> Iterator[_Array]:
    """`count` arrays [seed, *shape], each seed's from its own stream."""
    streams = [ensemble.stream(purpose, seed) for seed in seeds]
    ahead = max(1, _DRAWN_AHEAD // max(1, len(seeds) * math.prod(shape)))
    for start in range(0, count, ahead):
        block = np.empty((len(seeds), min(ahead, count - start), *shape))
        for own, rng in zip(block, streams, strict=True):
            rng.standard_normal(out=own)
        yield from block.swapaxes(0, 1)


def _integrate(ensemble: Ensemble, cell: Cell, seeds: Sequence[int], step: float) -> _Array:
    N, p = ensemble.N, ensemble.p
    X, teacher, targets, w = draw_problem(ensemble, cell, seeds)
    counts = step_counts(N, p, cell, step).astype(int)
    on_output = cell.dynamic_noise == "output"
    white = _normals(ensemble, "dynamic noise", seeds, (2, p if on_output else N, 1), counts.sum())
    fresh = _normals(ensemble, "input noise", seeds, (p, N), 2 * counts.sum() + 1)
    blur = math.sqrt(cell.input_noise / N)
    # With fixed inputs and no noise on the targets, one product with XᵀX does for two with X.
    fixed = not blur and not (on_output and cell.temperature) and 2 * p > N
    A, drive = (X.mT @ X, X.mT @ targets) if fixed else (X, targets)

    def velocity(w: _Array, seen: _Array, noise: Any) -> Any:
        """`seen` is X as the pupil sees it, in both its output and its update (KH92 §5.1)."""
        if fixed:
            return drive - A @ w - cell.weight_decay * w + noise
        if on_output:
            return seen.mT @ (targets + noise - seen @ w) - cell.weight_decay * w
        return seen.mT @ (targets - seen @ w) - cell.weight_decay * w + noise

    def later(seen: _Array, wait: float) -> Any:
        """The exact step of the input noise (KH92 eq. 43)."""
        if not blur:
            return seen
        keep = math.exp(-cell.input_noise_rate * wait)
        return X + keep * (seen - X) + blur * math.sqrt(1 - keep**2) * next(fresh)

    def measure(w: _Array) -> list[_Array]:
        vectors = [(teacher - w, N), (targets - X @ w, p or np.nan), (w, N)]
        return [(vector**2).sum(axis=(1, 2)) / count for vector, count in vectors]

    seen = X + blur * next(fresh) if blur else X
    mean: Any = 0.0
    tilt: Any = 0.0
    records = [measure(w)]
    for interval, count in zip(np.diff(cell.time), counts, strict=True):
        h = interval / count
        for _ in range(count):
            if cell.temperature:
                mean, tilt = math.sqrt(2 * cell.temperature / h) * next(white).swapaxes(0, 1)
                tilt = math.sqrt(3) * tilt
            k1 = velocity(w, seen, mean - tilt)
            seen = later(seen, h / 2)
            k2 = velocity(w + h / 2 * k1, seen, mean)
            k3 = velocity(w + h / 2 * k2, seen, mean)
            seen = later(seen, h / 2)
            k4 = velocity(w + h * k3, seen, mean + tilt)
            w = w + h / 6 * (k1 + 2 * (k2 + k3) + k4)
        records.append(measure(w))
    return np.array(records).T
