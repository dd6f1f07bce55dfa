"""What the papers read off a curve of F. Curves lie along the last axis."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from perceptron_sweep.model import Array

_STENCIL = 5
_ROUNDING = 1e-11


class Edge(IntEnum):
    interior = 0
    lower_edge = 1
    upper_edge = 2


class Optimum(NamedTuple):
    position: Array
    value: Array
    edge: Array


def _scale(axis: Array) -> float:
    """asinh(value/scale) is logarithmic over the positive values of an axis, and still reaches 0."""
    return float(axis[axis > 0].min(initial=1e300))


def subdivided(axis: Array, parts: int) -> Array:
    """`axis` with each finite interval cut into `parts`."""
    finite = axis[np.isfinite(axis)]
    if len(finite) < 2:
        return axis
    scale = _scale(finite)
    index = np.arange((len(finite) - 1) * parts + 1) / parts
    fine = scale * np.sinh(np.interp(index, np.arange(len(finite)), np.arcsinh(finite / scale)))
    fine[::parts] = finite
    return np.append(fine, axis[len(finite) :])


def optimum(axis: Array, curves: Array) -> Optimum:
    """The least value of each curve, refined between grid points by a quartic through ln F.

    An optimum at an end of the grid, or at the last finite value before ∞, is flagged and not refined.
    A curve that has flattened to rounding error at the upper end has its optimum there.
    """
    flat = curves.reshape(-1, len(axis))
    index = flat.argmin(axis=1)
    rows = np.arange(len(flat))
    least = flat[rows, index]
    index[(flat[:, -1] <= least * (1 + _ROUNDING)) & (flat[:, 0] > least * (1 + _ROUNDING))] = len(axis) - 1
    index[flat[:, 0] <= least * (1 + _ROUNDING)] = 0
    position, value = axis[index].astype(float), flat[rows, index]
    finite = axis[np.isfinite(axis)]
    edge = np.select(
        [index == 0, index >= len(finite) - 1], [Edge.lower_edge, Edge.upper_edge], Edge.interior
    )
    inner = np.flatnonzero(edge == Edge.interior)
    if len(inner):
        position[inner], value[inner] = _refine(finite, flat, inner, index[inner])
    return Optimum(*(result.reshape(curves.shape[:-1]) for result in (position, value, edge.astype(np.int8))))


def _refine(axis: Array, curves: Array, rows: Array, index: Array) -> tuple[Array, Array]:
    scale, size = _scale(axis), min(_STENCIL, len(axis))
    s = np.arcsinh(axis / scale)
    stencil = np.clip(index - size // 2, 0, len(axis) - size) + np.arange(size)[:, None]
    nodes = s[stencil]
    with np.errstate(all="ignore"):
        divided = np.log(curves[rows, stencil])
        for order in range(1, size):
            divided[order:] = np.diff(divided[order - 1 :], axis=0) / (nodes[order:] - nodes[:-order])

        def polynomial(at: Array) -> tuple[Array, Array, Array]:
            """Its value and first two derivatives, by Horner's rule on Newton's form."""
            f, slope, bend = divided[-1], np.zeros_like(at), np.zeros_like(at)
            for coefficient, node in zip(divided[-2::-1], nodes[-2::-1], strict=True):
                gap = at - node
                f, slope, bend = f * gap + coefficient, slope * gap + f, bend * gap + 2 * slope
            return f, slope, bend

        at, low, high = s[index], s[index - 1], s[index + 1]
        for _ in range(5):
            _, slope, bend = polynomial(at)
            at = np.clip(at - slope / abs(bend), low, high)
        value, on_grid = np.exp(polynomial(at)[0]), curves[rows, index]
        better = (value <= on_grid) & (value > 0) & (low < at) & (at < high)
        return np.where(better, scale * np.sinh(at), axis[index]), np.where(better, value, on_grid)


def decay_rate(time: Array, curves: Array, final: Array) -> Array:
    """−d ln|F − F(∞)|/dt, from the curve exp(−t/τ)·t^(−β) through each point and its two neighbours.

    NaN at the ends of the grid, where F − F(∞) changes sign, and where it is lost in rounding error.
    """
    rate = np.full(curves.shape, np.nan)
    usable = np.flatnonzero((time > 0) & np.isfinite(time))
    if len(usable) < 3:
        return rate
    t = time[usable]
    with np.errstate(all="ignore"):
        excess = curves[..., usable] - final[..., None]
        excess[~(abs(excess) > np.maximum(_ROUNDING * final[..., None], 1e-280))] = np.nan
        drop = np.log(excess[..., :-1] / excess[..., 1:])
        dt, dlog = np.diff(t), np.log(t[1:] / t[:-1])
        determinant = dt[:-1] * dlog[1:] - dt[1:] * dlog[:-1]
        before = (dlog[1:] - dt[1:] / t[1:-1]) / determinant
        after = (dt[:-1] / t[1:-1] - dlog[:-1]) / determinant
        rate[..., usable[1:-1]] = before * drop[..., :-1] + after * drop[..., 1:]
    return rate


def alignment(F: Array, Q: Array) -> dict[str, Array]:
    """The overlap R = u·w/N and the cosine R/√Q of the angle between pupil and teacher."""
    with np.errstate(divide="ignore", invalid="ignore"):
        overlap = (1 + Q - F) / 2
        return {"overlap": overlap, "cosine": np.where(Q > 0, overlap / np.sqrt(Q), np.nan)}
