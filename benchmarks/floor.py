"""The bare Gram products and eigenvalue calls of a sweep: floor.py SETTINGS.json FOLDER CORES.

For Gaussian inputs that is one tridiagonal eigenvalue call a realisation. Nothing is drawn anew or kept.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"

import functools
import json
import multiprocessing
import sys
from pathlib import Path

import numpy as np

SETTINGS = json.loads(Path(sys.argv[1]).read_text())


@functools.lru_cache(1)
def matrix(n, k):
    return 2 * np.random.default_rng(0).integers(2, size=(n, k), dtype=np.int8).astype(np.float32) - 1


def solve(task):
    n, k = task
    if SETTINGS["inputs"] == "gaussian":
        from scipy.linalg.lapack import dsterf

        d, e = (np.random.default_rng(0).chisquare(f) for f in (k - np.arange(n), np.arange(n - 1, 0, -1)))
        dsterf(d + np.append(0, e), np.sqrt(d[:-1] * e))
    else:
        X = matrix(n, k)
        np.linalg.eigvalsh((X @ X.T).astype(float).T)


if __name__ == "__main__":
    shapes = [tuple(sorted((N, int(alpha * N + 0.5)))) for N in SETTINGS["N"] for alpha in SETTINGS["alpha"]]
    with multiprocessing.get_context("fork").Pool(int(sys.argv[3])) as pool:
        tasks = [shape for shape in shapes for _ in range(SETTINGS["seeds"])]
        pool.map(solve, tasks, chunksize=max(1, len(tasks) // 256))
