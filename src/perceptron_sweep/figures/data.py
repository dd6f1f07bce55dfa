"""The numbers of one layer. Only the selected part of a file is read."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import xarray as xr

from perceptron_sweep.analysis.curves import Edge, subdivided
from perceptron_sweep.analysis.labelled import labelled_theory
from perceptron_sweep.analysis.verdict import Verdict
from perceptron_sweep.config.figures import Layer
from perceptron_sweep.model import OBSERVABLES, OPTIMISED_OVER
from perceptron_sweep.storage.results import Results

_SMOOTH = 120  # points in a line of theory
_NEAR_ONE = np.append(0, np.outer([-1, 1], np.geomspace(1e-5, 0.1, 16)))
Where = Mapping[str, Any]


def _read(results: Results, file: str, name: str, where: Where) -> xr.DataArray:
    return results[file][name].sel({axis: list(values) for axis, values in where.items()}).load()


def _factor(layer: Layer, N: Any, alpha: Any) -> Any:
    return {"alpha": alpha, "N": N, None: 1}[layer.times]


def points(results: Results, layer: Layer, name: str, where: Where) -> xr.Dataset:
    """`centre`, `low`, `high` and `theory` on the grid, and `hollow` for a median or an edge optimum."""
    if name in OBSERVABLES:
        mean, sem, limit, correction, z, verdict = (
            _read(results, "comparison", f"{name}_{suffix}", where)
            for suffix in ("mean", "sem", "theory", "correction", "z", "verdict")
        )
        rare = verdict.isin([Verdict.untested_heavy_tails, Verdict.untested_infinite_limit])
        hollow = rare if layer.statistic == "auto" else xr.full_like(rare, layer.statistic == "median")
        bars = [mean, mean - sem, mean + sem]
        if hollow.any():
            quartiles = (_read(results, "statistics", f"{name}_{q}", where) for q in ("median", "q25", "q75"))
            bars = [q.where(hollow, bar) for q, bar in zip(quartiles, bars, strict=True)]
        theory = _theory(layer, limit, correction)
        if layer.subtract:
            bars = [bar - limit for bar in bars]
        extra = {"z": z, "rare": rare, "tested": verdict <= Verdict.disagrees}
    else:
        centre, error, theory = (
            _read(results, "derived", f"{name}_{suffix}", where)
            for suffix in ("simulation", "error", "theory")
        )
        bars = [centre, centre - error, centre + error]
        hollow = xr.zeros_like(centre, bool)
        if name in OPTIMISED_OVER:
            hollow = (
                _read(results, "derived", f"best_{OPTIMISED_OVER[name]}_simulation_edge", where)
                != Edge.interior
            )
        extra = {"rare": xr.zeros_like(hollow)}
    data = xr.Dataset(dict(zip(("centre", "low", "high", "theory"), [*bars, theory], strict=True)))
    scaled: xr.Dataset = data * _factor(layer, data["N"], data["p"] / data["N"])
    return scaled.assign(extra | {"hollow": hollow})


def _theory(layer: Layer, limit: xr.DataArray, correction: xr.DataArray) -> xr.DataArray:
    if layer.subtract:
        return correction
    return limit + correction if layer.theory == "corrected" else limit


def smooth_theory(results: Results, layer: Layer, where: Where, x: str) -> xr.DataArray:
    """An observable's theory on a finer grid of `x`, so that a coarse sweep still gets a true curve."""
    values = np.array(where[x], float)
    fine = subdivided(values, 1 if x == "N" else -(-_SMOOTH // len(values)))
    axes = dict(where) | {x: fine}
    if x == "alpha":
        del axes["N"]
        axes[x] = np.union1d(fine, np.clip(1 + _NEAR_ONE, values[0], values[-1]))
    experiment = results.experiment
    theory = labelled_theory(axes, experiment.inputs, experiment.static_noise, experiment.dynamic_noise)
    N = xr.DataArray(list(where["N"]), {"N": list(where["N"])})
    if x == "alpha":
        alpha, correction = theory["alpha"], theory[f"{layer.y}_c"] / N
    else:
        alpha = results["comparison"]["p"].sel(N=N, alpha=list(where["alpha"])) / N
        correction = theory[f"{layer.y}_correction"]
    line: xr.DataArray = _theory(layer, theory[layer.y], correction) * _factor(layer, N, alpha)
    return line.broadcast_like(N)


def single_seeds(results: Results, layer: Layer, where: Where, count: int) -> xr.DataArray:
    curves = _read(results, "trajectories", layer.y, dict(where) | {"seed": results.experiment.seeds[:count]})
    if layer.subtract:
        curves = curves - _read(results, "comparison", f"{layer.y}_theory", where)
    scaled: xr.DataArray = curves * _factor(layer, curves["N"], curves["p"] / curves["N"])
    return scaled
