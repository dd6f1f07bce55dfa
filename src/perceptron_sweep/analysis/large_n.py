"""Theory: the mean of each observable for large N, and its term in 1/N.

A mode of eigenvalue x contributes f(x) on average. The limit is the mean of f over the Marchenko–Pastur
law (KH91 eq. 11). With x(θ) = 1 + α − 2√α·cos θ, the mean at finite N adds c/N. With κ₄ the
fourth cumulant of the inputs, the Bai–Silverstein correction is

    c = [f(ε₋) + f(ε₊)]/4 − (1/2π)∫f dθ + (κ₄/π)∫f·cos 2θ dθ
"""

import math
from collections.abc import Mapping

import numpy as np

from perceptron_sweep.experiment import Experiment
from perceptron_sweep.model import DIVERGED, FOREVER, FOURTH_CUMULANT, OBSERVABLES, SLOWEST, Array, along

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(16)
_PANEL_RATIO = 2.5
_TILE = 2**16


def edges(alpha: float) -> tuple[float, float]:
    """ε₋ and ε₊ (KH91 eq. 12), the first in a form that does not cancel near α = 1."""
    root = math.sqrt(alpha)
    return ((1 - alpha) / (1 + root)) ** 2, (1 + root) ** 2


def density(x: Array, alpha: float) -> Array:
    """The continuous part of the Marchenko–Pastur law (KH91 eq. 11), for x > 0."""
    low, high = edges(alpha)
    return np.asarray(np.sqrt(np.maximum((high - x) * (x - low), 0)) / (2 * np.pi * x))


def _quadrature(alpha: float, kappa: float, decay: Array, time: Array) -> tuple[Array, Array]:
    """Nodes x, the null mode first, and their weights as [limit or c, node].

    All that is sharp in f lies at the lower edge: a pole at x = 0, one at x = −λ, and exp(−xt).
    Gauss–Legendre panels shrink towards θ = 0 until they resolve the narrowest of these.
    """
    low, high = edges(alpha)
    root = math.sqrt(alpha)
    widths = np.concatenate([[low, 1.0], decay, 1 / time[(time > 0) & (time < np.inf)]])
    narrowest = math.sqrt(widths[widths > 0].min() / max(root, 1))
    panels = math.ceil(math.log(np.pi / narrowest, _PANEL_RATIO))
    ends = np.append(0, np.pi * _PANEL_RATIO ** np.arange(-panels, 1.0))
    half = np.diff(ends)[:, None] / 2
    theta, step = (ends[:-1, None] + half * (1 + _NODES)).ravel(), (half * _WEIGHTS).ravel()
    x = low + 4 * root * np.sin(theta / 2) ** 2
    limit = np.append([max(1 - alpha, 0), 0, 0], 2 * alpha / np.pi * np.sin(theta) ** 2 / x * step)
    c = np.append([0, 0.25, 0.25], (kappa * np.cos(2 * theta) - 0.5) / np.pi * step)
    return np.append([0, low, high], x), np.array([limit, c * (alpha > 0)])


def _contributions(x: Array, decay: Array, extra: Array, static_noise: str, dynamic_noise: str) -> Array:
    """f(x) as [λ, observable, source, product, node].

    The sources are the teacher and the factors of σ², T and w0². The products are e², eq and q², with
    k = x + λ, e = exp(−kt) and q = 1 − e. Every coefficient is positive, so nothing cancels. The second
    observable is αE, less the noise that no weights can fit.
    """
    k = np.maximum(x + decay, SLOWEST)
    learnt, lost = x / k, decay / k
    one, zero = np.ones_like(k), np.zeros_like(k)
    left = np.array([one, 2 * lost, lost**2])  # (1 − xh)², with h = q/k
    forgotten = np.array([one, zero, zero])
    on_weights = static_noise == "weights"
    noise = np.array([zero, zero, learnt**2 if on_weights else learnt / k])
    heat = np.array([zero, 2 / k, 1 / k]) * (x + extra if dynamic_noise == "output" else 1)
    noise_left = left * (x if on_weights else np.arange(len(x)) > 0)
    table = [
        [left, noise, heat, forgotten],
        [x * left, noise_left, x * heat, x * forgotten],
        [np.array([zero, zero, learnt**2]), noise, heat, forgotten],
    ]
    return np.moveaxis(np.array(table), 3, 0)


def mean_observables(
    alpha: float, grid: Mapping[str, Array], kappa: float, static_noise: str, dynamic_noise: str
) -> Array:
    """The limit and c, as [limit or c, observable, λ, σ², T, w0, (γ, Δ,) time].

    Input noise is taken in its limit Δ → ∞, where it adds γα to λ (KH92 §5.1), and has no c.
    """
    time = grid["time"]
    typed, gamma = np.meshgrid(grid["weight_decay"], grid.get("input_noise", 0.0), indexing="ij")
    extra = alpha * gamma.reshape(-1, 1)
    decay = typed.reshape(-1, 1) + extra
    x, weights = _quadrature(alpha, kappa, decay[:, 0], time)

    sums = np.empty((len(decay), len(OBSERVABLES), 4, 2, len(time)))
    n_times = min(len(time), max(1, _TILE // len(x)))
    n_decays = max(1, _TILE // (len(x) * max(n_times, 24)))
    for i in range(0, len(decay), n_decays):
        some = slice(i, i + n_decays)
        f = _contributions(x, decay[some], extra[some], static_noise, dynamic_noise)
        weighted = (f[:, :, :, None] * weights[:, None]).reshape(len(f), -1, 3 * len(x))
        k = np.maximum(x + decay[some], SLOWEST)[..., None]
        for j in range(0, len(time), n_times):
            exponent = -k * np.minimum(time[j : j + n_times], FOREVER)
            e, q = np.exp(exponent), -np.expm1(exponent)
            total = weighted @ np.concatenate([e * e, e * q, q * q], axis=1)
            sums[some, ..., j : j + n_times] = total.reshape(len(f), *sums.shape[1:-1], -1)

    if static_noise != "weights":
        sums[:, 1, 1, 0] += max(alpha - 1, 0)  # KH92 eq. 26, which gives αE
    sums[:, 1] /= alpha or np.nan
    critical = (alpha == 1) & (decay == 0) & (time == np.inf)  # where ∫ρ/x diverges (KH92 eqs. 23, 49)
    for source, diverges in ((1, static_noise != "weights"), (2, dynamic_noise == "weights")):
        sums[:, ::2, source, 0] += FOREVER * (diverges & critical[:, None])
    sums[..., 1, :] *= np.where(critical | (gamma.reshape(-1, 1) > 0), np.nan, 1)[:, None, None]

    parts = sums.reshape(*typed.shape, *sums.shape[1:]).transpose(3, 4, 2, 0, 1, 5)
    teacher, *others = parts[:, :, :, :, None, None, None]
    factors = (grid["sigma2"], grid["temperature"], grid["init_scale"] ** 2)
    out: Array = teacher + sum(
        along(v, 3 + i, 8) * part for i, (v, part) in enumerate(zip(factors, others, strict=True))
    )
    out[out > DIVERGED] = np.inf
    if "input_noise" in grid:
        return np.repeat(out[..., None, :], len(grid["input_noise_rate"]), axis=-2)
    return out[..., 0, :]


def predict(experiment: Experiment, alpha: float, grid: Mapping[str, Array]) -> Array:
    """`mean_observables` for an experiment's kinds of input and noise."""
    kappa = FOURTH_CUMULANT[experiment.inputs]
    return mean_observables(alpha, grid, kappa, experiment.static_noise, experiment.dynamic_noise)
