"""The `simulate` job: trajectories for some α and seeds, from the cache or the last run into a shard."""

import itertools
from collections.abc import Callable, Iterator
from functools import lru_cache

import numpy as np

from perceptron_sweep.engines import spectral
from perceptron_sweep.experiment import Experiment, Piece
from perceptron_sweep.model import OBSERVABLES, Array
from perceptron_sweep.storage import shards
from perceptron_sweep.storage.cache import Store, source
from perceptron_sweep.storage.pieces import extent, pieces
from perceptron_sweep.storage.plan import Job, Plan
from perceptron_sweep.storage.previous import previous


def run(plan: Plan, job: Job, threads: int) -> None:
    experiment = plan.experiments[job.experiments[0]]
    cells, times = experiment.shape[2:-1], experiment.shape[-1]
    # The spectral engine holds some thirty sums for each λ, which outweigh a few σ², T and w0.
    per_cell = times * (len(OBSERVABLES) + 30 * cells[0] / np.prod(cells))

    @lru_cache(maxsize=1024)
    def store(*index: int) -> Store:
        return Store(plan.root, source(experiment, *index))

    def parts() -> Iterator[tuple[shards.Block, Piece, Array]]:
        cuts = list(pieces(cells, int(shards.BLOCK_VALUES // per_cell)))
        with previous(plan, experiment.name) as old:
            for block in shards.blocks(experiment, job.work):
                place = old and old.locate(block.i, block.j, block.seeds, cuts)
                for piece in cuts:
                    if old and place:
                        yield block, piece, old.read(place, piece)
                    else:
                        yield block, piece, _trajectories(experiment, block, piece, store)

    shards.write(plan.outputs(job.stage, job.name)[0], experiment, parts())


def _trajectories(
    experiment: Experiment, block: shards.Block, piece: Piece, store: Callable[..., Store]
) -> Array:
    """[observable, *cells, seed, time]."""
    seeds = experiment.seeds[block.seeds]
    if experiment.engine == "spectral":
        spectra = store(block.i, block.j)
        kinds = experiment.static_noise, experiment.dynamic_noise
        return spectral.trajectories(
            spectra.source.ensemble, seeds, spectra.get(seeds), experiment.grid(piece), *kinds
        )
    indices = itertools.product(*(range(cut.start, cut.stop) for cut in piece))
    numbers = (int(np.ravel_multi_index(index, experiment.shape[2:-1])) for index in indices)
    values = np.array([store(block.i, block.j, number).get(seeds) for number in numbers])
    return np.moveaxis(values, 2, 0).reshape(len(OBSERVABLES), *extent(piece), len(seeds), -1)
