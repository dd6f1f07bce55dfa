"""Temporary files that carry trajectories from the `simulate` jobs to `aggregate`.

A shard is raw float64 values and then a checksum. It holds blocks, each of one N, one α and some seeds,
laid out as [observable, cell, slab of times, seed, time in the slab]. So whatever `aggregate` works on
at once is a single read from each block.
"""

import math
import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from perceptron_sweep.errors import DamagedFileError
from perceptron_sweep.experiment import Experiment, Piece
from perceptron_sweep.model import OBSERVABLES, Array
from perceptron_sweep.storage.atomic import replacing
from perceptron_sweep.storage.pieces import extent

BLOCK_VALUES = 2**20
_PIECE_VALUES = 2**18
Work = Iterable[tuple[int, int, int, int]]  # indices: N, α, first seed, and the seed after the last


class Block(NamedTuple):
    i: int
    j: int
    seeds: slice  # indices into the experiment's seeds
    offset: int  # in values


def piece_points(experiment: Experiment) -> int:
    """The number of grid points that `aggregate` takes at once, with all their seeds.

    A slab of times becomes a chunk on disk, where the last is padded. So it all but divides their number.
    """
    most, times = max(1, _PIECE_VALUES // len(experiment.seeds)), experiment.shape[-1]
    return most if most >= times else next(n for n in range(most, 0, -1) if -times % n <= times // 50)


def blocks(experiment: Experiment, work: Work) -> Iterator[Block]:
    per_seed, offset = len(OBSERVABLES) * math.prod(experiment.shape[2:]), 0
    for i, j, start, stop in work:
        modes = min(experiment.axes["N"][i], experiment.p(i, j))
        sums = experiment.shape[2] * experiment.shape[-1]
        step = max(1, BLOCK_VALUES // (per_seed + 8 * modes + 30 * sums + 500))
        for first in range(start, stop, step):
            last = min(first + step, stop)
            yield Block(i, j, slice(first, last), offset)
            offset += per_seed * (last - first)


def _position(experiment: Experiment, block: Block, observable: int, piece: Piece) -> int:
    """The byte at which a piece starts. `piece` cuts the cell axes and time."""
    point = np.ravel_multi_index(
        [observable, *(cut.start for cut in piece)], (len(OBSERVABLES), *experiment.shape[2:])
    )
    return 8 * (block.offset + int(point) * extent((block.seeds,))[0])


def _checksum(values: Array) -> int:
    return int(values.view(np.uint64).sum())


def write(path: Path, experiment: Experiment, parts: Iterable[tuple[Block, Piece, Array]]) -> None:
    """Each part is a block, a piece of the cell axes, and its values [observable, *cells, seed, time]."""
    slab, times, total = piece_points(experiment), experiment.shape[-1], 0
    with replacing(path) as partial, partial.open("wb") as file:
        for block, cells, part in parts:
            for observable, values in enumerate(part):
                if slab < times:
                    slabs = np.split(values, range(slab, times, slab), axis=-1)
                    values = np.concatenate([s.reshape(*extent(cells), -1) for s in slabs], axis=-1)
                values = np.ascontiguousarray(values)
                file.seek(_position(experiment, block, observable, (*cells, slice(0, times))))
                file.write(values.data)
                total += _checksum(values)
        file.seek(0, 2)
        file.write((total % 2**64).to_bytes(8, "little"))


class Reader:
    """Reads an experiment's shards, from any thread. Read each value once, then `verify`."""

    def __init__(self, experiment: Experiment, shards: Mapping[Path, Work]) -> None:
        self._experiment, self._lock = experiment, threading.Lock()
        self._totals = dict.fromkeys(shards, 0)
        self._blocks: dict[tuple[int, int], list[tuple[Path, Block]]] = defaultdict(list)
        for path, work in shards.items():
            for block in blocks(experiment, work):
                self._blocks[block.i, block.j].append((path, block))

    def read(self, i: int, j: int, observable: int, piece: Piece) -> Array:
        """[*cells, seed, time], for a piece of whole cells or of one slab."""
        *cells, times = extent(piece)
        out = np.empty((*cells, len(self._experiment.seeds), times))
        for path, block in self._blocks[i, j]:
            part = np.empty_like(out[..., block.seeds, :])
            with path.open("rb", buffering=0) as file:
                file.seek(_position(self._experiment, block, observable, piece))
                if file.readinto(part.data) != part.nbytes:
                    raise DamagedFileError(path)
            total = _checksum(part)
            with self._lock:
                self._totals[path] += total
            out[..., block.seeds, :] = part
        return out

    def verify(self) -> None:
        for path, total in self._totals.items():
            with path.open("rb") as file:
                file.seek(-8, 2)
                if int.from_bytes(file.read(), "little") != total % 2**64:
                    raise DamagedFileError(path)
