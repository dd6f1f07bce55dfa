"""Exact trajectories from a spectrum: each mode of the learning equation solved in closed form.

With k = x + λ, e = exp(−kt) and q = 1 − e, the weight along an eigenvector of eigenvalue x is
(KH92 eq. 32, with the noise of §3 and §5)

    w = (√x/k)·q·(√x·u + σ·η) + w0·e·s + √T·z

where u, η and s are the projections of the teacher, the target noise and the start, and z is an
Ornstein–Uhlenbeck process. Each observable is the squared length of a vector that is linear in the
amplitudes (1, σ, w0, √T) and in the functions (e, q, z). So six products of those functions, summed
over modes with the right weights, serve every σ², T and w0.
"""

import itertools
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from perceptron_sweep.engines.draws import Ensemble
from perceptron_sweep.model import DIVERGED, FOREVER, OBSERVABLES, SLOWEST, Array

_TILE = 2**17  # values of one function that are worked on at a time, to stay in cache
_LARGEST_TILE = 2**21
_NARROWEST = 512  # modes a time step, below which Python's own overhead rules


class Modes(NamedTuple):
    """Realisations in the eigenbasis of A. The first four arrays are [seed, mode]."""

    x: Array
    teacher: Array
    noise: Array
    start: Array
    unfit: Array  # [seed]: the squared length of the target noise that no weights can fit
    idle: int  # further null modes, at right angles to both the teacher and the start


def trajectories(
    ensemble: Ensemble,
    seeds: Sequence[int],
    spectra: Array,
    grid: Mapping[str, Array],
    static_noise: str,
    dynamic_noise: str,
) -> Array:
    """The observables as [observable, λ, σ², T, w0, seed, time], for the seeds' `spectra`."""
    streams = [ensemble.stream("modes", seed) for seed in seeds]
    modes = _project(spectra, ensemble.N, ensemble.p, streams)
    return observe(modes, ensemble.p, grid, static_noise, dynamic_noise, streams)


def _project(spectra: Array, N: int, p: int, streams: Sequence[np.random.Generator]) -> Modes:
    """Draw the projections. Teacher, start and noise are isotropic, so no eigenvector is needed.

    Null modes are all alike, so their basis is ours to choose: the first along the teacher, the second
    along what is left of the start.
    """
    n = spectra.shape[1]
    null = N - n
    draws = np.zeros((len(streams), 3, n + 2))
    squares = np.empty((len(streams), 3))
    for normals, chi2, rng in zip(draws, squares, streams, strict=True):
        rng.standard_normal(out=normals)
        chi2[:] = [2 * rng.standard_gamma(freedom / 2) for freedom in (null, max(null - 1, 0), p - n)]
    teacher, noise, start = draws.transpose(1, 0, 2)
    teacher[:, n], teacher[:, n + 1] = np.sqrt(squares[:, 0]), 0
    start[:, n + 1] = np.sqrt(squares[:, 1])
    noise[:, n:] = 0
    teacher *= np.sqrt(N / (teacher**2).sum(axis=1, keepdims=True))
    m = n + min(null, 2)
    x = np.pad(spectra, ((0, 0), (0, m - n)))
    return Modes(x, teacher[:, :m], noise[:, :m], start[:, :m], squares[:, 2], N - m)


def _vectors(modes: Modes, decay: Array, static_noise: str) -> list[list[tuple[str, str, Array]]]:
    """u − w, the residual of the targets, and w: each a sum of amplitude × function × coefficient."""
    x, u, eta, s = (values[:, None] for values in modes[:4])
    root = np.sqrt(x)
    if static_noise == "weights":  # KH92 §3.2; noise on the teacher's inputs has the law of output noise
        eta = root * eta
    k = np.maximum(x + decay, SLOWEST)
    gain, loss, one = root / k, decay / k, np.ones_like(x)
    learnt_noise, signal = gain * eta, root * u
    return [
        [("1", "e", u), ("1", "q", loss * u), ("σ", "q", -learnt_noise), ("w0", "e", -s), ("√T", "z", -one)],
        [
            ("1", "e", signal),
            ("1", "q", loss * signal),
            ("σ", "e", eta),
            ("σ", "q", loss * eta),
            ("w0", "e", -root * s),
            ("√T", "z", -root),
        ],
        [("1", "q", gain * signal), ("σ", "q", learnt_noise), ("w0", "e", s), ("√T", "z", one)],
    ]


class _Term(NamedTuple):
    """One term of a squared vector: the product of its parts number `left` and `right`."""

    observable: int
    left: int
    right: int
    amplitude: Array  # [σ² × T × w0]


def observe(
    modes: Modes,
    p: int,
    grid: Mapping[str, Array],
    static_noise: str,
    dynamic_noise: str,
    streams: Sequence[np.random.Generator],
) -> Array:
    """The observables as [observable, λ, σ², T, w0, seed, time]. `streams` drive the dynamic noise."""
    decay, time = grid["weight_decay"], np.minimum(grid["time"], FOREVER)
    sigma2, temperature, w0 = np.meshgrid(
        grid["sigma2"], grid["temperature"], grid["init_scale"], indexing="ij"
    )
    amplitudes = {"1": np.ones_like(w0), "σ": np.sqrt(sigma2), "w0": w0, "√T": np.sqrt(temperature)}
    S, m = modes.x.shape
    N = m + modes.idle

    terms: list[_Term] = []
    products: dict[str, list[int]] = defaultdict(list)  # "eq" → the terms that go as e·q
    for o, vector in enumerate(_vectors(_some(modes, slice(0), slice(0)), decay[:1, None], static_noise)):
        parts = [(i, amplitudes[a].ravel(), f) for i, (a, f, _) in enumerate(vector) if amplitudes[a].any()]
        for (i, a, f), (j, b, g) in itertools.combinations_with_replacement(parts, 2):
            products["".join(sorted(f + g))].append(len(terms))
            terms.append(_Term(o, i, j, a * b * (1 if i == j else 2)))
    thermal = "zz" in products
    walks = thermal and dynamic_noise == "weights" and modes.idle > 0
    idle = _idle_walk(modes.idle, decay, time, streams) if walks else None

    width = min(max(_TILE // len(time), _NARROWEST), _LARGEST_TILE // len(time))
    n_modes = -(-m // -(-m // width))
    n_decays = min(len(decay), width // n_modes)
    n_seeds = min(S, width // (n_modes * n_decays))
    scratch = np.empty((5, len(time) * n_seeds * n_decays * n_modes))
    sums = np.zeros((S, len(decay), len(terms), len(time)))
    for some_seeds, some_modes in itertools.product(_cuts(S, n_seeds), _cuts(m, n_modes)):
        tile = _some(modes, some_seeds, some_modes)
        kicks = _kicks(tile.x, len(time), dynamic_noise, streams[some_seeds]) if thermal else None
        for decays in _cuts(len(decay), n_decays):
            functions, spare = _functions(tile.x[:, None] + decay[decays, None], time, kicks, scratch)
            vectors = _vectors(tile, decay[decays, None], static_noise)
            for (f, g), members in products.items():  # type: ignore[str-unpack]
                weights = np.empty((*spare.shape[1:3], len(members), spare.shape[3]))
                for row, (o, i, j, _) in enumerate(terms[member] for member in members):
                    np.multiply(vectors[o][i][2], vectors[o][j][2], out=weights[:, :, row])
                np.multiply(functions[f], functions[g], out=spare)
                sums[some_seeds, decays, members] += weights @ spare.transpose(1, 2, 3, 0)

    out = np.empty((len(OBSERVABLES), len(decay), w0.size, S, len(time)))
    for o, count in enumerate([N, p or np.nan, N]):
        own = [index for index, term in enumerate(terms) if term.observable == o]
        mixing = np.stack([terms[index].amplitude for index in own], axis=1) / count
        np.matmul(mixing, sums[:, :, own[0] : own[-1] + 1], out=out[o].transpose(2, 0, 1, 3))
    if static_noise != "weights" and p > N:
        out[1] += (sigma2.reshape(-1, 1) * modes.unfit / p)[..., None]
    if idle is not None:
        out[::2] += temperature.reshape(-1, 1, 1) / N * idle[:, None]
    np.maximum(out, 0, out=out)  # a square that is 0 can round to just below
    last = out[..., -1]
    last[last > DIVERGED] = np.inf
    return out.reshape(len(OBSERVABLES), len(decay), *w0.shape, S, len(time))


def _cuts(length: int, step: int) -> list[slice]:
    return [slice(start, start + step) for start in range(0, length, step)]


def _some(modes: Modes, seeds: slice, which: slice) -> Modes:
    x, teacher, noise, start = (values[seeds, which] for values in modes[:4])
    return Modes(x, teacher, noise, start, modes.unfit[seeds], modes.idle)


def _kicks(x: Array, times: int, dynamic_noise: str, streams: Sequence[np.random.Generator]) -> Array:
    """[step, seed, 1, mode]. Drawn mode after mode, so they do not depend on the size of a tile."""
    normals = np.empty((*x.shape, times - 1))
    for own, rng in zip(normals, streams, strict=True):
        rng.standard_normal(out=own)
    if dynamic_noise == "output":  # covariance 2T·A (KH92 eq. 50)
        normals *= np.sqrt(x)[..., None]
    return np.ascontiguousarray(normals.transpose(2, 0, 1))[:, :, None]


def _functions(k: Array, time: Array, kicks: Array | None, scratch: Array) -> tuple[dict[str, Array], Array]:
    """e, q and z as [time, seed, λ, mode], and a spare array of that shape."""
    k = np.maximum(k, SLOWEST)
    e, q, z, spare, kept = (row[: len(time) * k.size].reshape(len(time), *k.shape) for row in scratch)
    np.multiply.outer(time, -k, out=spare)
    np.exp(spare, out=e)
    np.negative(np.expm1(spare, out=q), out=q)
    if kicks is not None:
        z[0] = 0
        _step(k, time, kept[1:], z[1:])
        z[1:] *= kicks
        for before, after, keep in zip(z[1:-1], z[2:], kept[2:], strict=True):
            keep *= before
            after += keep
    return {"e": e, "q": q, "z": z}, spare


def _step(k: Array, time: Array, keep: Array, spread: Array) -> None:
    """Fill in the exact step z′ = keep·z + spread·normal of dz = −kz dt + √2 dW, between recorded times."""
    np.expm1(np.multiply.outer(np.diff(time), -k, out=keep), out=keep)
    np.add(keep, 2, out=spread)
    spread *= keep
    spread *= -1 / k
    np.sqrt(spread, out=spread)
    keep += 1


def _idle_walk(count: int, decay: Array, time: Array, streams: Sequence[np.random.Generator]) -> Array:
    """|z|² over `count` null modes as [λ, seed, time]: a kick along z, and a χ² across it."""
    steps = len(time) - 1
    keep, spread = np.empty((2, steps, len(decay), 1))
    _step(np.maximum(decay, SLOWEST)[:, None], time, keep, spread)
    draws = np.array(
        [(rng.standard_normal(steps), rng.standard_gamma((count - 1) / 2, steps)) for rng in streams]
    )
    along = spread * draws[:, 0].T[:, None]
    across = spread * np.sqrt(2 * draws[:, 1]).T[:, None]
    radius = np.zeros((len(time), len(decay), len(streams)))
    for i in range(steps):
        np.hypot(keep[i] * radius[i] + along[i], across[i], out=radius[i + 1])
    return radius.transpose(1, 2, 0) ** 2
