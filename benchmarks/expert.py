"""The script that an expert would write instead of the pipeline: expert.py SETTINGS.json FOLDER CORES.

A pool of processes with one BLAS thread each, sharing their output array. One `eigh` of the smaller Gram
matrix (formed in float32 for ±1) serves every λ, σ², T and time, through the quadratic form in (1, σ, √T).
Each (N, α) is reduced and written while the pool goes on. It shares no code with the pipeline.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"

import itertools
import json
import mmap
import multiprocessing
import sys
from pathlib import Path

import numpy as np
from netCDF4 import Dataset

SETTINGS = json.loads(Path(sys.argv[1]).read_text())
AXES = {
    name: np.array(SETTINGS[name], float) for name in ("N", "alpha", "weight_decay", "sigma2", "temperature")
}
TIME, SEEDS = np.array(SETTINGS["time"], float), SETTINGS["seeds"]
NAMES = ["generalization_error", "training_error", "weight_norm"]
LEVELS = {"median": 0.5, "q05": 0.05, "q25": 0.25, "q75": 0.75, "q95": 0.95}
SHAPE = (len(AXES["N"]), len(AXES["alpha"]), 3, *(len(v) for v in list(AXES.values())[2:]), SEEDS, len(TIME))
OUT = np.frombuffer(mmap.mmap(-1, 8 * int(np.prod(SHAPE)))).reshape(SHAPE)

SIGMA, ROOT_T = (np.sqrt(v).ravel() for v in np.meshgrid(AXES["sigma2"], AXES["temperature"], indexing="ij"))
PAIRS = list(itertools.combinations_with_replacement(range(3), 2))
AMPLITUDES = [np.ones_like(SIGMA), SIGMA, ROOT_T]
MIXING = np.array([AMPLITUDES[a] * AMPLITUDES[b] * (1 if a == b else 2) for a, b in PAIRS]).T


def realisation(rng, N, p):
    """Eigenvalues, the projections of teacher and noise, and the noise that cannot be fitted."""
    if SETTINGS["inputs"] == "binary":
        bits = np.unpackbits(np.frombuffer(rng.bytes(-(-p * N // 8)), np.uint8), count=p * N)
        X = (2 * bits.view(np.int8) - 1).astype(np.float32).reshape(p, N)
    else:
        X = rng.standard_normal((p, N))
    u, noise = rng.standard_normal(N), rng.standard_normal(p)
    u *= np.sqrt(N / (u @ u))
    x, V = np.linalg.eigh((X.T @ X if p >= N else X @ X.T).astype(float, copy=False) / N)
    x[x < 1e-14] = 0
    inverse = np.divide(1, np.sqrt(N * x), out=np.zeros_like(x), where=x > 0)
    if p >= N:
        eta = (noise.astype(X.dtype) @ X) @ V * inverse
        return x, u @ V, eta, max(noise @ noise - eta @ eta, 0) * (p > N or x[0] == 0)
    seen, null = (X @ u.astype(X.dtype)) @ V * inverse, np.zeros(N - p)
    rest = np.sqrt(max(N - seen @ seen, 0))
    return (
        np.concatenate([x, null]),
        np.concatenate([seen, [rest], null[1:]]),
        np.concatenate([noise @ V, null]),
        0,
    )


def simulate(task):
    i, j, first, last = task
    N = int(AXES["N"][i])
    p, rng = int(AXES["alpha"][j] * N + 0.5), np.random.Generator(np.random.SFC64([i, j, first]))
    time, batch = np.minimum(TIME, 1e200), max(1, 512 // N)
    for start in range(first, last, batch):
        seeds = slice(start, min(start + batch, last))
        x, u, eta, unfit = map(
            np.array, zip(*(realisation(rng, N, p) for _ in range(seeds.stop - start)), strict=True)
        )
        root, kicks = np.sqrt(x), rng.standard_normal((len(time) - 1, *x.shape))
        for index, decay in enumerate(AXES["weight_decay"]):
            k = np.maximum(x + decay, 1e-250)
            exponent = np.multiply.outer(-time, k)
            q = -np.expm1(exponent)
            left = np.exp(exponent) + decay / k * q
            keep = np.exp(np.multiply.outer(-np.diff(time), k))
            z = np.zeros_like(q)
            z[1:] = np.sqrt(-np.expm1(np.multiply.outer(-2 * np.diff(time), k)) / k) * kicks
            for step in range(1, len(time) - 1):
                z[step + 1] += keep[step] * z[step]
            learnt_noise = q * (root / k * eta)
            vectors = [
                (left * -u, learnt_noise, z),
                (left * (root * u), left * eta, z * -root),
                (q * (x / k * u), learnt_noise, z),
            ]
            for o, vector in enumerate(vectors):
                sums = np.array([np.vecdot(vector[a], vector[b]).T for a, b in PAIRS])
                if o == 1:
                    sums[3] += unfit[:, None]
                values = (MIXING / (p if o == 1 else N)) @ sums.reshape(len(PAIRS), -1)
                values[values > 1e150] = np.inf
                OUT[i, j, o, index, :, :, seeds] = values.reshape(*SHAPE[4:6], -1, len(time))
    return task


def reduce(task):
    result = np.empty((8, *SHAPE[3:6], len(TIME)))
    with np.errstate(invalid="ignore"):
        for cell in np.ndindex(SHAPE[3:6]):
            ordered = np.ascontiguousarray(OUT[task][cell].T)
            ordered.sort(axis=1)
            at = np.array(list(LEVELS.values())) * (SEEDS - 1)
            low, high = ordered[:, np.floor(at).astype(int)], ordered[:, np.ceil(at).astype(int)]
            std = ordered.std(axis=1, ddof=1)
            quantiles = np.where(low == high, low, low + at % 1 * (high - low)).T
            result[:, *cell] = [ordered.mean(axis=1), std, std / np.sqrt(SEEDS), *quantiles]
    return task, result


def main(folder, cores):
    pairs = list(np.ndindex(SHAPE[:2]))
    step = max(1, SEEDS // (4 * cores) if AXES["N"].max() < 512 else 2)
    tasks = [(*pair, first, min(first + step, SEEDS)) for pair in pairs for first in range(0, SEEDS, step)]
    with (
        multiprocessing.get_context("fork").Pool(cores) as pool,
        Dataset(folder / "trajectories.nc", "w") as trajectories,
        Dataset(folder / "statistics.nc", "w") as statistics,
    ):
        for file, extra in ((trajectories, {"seed": np.arange(SEEDS)}), (statistics, {})):
            file.set_fill_off()
            for name, values in (AXES | extra | {"time": TIME}).items():
                file.createDimension(name, len(values))
                file.createVariable(name, "f8", name)[:] = values
        curves = [trajectories.createVariable(name, "f8", tuple(trajectories.dimensions)) for name in NAMES]
        summaries = [
            [
                statistics.createVariable(f"{name}_{s}", "f8", tuple(statistics.dimensions))
                for s in ("mean", "std", "sem", *LEVELS)
            ]
            for name in NAMES
        ]
        for i, j, _, last in pool.imap(simulate, tasks):
            for o in range(3) if last == SEEDS else ():
                curves[o][i, j] = OUT[i, j, o]
        for (i, j, o), result in pool.imap_unordered(
            reduce, [(*pair, o) for pair in pairs for o in range(3)]
        ):
            for variable, values in zip(summaries[o], result, strict=True):
                variable[i, j] = values


if __name__ == "__main__":
    main(Path(sys.argv[2]), int(sys.argv[3]))
