"""Figures of the kind `heatmap`: a quantity over two axes, simulation beside theory."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm, Normalize
from matplotlib.lines import Line2D
from matplotlib.patheffects import withStroke

from perceptron_sweep.analysis.curves import Edge, optimum
from perceptron_sweep.config.figures import Figure
from perceptron_sweep.config.layers import panel_values
from perceptron_sweep.figures import data, scales, wording
from perceptron_sweep.model import AXES, Array
from perceptron_sweep.storage.results import Results


def sides(figure: Figure) -> list[str]:
    show = figure.layers[0].show
    return ["simulation", "theory"] if show == "both" else [show]


def draw(
    figure: Figure, results: Mapping[str, Results], groups: Sequence[Sequence[Axes]]
) -> tuple[list[Line2D], list[str]]:
    layer, x, y = figure.layers[0], figure.x, figure.y
    scale = {
        x: scales.scale_of(x, layer.where[x], figure.xscale, figure.xlim),
        y: scales.scale_of(y, layer.where[y], figure.yscale, figure.ylim),
    }
    grid = {name: scales.drawable(layer.where[name], scale[name]) for name in (x, y)}
    traced = figure.color == "generalization_error" and not layer.subtract
    remarks = []
    for panel, group in zip(panel_values(figure), groups, strict=True):
        where = layer.where | {name: [value] for name, value in panel.items()} | grid
        points = data.points(results[layer.experiment or ""], layer, figure.color, where).transpose(..., x, y)
        maps = {
            side: points["centre" if side == "simulation" else side].values.reshape(
                len(grid[x]), len(grid[y])
            )
            for side in sides(figure)
        }
        norm, extend = _norm(figure, np.array(list(maps.values())))
        for ax, (side, values) in zip(group, maps.items(), strict=True):
            edges = []
            for which, name in (("x", x), ("y", y)):
                scales.set_scale(ax, which, name, grid[name], scale[name])
                edges.append(_edges(grid[name], getattr(ax, f"{which}axis").get_transform()))
            mesh = ax.pcolormesh(*edges, np.minimum(values.T, 1e100), norm=norm, rasterized=True)
            ax.set_title(side, loc="right")
            ax.set_ylabel(wording.literal(figure, figure.ylabel) if figure.ylabel else wording.axis_label(y))
            ax.set_ylim(figure.ylim or (edges[1][0], edges[1][-1]))
            if traced and values.size:
                best = optimum(grid[y], values)
                marks: dict[str, Any] = (
                    {"ls": "", "marker": "o", "mec": "black"} if side == "simulation" else {"marker": "."}
                )
                position = np.where(best.edge == Edge.interior, best.position, np.nan)
                ax.plot(
                    grid[x],
                    position,
                    color="white",
                    path_effects=[withStroke(linewidth=2, foreground="black")],
                    **marks,
                )
                remarks.append(f"White: the {AXES[y].symbol} of least error, where it lies inside the grid.")
        group[0].figure.colorbar(mesh, ax=list(group), label=wording.quantity_label(figure), extend=extend)
        if layer.show != "theory" and points["rare"].any() and layer.statistic == "auto":
            remarks.append("Where rare seeds rule the mean, the simulation's map has the median.")
    return [], remarks


def _norm(figure: Figure, values: Array) -> tuple[Normalize, str]:
    """One scale for both sides, which a peak cannot flatten."""
    usable = scales.drawable(values, figure.colorscale)
    if not len(usable):
        usable = np.ones(1)
    low, high = figure.colorlim or (usable.min(), min(usable.max(), 1.5 * abs(np.quantile(usable, 0.9))))
    extend = {(False, False): "neither", (True, False): "min", (False, True): "max", (True, True): "both"}
    norm = (LogNorm if figure.colorscale == "log" else Normalize)(min(low, high), max(low, high))
    return norm, extend[bool((values < low).any()), bool((values > high).any())]


def _edges(centres: Array, transform: Any) -> Array:
    """The edges of cells, half-way between their centres as the axis shows them."""
    at = transform.transform(centres.astype(float))
    half = np.diff(at) / 2 if len(at) > 1 else np.array([0.5])
    return np.asarray(
        transform.inverted().transform(np.append(at[:1] - half[0], at + np.append(half, half[-1])[: len(at)]))
    )
