"""The `derive` job: derived.nc, from the simulation's mean curves and, apart from them, from theory."""

import itertools
import math
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np

from perceptron_sweep.analysis import curves
from perceptron_sweep.analysis.large_n import predict
from perceptron_sweep.analysis.resampling import error_bar, replicate_means
from perceptron_sweep.experiment import Experiment, Piece
from perceptron_sweep.model import DERIVED, OPTIMISED_OVER, Array
from perceptron_sweep.storage import netcdf
from perceptron_sweep.storage.pieces import extent, pieces
from perceptron_sweep.storage.plan import Job, Plan

_POINTS = 2**11  # each comes with a hundred replicates
_THEORY_POINTS = 2**14
_CHUNK = 2**19
_FINER = 4  # theory's optimum is sought on a grid this many times finer
_MEANINGS = {
    "simulation": "from the mean curve",
    "error": "error bar from resampling seeds",
    "theory": "from the large-N limit",
}


def run(plan: Plan, job: Job, threads: int) -> None:
    experiment, name = plan.experiments[job.name], job.name
    (path,) = plan.outputs(job.stage, name)
    with (
        netcdf.open_current(
            plan.outputs("aggregate", name)[0], plan.fingerprint("aggregate", name)
        ) as trajectories,
        netcdf.create(path, experiment, plan.fingerprint(job.stage, name), "what the curves imply") as file,
    ):
        _add_variables(file, experiment)
        sides: list[tuple[Any, int]] = [
            (partial(_from_simulation, trajectories), _POINTS),
            (_from_theory, _THEORY_POINTS),
        ]
        pairs = itertools.product(*map(range, experiment.shape[:2]))
        for (i, j), axis, (derive, points) in itertools.product(pairs, ("time", "weight_decay"), sides):
            k = list(experiment.axes).index(axis) - 2
            for piece in _lines(experiment.shape[2:], k, points):
                for variable, values in derive(experiment, i, j, piece, axis):
                    at = piece if values.ndim == len(piece) else piece[:k] + piece[k + 1 :]
                    file[variable][i, j, *at] = values


def _add_variables(file: Any, experiment: Experiment) -> None:
    for name, quantity in DERIVED.items():
        axes = [axis for axis in experiment.axes if axis != OPTIMISED_OVER.get(name)]
        for suffix, meaning in _MEANINGS.items():
            netcdf.add_variable(file, f"{name}_{suffix}", axes, f"{quantity.long_name}: {meaning}")
            if name.startswith("best_") and suffix != "error":
                long_name = f"{quantity.long_name} {meaning}: where it lies on the grid"
                netcdf.add_variable(file, f"{name}_{suffix}_edge", axes, long_name, curves.Edge)


def _lines(shape: tuple[int, ...], k: int, points: int) -> Iterator[Piece]:
    """Pieces that hold the whole of the k-th axis."""
    for piece in pieces(shape[:k] + shape[k + 1 :], points // shape[k]):
        yield (*piece[:k], slice(0, shape[k]), *piece[k:])


def _from_simulation(
    trajectories: Any, experiment: Experiment, i: int, j: int, piece: Piece, axis: str
) -> Iterator[tuple[str, Array]]:
    """The variables that come from the mean curves along `axis`, by name."""
    grid, seeds = experiment.grid(piece), len(experiment.seeds)

    def means(observable: str) -> Array:
        step = max(1, _CHUNK // max(math.prod(extent(piece)), 128))
        at = ((i, j, *piece[:-1], slice(start, start + step), piece[-1]) for start in range(0, seeds, step))
        chunks = (np.moveaxis(trajectories[observable][index], -2, 0) for index in at)
        return replicate_means(chunks, experiment.random_seed)

    F = means("generalization_error")
    found = _optimum(grid, axis, F)
    if axis == "time":
        final = F[..., -1] if grid["time"][-1] == np.inf else np.full(F.shape[:-1], np.nan)
        found |= _along_time(grid["time"], F, means("weight_norm"), final)
    for name, replicates in found.items():
        yield name.format("simulation"), replicates[0]
        if not name.endswith("edge"):
            yield name.format("error"), error_bar(replicates, seeds)


def _from_theory(
    experiment: Experiment, i: int, j: int, piece: Piece, axis: str
) -> Iterator[tuple[str, Array]]:
    grid, alpha = experiment.grid(piece), experiment.p(i, j) / experiment.axes["N"][i]
    fine = grid | {axis: curves.subdivided(grid[axis], _FINER)}
    F, _, Q = predict(experiment, alpha, fine)[0]
    found = _optimum(fine, axis, F)
    if axis == "time":
        on_grid = np.searchsorted(fine["time"], grid["time"])
        final = predict(experiment, alpha, grid | {"time": np.array([np.inf])})[0, 0, ..., 0]
        found |= _along_time(grid["time"], F[..., on_grid], Q[..., on_grid], final)
    return ((name.format("theory"), values) for name, values in found.items())


def _optimum(grid: Mapping[str, Array], axis: str, F: Array) -> dict[str, Array]:
    names = f"best_{axis}_{{}}", f"error_at_best_{axis}_{{}}", f"best_{axis}_{{}}_edge"
    best = curves.optimum(grid[axis], np.moveaxis(F, list(grid).index(axis) - len(grid), -1))
    return dict(zip(names, best, strict=True))


def _along_time(time: Array, F: Array, Q: Array, final: Array) -> Mapping[str, Array]:
    rate = curves.decay_rate(time, F, final)
    values = {"decay_rate": rate, "decay_exponent": rate * time} | curves.alignment(F, Q)
    return {f"{name}_{{}}": value for name, value in values.items()}
