"""The `aggregate` job: one pass over the shards writes trajectories.nc and statistics.nc."""

import itertools
import math
import threading
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from perceptron_sweep.analysis.statistics import STATISTICS, summarise
from perceptron_sweep.experiment import Experiment, Piece
from perceptron_sweep.model import OBSERVABLES
from perceptron_sweep.storage import netcdf, shards
from perceptron_sweep.storage.pieces import extent, pieces
from perceptron_sweep.storage.plan import Job, Plan
from perceptron_sweep.storage.previous import add_checksums, checksums

_TASK_POINTS = 2**14  # statistics are written this many at a time, since each write has a fixed cost
_CHUNK_SEEDS = 2**12


def run(plan: Plan, job: Job, threads: int) -> None:
    experiment, fingerprint = plan.experiments[job.name], plan.fingerprint(job.stage, job.name)
    simulated = {plan.outputs("simulate", plan.jobs[key].name)[0]: plan.jobs[key].work for key in job.needs}
    reader, lock = shards.Reader(experiment, simulated), threading.Lock()  # netCDF is not thread-safe
    shape, points = experiment.shape, shards.piece_points(experiment)
    paths = plan.outputs(job.stage, job.name)
    with (
        netcdf.create(paths[1], experiment, fingerprint, "statistics over seeds") as statistics,
        netcdf.create(paths[0], experiment, fingerprint, "every seed's curves") as trajectories,
        ThreadPoolExecutor(threads) as pool,
    ):
        curves, summaries = _variables(trajectories, statistics, experiment)
        totals = add_checksums(trajectories, plan, job.name)

        def gather(i: int, j: int, observable: int, outer: Piece) -> None:
            summary = np.empty((len(STATISTICS), *extent(outer)))
            total = np.zeros(len(experiment.seeds), np.uint64)
            for inner in pieces(extent(outer), points):
                piece = tuple(
                    slice(a.start + b.start, a.start + b.stop) for a, b in zip(outer, inner, strict=True)
                )
                values = reader.read(i, j, observable, piece)
                total += checksums(values)
                with lock:
                    curves[observable][i, j, *piece[:-1], :, piece[-1]] = values
                by_point = np.ascontiguousarray(values.swapaxes(-1, -2)).reshape(-1, len(experiment.seeds))
                summary[:, *inner] = summarise(by_point).reshape(-1, *extent(inner))
            with lock:
                totals[i, j] += total
                for variable, values in zip(summaries[observable], summary, strict=True):
                    variable[i, j, *outer] = values

        outers = pieces(shape[2:], max(shape[-1], min(_TASK_POINTS, 32 * points)))
        tasks = itertools.product(range(shape[0]), range(shape[1]), range(len(OBSERVABLES)), outers)
        while some := list(itertools.islice(tasks, 1024)):
            list(pool.map(lambda task: gather(*task), some))
        reader.verify()

    for leftover in set(next(iter(simulated)).parent.glob(f"*{job.name}~*")) - set(simulated):
        if leftover.name.lstrip(".").startswith(f"{job.name}~"):  # from an interrupted run of other settings
            leftover.unlink()


def _variables(
    trajectories: Any, statistics: Any, experiment: Experiment
) -> tuple[list[Any], list[list[Any]]]:
    seeds, slab = experiment.seeds, shards.piece_points(experiment)
    netcdf.add_coordinate(trajectories, "seed", np.fromiter(seeds, np.int64, len(seeds)), "seed")
    axes = [*list(experiment.axes)[:-1], "seed", "time"]
    # With so many seeds that times come a slab at a time, chunks keep each write in one piece.
    chunks = [1] * (len(axes) - 2) + [math.ceil(len(seeds) / math.ceil(len(seeds) / _CHUNK_SEEDS)), slab]
    storage = (
        {"chunksizes": chunks, "chunk_cache": 2**20} if slab < experiment.shape[-1] else {"contiguous": True}
    )
    curves = [
        netcdf.add_variable(trajectories, name, axes, q.long_name, **storage)
        for name, q in OBSERVABLES.items()
    ]
    summaries = [
        [
            netcdf.add_variable(
                statistics, f"{name}_{statistic}", experiment.axes, f"{q.long_name}: {meaning}"
            )
            for statistic, meaning in STATISTICS.items()
        ]
        for name, q in OBSERVABLES.items()
    ]
    return curves, summaries
