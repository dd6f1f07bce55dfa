"""Theory on any grid, as an xarray dataset."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import xarray as xr

from perceptron_sweep.analysis.large_n import mean_observables
from perceptron_sweep.experiment import examples
from perceptron_sweep.model import AXES, FOURTH_CUMULANT, OBSERVABLES


def labelled_theory(
    axes: Mapping[str, Any], inputs: str, static_noise: str, dynamic_noise: str
) -> xr.Dataset:
    """With an axis N, as in theory.nc. Without it, at α itself, with c as `VAR_c` in place of c/N."""
    dims = [name for name in AXES if name in axes]
    grid = {name: np.array(axes[name], float) for name in dims}
    kinds = FOURTH_CUMULANT[inputs], static_noise, dynamic_noise
    if "N" in axes:
        alphas = [examples(int(N), alpha) / N for N in axes["N"] for alpha in axes["alpha"]]
    else:
        alphas = list(axes["alpha"])
    values = np.stack([mean_observables(alpha, grid, *kinds) for alpha in alphas], axis=2)
    limits, coefficients = values.reshape(2, len(OBSERVABLES), *(len(axes[name]) for name in dims))
    dataset = xr.Dataset(
        coords={name: (name, list(axes[name]), {"long_name": AXES[name].long_name}) for name in dims}
    )
    for (name, quantity), limit, c in zip(OBSERVABLES.items(), limits, coefficients, strict=True):
        dataset[name] = dims, limit, {"long_name": quantity.long_name}
        if "N" in axes:
            dataset[f"{name}_correction"] = xr.DataArray(c, dims=dims) / dataset["N"]
        else:
            dataset[f"{name}_c"] = dims, c
    return dataset
