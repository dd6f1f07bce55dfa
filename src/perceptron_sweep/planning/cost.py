"""The model of time, memory and disk that cuts jobs, sets their resources and feeds `plan`.

The constants are fitted on the machine of docs/speed.md. `benchmarks/costs.py` checks them.
"""

import math
from collections.abc import Sequence
from typing import Any

from perceptron_sweep.engines import direct
from perceptron_sweep.engines.spectrum import BLOCK
from perceptron_sweep.experiment import Experiment
from perceptron_sweep.model import OBSERVABLES
from perceptron_sweep.storage.cache import Source
from perceptron_sweep.storage.plan import Cost

START = 0.2  # seconds to start Python with NumPy
_BASE = 40  # MB for the same
COPY = 1.5e-9  # seconds a byte, for curves that the last run holds
_HEADER = 50_000  # bytes of a netCDF file with no data


def fill(source: Source) -> Cost:
    """Seconds and disk for one seed of a source, and memory for any number."""
    N, p, inputs, cell = source.ensemble.N, source.ensemble.p, source.ensemble.inputs, source.cell
    n, k = sorted((N, p))
    disk = 8 * math.prod(source.row)
    if cell:
        products = 2 * p * N if cell.input_noise or cell.dynamic_noise == "output" else min(N * N, 2 * p * N)
        step = 5e-7 + 4 * products * (1.2e-10 if products < 2**20 else 2.5e-10) + 2e-8 * N
        step += 2.5e-5 / direct.batch_size(N, p, cell) + 2.2e-8 * p * N * bool(cell.input_noise)
        step += 2e-8 * (p if cell.dynamic_noise == "output" else N) * bool(cell.temperature)
        seconds = 8e-5 + 1e-8 * p * N + 3e-11 * p * N * n + step * direct.step_counts(N, p, cell).sum()
        return Cost(seconds, _BASE + 12 + 8e-6 * N * (p * (7 if cell.input_noise else 3) + N), disk)
    if inputs == "gaussian":
        return Cost(5e-5 + 2e-7 * n + 1.5e-8 * n**2, _BASE + 30, disk)
    gram, draw, width = (7e-12, 6e-10, 4) if inputs == "binary" else (2.4e-11, 4e-9, 8)
    eigenvalues = 2e-8 * n**2 + n**3 * 3.4e-11
    memory = 8 * n * n + max(8 * n * n, (2 if k > BLOCK else 1) * width * n * min(k, BLOCK))
    return Cost(4e-5 + eigenvalues + gram * n * n * k + draw * n * k, _BASE + 5 + 1.15e-6 * memory, disk)


def simulate(experiment: Experiment, i: int, j: int) -> Cost:
    """Seconds and disk for one seed at one N and α, and memory for any number."""
    times, values = experiment.shape[-1], len(OBSERVABLES) * math.prod(experiment.shape[2:])
    if experiment.engine == "direct":
        return Cost(1e-8 * values + 5e-6 * values / times, _BASE + 30, 8 * values)
    modes = min(experiment.axes["N"][i], experiment.p(i, j)) + 2
    thermal, decays = experiment.axes["temperature"][-1] > 0, experiment.shape[2]
    per_mode = (
        times * (decays * (1.1e-8 if thermal else 4e-9) + (1.6e-8 if thermal else 5e-9)) + 5e-8 * decays
    )
    seconds = 6e-5 + modes * per_mode + 6e-9 * values + 6e-8 * decays * times
    return Cost(seconds, _BASE + 25 + min(100, 0.025 * times), 8 * values)


def result(stage: str, experiment: Experiment) -> Cost:
    """For the one job of `aggregate`, `theory`, `compare` or `derive`."""
    points, pairs, seeds = experiment.points, math.prod(experiment.shape[:2]), len(experiment.seeds)
    data, column = experiment.trajectory_bytes, 8 * len(OBSERVABLES) * points
    curves = pairs * experiment.shape[2] * len(experiment.axes.get("input_noise", [0]))
    theory = 1.5e-3 * pairs + curves * (5e-5 + 1e-6 * experiment.shape[-1]) + 5e-8 * points
    match stage:
        case "aggregate":
            seconds = 0.05 + 3e-3 * pairs + 6e-7 * points + 2.5e-9 * data
            return Cost(
                START + seconds, 85 + 1.2e-4 * seeds + min(60, data / 1e7), data + 8 * column + 2 * _HEADER
            )
        case "theory":
            return Cost(START + 0.1 + theory, 70, 2 * column + _HEADER)
        case "compare":
            return Cost(START + 0.25 + 3e-3 * pairs + 4e-7 * points, 90, 6.125 * column + _HEADER)
    seconds = 0.1 + 2e-3 * pairs + 7e-6 * points + 1.2e-9 * data + 4 * theory
    return Cost(START + seconds, 95 + 0.012 * max(experiment.shape[2:]), 4.5 * column + _HEADER)


def plot(figures: Sequence[dict[str, Any]]) -> Cost:
    seconds = 0.0
    for figure in figures:
        where = figure["layers"][0]["where"]
        panels = math.prod(len(where.get(axis, [0])) for axis in figure["panels"])
        seconds += 0.24 + 0.24 * panels
    return Cost(START + 1.3 + seconds, 190, 1.25e5 * seconds)


def report(figures: int) -> Cost:
    return Cost(START + 0.3 + 0.002 * figures, 70 + figures, 1e5 * figures)
