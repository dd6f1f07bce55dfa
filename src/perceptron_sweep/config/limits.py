"""Limits on an experiment as a whole, checked before anything of its size is made."""

import math

from perceptron_sweep.engines.direct import Cell, step_counts
from perceptron_sweep.experiment import Experiment


def check_limits(experiment: Experiment) -> None:
    axes = experiment.axes
    N, p = axes["N"][-1], experiment.p(-1, -1)
    limits = [
        ("alpha: the largest p = αN", p, 10**9),
        ("N and alpha: the number of their pairs", len(axes["N"]) * len(axes["alpha"]), 10**5),
        ("the size of trajectories.nc in GB", experiment.trajectory_bytes / 1e9, 10**4),
    ]
    if experiment.engine == "direct":
        largest = {name: axes[name][-1] for name in experiment.cell_axes}
        stiffest = Cell(experiment.static_noise, experiment.dynamic_noise, axes["time"], **largest)
        steps = max(step_counts(axes["N"][i], experiment.p(i, -1), stiffest).sum() for i in (0, -1))
        limits += [
            ("N and alpha: with the direct engine, N × max(N, p)", N * max(N, p), 10**8),
            ("with the direct engine, the number of cells", math.prod(experiment.shape[:-1]), 10**5),
            ("time: with the direct engine, the number of steps", steps, 10**8),
        ]
    elif experiment.inputs != "gaussian":
        limits.append((f"N: with {experiment.inputs} inputs, the smaller of N and p", min(N, p), 2**16))
    for what, value, limit in limits:
        if value > limit:
            raise ValueError(f"{what} is {value:,.0f}, past the limit of {limit:,}")
