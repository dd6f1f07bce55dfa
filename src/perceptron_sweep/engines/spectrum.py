"""The eigenvalues of A = XᵀX/N (KH91 eq. 4), without eigenvectors."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from perceptron_sweep.engines.draws import Ensemble, entries
from perceptron_sweep.engines.lapack import eigenvalues, singular_values, zeros

BLOCK = 4094  # columns drawn at a time; the most for which `_add_sign_gram` is exact
_SHIFT = 4096
_PANEL = 128
# Below this ratio of its extreme eigenvalues, a Gram matrix holds under six digits of the smallest.
_ILL_CONDITIONED = 1e-10
_NEVER_SINGULAR = 256  # a larger matrix of signs is singular with a chance of about n²/2ⁿ, under 1e-70


def spectra(ensemble: Ensemble, seeds: Sequence[int]) -> NDArray[Any]:
    """For each seed, the min(p, N) largest eigenvalues in ascending order. Null modes are exactly 0."""
    n, k = sorted((ensemble.N, ensemble.p))
    solve = _bidiagonal_model if ensemble.inputs == "gaussian" else _dense
    values = np.empty((len(seeds), n))
    if n:
        for row, seed in zip(values, seeds, strict=True):
            row[:] = solve(ensemble, seed, n, k)
    return values / ensemble.N


def _bidiagonal_model(ensemble: Ensemble, seed: int, n: int, k: int) -> NDArray[Any]:
    """A Gaussian matrix has the singular values of a bidiagonal one of χ variables, in law."""
    freedom = np.concatenate([k - np.arange(n), np.arange(n - 1, 0, -1)])
    chi = np.sqrt(2 * ensemble.stream("inputs", seed).standard_gamma(freedom / 2))
    return np.asarray(np.square(singular_values(chi[:n], chi[n:])))


def blocks(ensemble: Ensemble, seed: int, n: int, k: int) -> Iterator[NDArray[Any]]:
    """X or its transpose, whichever is n × k with n ≤ k, a few columns at a time."""
    rng = ensemble.stream("inputs", seed)
    for start in range(0, k, BLOCK):
        yield entries(ensemble.inputs, rng, n, min(BLOCK, k - start))


def _gram(ensemble: Ensemble, seed: int, n: int, k: int) -> NDArray[Any]:
    """The smaller Gram matrix. Only its upper triangle is sure to be filled."""
    gram = zeros(n)
    for block in blocks(ensemble, seed, n, k):
        if ensemble.inputs == "binary" and n > _PANEL:
            _add_sign_gram(gram, block)
        else:
            gram += block @ block.T
    return gram


def _dense(ensemble: Ensemble, seed: int, n: int, k: int) -> NDArray[Any]:
    """Where the Gram matrix has lost the digits of an eigenvalue, they come from X itself."""
    values = eigenvalues(_gram(ensemble, seed, n, k))
    bound = _ILL_CONDITIONED * values[-1]
    if values[0] > bound:
        return values
    if n > _NEVER_SINGULAR:
        lost = values <= bound
        values[lost] = _smallest(ensemble, seed, n, k, lost.sum(), bound)
        return np.sort(values)
    singular = np.linalg.svd(np.hstack(list(blocks(ensemble, seed, n, k)), dtype=float), compute_uv=False)
    return np.where(singular > k * np.finfo(float).eps * singular[0], singular**2, 0)[::-1]


def _smallest(ensemble: Ensemble, seed: int, n: int, k: int, count: int, shift: float) -> NDArray[Any]:
    """Inverse iteration finds the space of the smallest eigenvalues, and X gives them within it."""
    from scipy.linalg import cho_factor, cho_solve  # slow to import, and few seeds come here

    gram = _gram(ensemble, seed, n, k)
    gram[np.diag_indices(n)] += shift  # which keeps it positive definite through rounding
    factor = cho_factor(gram.T, lower=True, check_finite=False)
    del gram
    basis = np.random.default_rng(0).standard_normal((n, count + 16))  # spare vectors hasten it
    for _ in range(6):
        basis = np.linalg.qr(cho_solve(factor, basis, check_finite=False)).Q
    del factor
    images = np.hstack([basis.T @ block for block in blocks(ensemble, seed, n, k)])
    return np.asarray(np.linalg.svd(images, compute_uv=False)[::-1][:count] ** 2)


def _add_sign_gram(gram: NDArray[Any], signs: NDArray[Any]) -> None:
    """Add the upper triangle of signs·signsᵀ, exactly, with two products packed into each float32.

    A row a + 4096·b gives a·c + 4096·(b·c). No partial sum reaches 2²⁴, so nothing is rounded. The two
    parts separate again because |a·c| < 4096, and b·c has the parity of the number of columns.
    """
    n, parity = len(signs), signs.shape[1] % 2
    if n % 2:
        gram[-1, -1] += signs.shape[1]
    for start in range(0, n - 1, 2 * _PANEL):
        half = min(_PANEL, (n - start) // 2)
        middle, end = start + half, start + 2 * half
        packed = (signs[start:middle] + _SHIFT * signs[middle:end]) @ signs[start:].T
        high = 2 * np.rint((packed - _SHIFT * parity) / (2 * _SHIFT)) + parity
        gram[middle:end, start:] += high
        gram[start:middle, start:] += packed - _SHIFT * high
