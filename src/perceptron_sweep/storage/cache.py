"""What is costly to compute, kept by seed in immutable files: spectra, and the direct engine's cells."""

import bisect
import itertools
import re
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from perceptron_sweep.engines import direct, spectrum
from perceptron_sweep.engines.draws import Ensemble
from perceptron_sweep.errors import DamagedFileError
from perceptron_sweep.experiment import Experiment
from perceptron_sweep.model import OBSERVABLES, Array
from perceptron_sweep.storage.atomic import replacing
from perceptron_sweep.storage.fingerprint import code, digest
from perceptron_sweep.storage.layout import CACHE

FILE_NAME = re.compile(r"(\d+)-(\d+)\.npz")
_FILE_VALUES = 2**18


@dataclass(frozen=True)
class Source:
    """The spectra of an ensemble or, given a cell, its trajectories by the direct engine."""

    ensemble: Ensemble
    cell: direct.Cell | None = None

    @property
    def row(self) -> tuple[int, ...]:
        """The shape of one seed's values."""
        return (
            (len(OBSERVABLES), len(self.cell.time)) if self.cell else (min(self.ensemble.N, self.ensemble.p),)
        )

    def folder(self, root: Path) -> Path:
        name = "{inputs}-N{N}-p{p}-r{random_seed}".format_map(vars(self.ensemble))
        if self.cell:
            return root / CACHE / "direct" / code("engines.direct") / name / digest(vars(self.cell))
        return root / CACHE / "spectra" / code("engines.spectrum") / name

    def compute(self, seeds: Sequence[int]) -> Array:
        if self.cell:
            return direct.trajectories(self.ensemble, self.cell, seeds)
        return spectrum.spectra(self.ensemble, seeds)


def source(experiment: Experiment, i: int, j: int, cell: int = 0) -> Source:
    """What the i-th N and j-th α are made from. The direct engine has one for each `cell`, in C order."""
    ensemble = Ensemble(
        experiment.random_seed, experiment.inputs, experiment.axes["N"][i], experiment.p(i, j)
    )
    if experiment.engine == "spectral":
        return Source(ensemble)
    index = np.unravel_index(cell, experiment.shape[2:-1])
    values = {name: experiment.axes[name][k] for name, k in zip(experiment.cell_axes, index, strict=True)}
    if not values.get("input_noise"):
        values.pop("input_noise_rate", None)
    kinds = experiment.static_noise, experiment.dynamic_noise
    return Source(ensemble, direct.Cell(*kinds, experiment.axes["time"], **values))


def sources(experiment: Experiment) -> Iterator[tuple[tuple[int, int, int], Source]]:
    """Every source of an experiment, after the arguments of `source` that give it."""
    cells = int(np.prod(experiment.shape[2:-1])) if experiment.engine == "direct" else 1
    for i, j, cell in itertools.product(*map(range, (*experiment.shape[:2], cells))):
        yield (i, j, cell), source(experiment, i, j, cell)


def runs(seeds: Sequence[int]) -> list[range]:
    """Sorted seeds as runs of consecutive ones."""
    if isinstance(seeds, range):
        return [seeds]
    starts = [k for k in range(len(seeds)) if k == 0 or seeds[k] != seeds[k - 1] + 1]
    return [range(seeds[a], seeds[b - 1] + 1) for a, b in itertools.pairwise([*starts, len(seeds)])]


class Store:
    """One source's files. Each holds a run of seeds, and is named by the first and the last."""

    def __init__(self, root: Path, source: Source) -> None:
        self.source, self.folder = source, source.folder(root)
        names = (FILE_NAME.fullmatch(path.name) for path in self.folder.glob("*.npz"))
        self.files: list[range] = []  # sorted by both ends: a file that lies within another is ignored
        for start, last in sorted(((int(m[1]), int(m[2])) for m in names if m), key=lambda r: (r[0], -r[1])):
            if not self.files or last >= self.files[-1].stop:
                self.files.append(range(start, last + 1))

    def path(self, file: range) -> Path:
        return self.folder / f"{file.start}-{file[-1]}.npz"

    def locate(self, seeds: Sequence[int]) -> Iterator[tuple[range, range | None]]:
        """`seeds` in runs, each with the file that holds it or with None."""
        for run in runs(seeds):
            at = run.start
            while at < run.stop:
                k = bisect.bisect_right(self.files, at, key=lambda file: file.stop)
                file = self.files[k] if k < len(self.files) else range(run.stop, run.stop)
                stop = min(run.stop, file.stop if at in file else file.start)
                yield range(at, stop), file if at in file else None
                at = stop

    def fill(self, seeds: Sequence[int]) -> None:
        """Compute and keep those of `seeds` that are missing."""
        step = max(1, _FILE_VALUES // max(1, int(np.prod(self.source.row))))
        for run in [run for run, file in self.locate(seeds) if file is None]:
            for file in (run[start : start + step] for start in range(0, len(run), step)):
                values = self.source.compute(file)
                with replacing(self.path(file), sole_writer=False) as partial, partial.open("wb") as out:
                    np.savez(out, values=values)
                bisect.insort(self.files, file, key=lambda file: file.start)

    def get(self, seeds: Sequence[int]) -> Array:
        """The values of `seeds`, as [seed, ...]. Only those that are missing are computed."""
        self.fill(seeds)
        parts = []
        for run, file in self.locate(seeds):
            assert file is not None
            values = _read(self.path(file), (len(file), *self.source.row))
            parts.append(values[run.start - file.start : run.stop - file.start].copy())
        return np.concatenate(parts)


@lru_cache(maxsize=1)
def _read(path: Path, shape: tuple[int, ...]) -> Array:
    with path.open("rb") as file:
        try:
            with zipfile.ZipFile(file) as archive, archive.open("values.npy") as member:
                values: Array = np.lib.format.read_array(member)
                whole = not member.read() and values.shape == shape  # reading to the end checks the CRC
        except Exception:  # damage can fail a parser in any way
            whole = False
    if not whole:
        raise DamagedFileError(path)
    return values
