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
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from perceptron_sweep.engines.draws import Ensemble
from perceptron_sweep.model import DIVERGED, FOREVER, OBSERVABLES, SLOWEST, Array

_TILE = 2**18  # values of one function that are worked on at a time, to stay in cache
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
    x, u, eta, s = modes[:4]
    root = np.sqrt(x)
    if static_noise == "weights":  # KH92 §3.2; noise on the teacher's inputs has the law of output noise
        eta = root * eta
    k = np.maximum(x, SLOWEST) + decay[:, None, None]
    gain, loss, one = root / k, decay[:, None, None] / k, np.ones_like(x)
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

    functions: str  # "eq" for a term that goes as e·q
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
    cells = np.meshgrid(grid["sigma2"], grid["temperature"], grid["init_scale"], indexing="ij")
    sigma2, temperature, w0 = (values.ravel() for values in cells)
    amplitudes = {"1": np.ones_like(w0), "σ": np.sqrt(sigma2), "w0": w0, "√T": np.sqrt(temperature)}
    S, N = len(modes.x), modes.x.shape[1] + modes.idle

    terms = []
    for o, vector in enumerate(_vectors(_some(modes, slice(0), slice(0)), decay, static_noise)):
        parts = [(i, amplitudes[a], f) for i, (a, f, _) in enumerate(vector) if amplitudes[a].any()]
        for (i, a, f), (j, b, g) in itertools.combinations_with_replacement(parts, 2):
            terms.append(_Term("".join(sorted(f + g)), o, i, j, a * b * (1 if i == j else 2)))
    terms.sort(key=lambda term: term.functions)
    walks = temperature.any() and dynamic_noise == "weights" and modes.idle > 0
    idle = _idle_walk(modes.idle, decay, time, streams) if walks else None
    with np.errstate():  # which restores the buffer size
        np.setbufsize(256)  # NumPy copies broadcast rows shorter than this, which would double their cost
        sums = _sums(modes, terms, decay, time, static_noise, dynamic_noise, streams)

    out = np.empty((len(OBSERVABLES), len(decay), len(w0), S, len(time)))
    for o, count in enumerate([N, p or np.nan, N]):
        own = [index for index, term in enumerate(terms) if term.observable == o]
        mixing = np.stack([terms[index].amplitude for index in own], axis=1) / count
        np.matmul(mixing, sums.take(own, axis=2), out=out[o].swapaxes(1, 2))
    if static_noise != "weights" and p > N:
        out[1] += (sigma2[:, None] * modes.unfit / p)[..., None]
    if idle is not None:
        out[::2] += temperature[:, None, None] / N * idle[:, None]
    np.abs(out, out=out)  # a square that is 0 can round to just below
    last = out[..., -1]
    last[last > DIVERGED] = np.inf
    return out.reshape(len(OBSERVABLES), len(decay), *cells[0].shape, S, len(time))


def _sums(
    modes: Modes,
    terms: Sequence[_Term],
    decay: Array,
    time: Array,
    static_noise: str,
    dynamic_noise: str,
    streams: Sequence[np.random.Generator],
) -> Array:
    """Each term summed over modes, as [λ, seed, term, time], one tile of seeds, modes and λ at a time."""
    S, m = modes.x.shape
    width = min(max(_TILE // len(time), _NARROWEST), _LARGEST_TILE // len(time))
    n_modes = -(-m // -(-m // width))
    n_seeds = min(S, width // n_modes)
    n_decays = min(len(decay), width // (n_modes * n_seeds))
    scratch = np.empty((4, len(time) * n_decays * n_seeds * n_modes))
    thermal = terms[-1].functions == "zz"
    sums = np.zeros((len(decay), S, len(terms), len(time)))
    for some_seeds, some_modes in itertools.product(_cuts(S, n_seeds), _cuts(m, n_modes)):
        tile = _some(modes, some_seeds, some_modes)
        own = _Relaxation.of(np.maximum(tile.x, SLOWEST)[None], time, thermal)
        kicks = _kicks(tile.x, len(time), dynamic_noise, streams[some_seeds]) if thermal else None
        for decays in _cuts(len(decay), n_decays):
            shared = _Relaxation.of(decay[decays, None, None], time, thermal)
            functions, spare = _functions(own, shared, kicks, scratch)
            vectors = _vectors(tile, decay[decays], static_noise)
            weights = np.empty((*spare.shape[1:3], len(terms), spare.shape[3]))
            for row, (_, o, i, j, _) in enumerate(terms):
                np.multiply(vectors[o][i][2], vectors[o][j][2], out=weights[:, :, row])
            rows = slice(0)
            for pair, group in itertools.groupby(terms, lambda term: term.functions):
                rows = slice(rows.stop, rows.stop + len(list(group)))
                np.multiply(functions[pair[0]], functions[pair[1]], out=spare)
                sums[decays, some_seeds, rows] += weights[:, :, rows] @ spare.transpose(1, 2, 3, 0)
    return sums


def _cuts(length: int, step: int) -> list[slice]:
    return [slice(start, start + step) for start in range(0, length, step)]


def _some(modes: Modes, seeds: slice, which: slice) -> Modes:
    x, teacher, noise, start = (values[seeds, which] for values in modes[:4])
    return Modes(x, teacher, noise, start, modes.unfit[seeds], modes.idle)


def _kicks(x: Array, times: int, dynamic_noise: str, streams: Sequence[np.random.Generator]) -> Array:
    """[step, 1, seed, mode]. Drawn mode after mode, so they do not depend on the size of a tile."""
    normals = np.empty((*x.shape, times - 1))
    for own, rng in zip(normals, streams, strict=True):
        rng.standard_normal(out=own)
    if dynamic_noise == "output":  # covariance 2T·A (KH92 eq. 50)
        normals *= np.sqrt(x)[..., None]
    return np.ascontiguousarray(normals.transpose(2, 0, 1))[:, None]


class _Relaxation(NamedTuple):
    """e and q for some rates k, time first, and q over each step between recorded times."""

    k: Array
    e: Array
    q: Array
    step: Array

    @classmethod
    def of(cls, k: Array, time: Array, steps: bool) -> "_Relaxation":
        exponent = np.multiply.outer(time, -k)
        step = np.multiply.outer(np.diff(time) if steps else [], -k)
        return cls(k, np.exp(exponent), -np.expm1(exponent), -np.expm1(step))


def _functions(
    x: _Relaxation, decay: _Relaxation, kicks: Array | None, scratch: Array
) -> tuple[dict[str, Array], Array]:
    """e, q and z as [time, λ, seed, mode], and a spare array of that shape.

    Rates add, so the costly exponentials of x serve every λ. The sum for q has no terms that cancel.
    """
    k = x.k + decay.k
    e, q, z, spare = (row[: len(x.e) * k.size].reshape(-1, *k.shape) for row in scratch)
    if kicks is not None:
        lost = np.multiply(x.step, 1 - decay.step, out=q[1:])
        lost += decay.step
        keep = np.subtract(1, lost, out=spare[1:])
        z[0] = 0
        _spread(k, lost, out=z[1:])
        z[1:] *= kicks
        for before, after, kept in zip(z[1:-1], z[2:], keep[1:], strict=True):
            kept *= before
            after += kept
    np.multiply(x.e, decay.e, out=e)
    np.multiply(x.q, decay.e, out=q)
    q += decay.q
    return {"e": e, "q": q, "z": z}, spare


def _spread(k: Array, lost: Array, out: Array | None = None) -> Array:
    """The exact step of dz = −kz dt + √2 dW is z′ = (1 − lost)·z + spread·normal."""
    spread: Array = np.subtract(2, lost, out=out)
    spread *= lost
    spread *= 1 / k
    return np.sqrt(spread, out=spread)


def _idle_walk(count: int, decay: Array, time: Array, streams: Sequence[np.random.Generator]) -> Array:
    """|z|² over `count` null modes as [λ, seed, time]: a kick along z, and a χ² across it."""
    steps = len(time) - 1
    null = _Relaxation.of(np.maximum(decay, SLOWEST)[:, None], time, steps=True)
    keep, spread = 1 - null.step, _spread(null.k, null.step)
    draws = np.array(
        [(rng.standard_normal(steps), rng.standard_gamma((count - 1) / 2, steps)) for rng in streams]
    )
    along = spread * draws[:, 0].T[:, None]
    across = spread * np.sqrt(2 * draws[:, 1]).T[:, None]
    radius = np.zeros((len(time), len(decay), len(streams)))
    for i in range(steps):
        np.hypot(keep[i] * radius[i] + along[i], across[i], out=radius[i + 1])
    return radius.transpose(1, 2, 0) ** 2
