"""The `derive` job: derived.nc, from the simulation's mean curves and, apart from them, from theory."""

import itertools
import math
from collections.abc import Iterator, Mapping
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
        for i, j in itertools.product(*map(range, experiment.shape[:2])):
            for axis in ("time", "weight_decay"):
                for piece in _lines(experiment, axis):
                    rest = [
                        cut
                        for other, cut in zip(list(experiment.axes)[2:], piece, strict=True)
                        if other != axis
                    ]
                    for variable, values in _derive(experiment, trajectories, i, j, piece, axis):
                        file[variable][i, j, *(piece if values.ndim == len(piece) else rest)] = values


def _add_variables(file: Any, experiment: Experiment) -> None:
    for name, quantity in DERIVED.items():
        axes = [axis for axis in experiment.axes if axis != OPTIMISED_OVER.get(name)]
        for suffix, meaning in _MEANINGS.items():
            netcdf.add_variable(file, f"{name}_{suffix}", axes, f"{quantity.long_name}: {meaning}")
            if name.startswith("best_") and suffix != "error":
                long_name = f"{quantity.long_name} {meaning}: where it lies on the grid"
                netcdf.add_variable(file, f"{name}_{suffix}_edge", axes, long_name, curves.Edge)


def _lines(experiment: Experiment, axis: str) -> Iterator[Piece]:
    """Pieces of the cell axes and time that hold the whole of `axis`."""
    k, shape = list(experiment.axes).index(axis) - 2, experiment.shape[2:]
    for piece in pieces(shape[:k] + shape[k + 1 :], _POINTS // shape[k]):
        yield (*piece[:k], slice(0, shape[k]), *piece[k:])


def _derive(
    experiment: Experiment, trajectories: Any, i: int, j: int, piece: Piece, axis: str
) -> Iterator[tuple[str, Array]]:
    """The variables that come from curves along `axis`, by name."""
    grid, seeds = experiment.grid(piece), len(experiment.seeds)
    alpha, k = experiment.p(i, j) / experiment.axes["N"][i], list(grid).index(axis) - len(grid)

    def means(observable: str) -> Array:
        step = max(1, _CHUNK // max(math.prod(extent(piece)), 128))
        at = ((i, j, *piece[:-1], slice(start, start + step), piece[-1]) for start in range(0, seeds, step))
        chunks = (np.moveaxis(trajectories[observable][index], -2, 0) for index in at)
        return replicate_means(chunks, experiment.random_seed)

    F = means("generalization_error")
    fine = curves.subdivided(grid[axis], _FINER)
    fine_F, _, fine_Q = predict(experiment, alpha, grid | {axis: fine})[0]
    simulation = _optimum(axis, grid[axis], np.moveaxis(F, k, -1))
    theory = _optimum(axis, fine, np.moveaxis(fine_F, k, -1))
    if axis == "time":
        time, on_grid = grid["time"], np.searchsorted(fine, grid["time"])
        final = F[..., -1] if time[-1] == np.inf else np.full(F.shape[:-1], np.nan)
        simulation |= _along_time(time, F, means("weight_norm"), final)
        final = predict(experiment, alpha, grid | {"time": np.array([np.inf])})[0, 0, ..., 0]
        theory |= _along_time(time, fine_F[..., on_grid], fine_Q[..., on_grid], final)
    for name, replicates in simulation.items():
        yield name.format("simulation"), replicates[0]
        yield name.format("theory"), theory[name]
        if not name.endswith("edge"):
            yield name.format("error"), error_bar(replicates, seeds)


def _optimum(axis: str, values: Array, F: Array) -> dict[str, Array]:
    names = f"best_{axis}_{{}}", f"error_at_best_{axis}_{{}}", f"best_{axis}_{{}}_edge"
    return dict(zip(names, curves.optimum(values, F), strict=True))


def _along_time(time: Array, F: Array, Q: Array, final: Array) -> Mapping[str, Array]:
    rate = curves.decay_rate(time, F, final)
    values = {"decay_rate": rate, "decay_exponent": rate * time} | curves.alignment(F, Q)
    return {f"{name}_{{}}": value for name, value in values.items()}
