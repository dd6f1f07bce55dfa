"""Figures for an experiment that asks for none, chosen from the axes that vary."""

from typing import Any

import numpy as np

from perceptron_sweep.config.figures import Figure
from perceptron_sweep.experiment import Experiment


def default_figures(experiment: Experiment) -> list[Figure]:
    """The learning curves of F and E, then F at the last time against each axis that varies."""
    varying = [name for name, values in experiment.axes.items() if len(values) > 1 and name != "time"]
    figures = [
        _figure(experiment, "learning-curves", "time", "generalization_error", varying),
        _figure(experiment, "training-curves", "time", "training_error", varying),
    ]
    for x in varying:
        others = [name for name in varying if name != x]
        figures.append(_figure(experiment, f"error-against-{x}", x, "generalization_error", others))
    return figures


def _figure(experiment: Experiment, name: str, x: str, y: str, others: list[str]) -> Figure:
    """Lines for one of `others`, panels for a second. The rest are held in the middle, N at the top."""
    axes = experiment.axes
    order = sorted(others, key=lambda axis: (axis == "N", -len(axes[axis])))
    where: dict[str, Any] = {} if x == "time" else {"time": axes["time"][-1]}
    for axis, most in zip(order, [5, 3], strict=False):
        where[axis] = [axes[axis][i] for i in np.linspace(0, len(axes[axis]) - 1, most).round().astype(int)]
    for axis in order[2:]:
        where[axis] = axes[axis][-1 if axis == "N" else len(axes[axis]) // 2]
    theory = "corrected" if x == "N" and "input_noise" not in axes else "limit"
    return Figure(name=name, x=x, y=y, where=where, panels=order[1:2], theory=theory)
