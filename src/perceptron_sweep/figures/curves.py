"""Figures of the kinds `curves` and `seeds`: theory as lines, simulation as points or thin paths."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import matplotlib as mpl
import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from perceptron_sweep.config.figures import Figure, Layer
from perceptron_sweep.config.layers import panel_values
from perceptron_sweep.figures import data, scales, wording
from perceptron_sweep.model import OBSERVABLES, Array
from perceptron_sweep.storage.results import Results

_MARKERS = "os^Dv<>p"
_DASHES = ["-", "--", "-.", ":"]
_MOST_POINTS, _MOST_LEGEND = 60, 12


class _Series(NamedTuple):
    key: tuple[Any, ...]  # the same in every panel, so that it keeps its colour
    layer: Layer
    label: str
    points: xr.Dataset
    line: xr.DataArray
    seeds: xr.DataArray | None


def draw(
    figure: Figure, results: Mapping[str, Results], groups: Sequence[Sequence[Axes]]
) -> tuple[list[Line2D], list[str]]:
    """Draw each panel on its group of axes. Returns the legend's entries and remarks for the caption."""
    grid = sorted({value for layer in figure.layers for value in layer.where[figure.x]})
    scale = scales.scale_of(figure.x, grid, figure.xscale, figure.xlim)
    panels = [list(_series(figure, results, panel, scale)) for panel in panel_values(figure)]
    distinct = {series.key: series for panel in panels for series in panel}
    styles = dict(zip(distinct, _styles(len(distinct)), strict=True))
    remarks = []
    for panel, (ax, *below) in zip(panels, groups, strict=True):
        for target in (ax, *below):
            scales.set_scale(target, "x", figure.x, grid, scale)
        for series in panel:
            remarks += _draw_series(figure, series, styles[series.key], ax, below)
        remarks += _set_vertical(figure, panel, ax)
        ax.set_ylabel(
            wording.literal(figure, figure.ylabel) if figure.ylabel else wording.quantity_label(figure)
        )
        for target in below:
            target.axhspan(-2, 2, color="0.92", zorder=0)
            target.set_ylabel("$z$")
            ax.tick_params(labelbottom=False)
            remarks.append(
                "Below: the mean less theory with its 1/N term, in standard errors, for the cells tested."
            )

    handles = [_handle(series, styles[key], figure) for key, series in distinct.items() if series.label]
    if len(handles) > 2 * _MOST_LEGEND:
        handles = [handles[i] for i in np.linspace(0, len(handles) - 1, _MOST_LEGEND).round().astype(int)]
    if any(_has_hollow(series) and figure.kind == "curves" for panel in panels for series in panel):
        label = "median, quartiles" if figure.layers[0].y in OBSERVABLES else "at the grid's edge"
        handles.append(Line2D([], [], ls="", marker="o", color="0.3", mfc="white", label=label))
    if any(series.layer.show != "simulation" and _limit_only(series) for series in distinct.values()):
        handles.append(Line2D([], [], color="0.3", label=r"lines: $\Delta\to\infty$"))
        remarks.append(
            "With input noise the theory is that of a weight decay λ + γα, and holds for large Δ only."
        )
    return handles, remarks


def _limit_only(series: _Series) -> bool:
    return "input_noise" in series.points.coords and bool(series.points["input_noise"].any())


def _has_hollow(series: _Series) -> bool:
    return series.layer.show != "theory" and bool(
        (series.points["hollow"] & np.isfinite(series.points["centre"])).any()
    )


def _series(
    figure: Figure, results: Mapping[str, Results], panel: Mapping[str, float], scale: str
) -> Iterator[_Series]:
    x, held = figure.x, wording.common(figure)
    symbols = {wording.symbol(layer.y, layer) for layer in figure.layers}
    several = len({layer.experiment for layer in figure.layers}) > 1
    for number, layer in enumerate(figure.layers):
        where: dict[str, Any] = {n: [v for v in vs if v == panel.get(n, v)] for n, vs in layer.where.items()}
        if len(where[x]) > 1:
            where[x] = scales.drawable(where[x], scale)
        if not all(map(len, where.values())):
            continue
        own = results[layer.experiment or ""]
        points = data.points(own, layer, layer.y, where)
        line = data.smooth_theory(own, layer, where, x) if layer.y in OBSERVABLES else points["theory"]
        seeds = data.single_seeds(own, layer, where, figure.seeds) if figure.kind == "seeds" else None
        others = [name for name in where if name != x]
        for values in itertools.product(*(where[name] for name in others)):
            at = dict(zip(others, values, strict=True))
            apart = {name: value for name, value in at.items() if name not in panel and name not in held}
            if layer.label is None:
                names = [
                    wording.symbol(layer.y, layer) * (len(symbols) > 1),
                    (layer.experiment or "") * several,
                ]
            else:
                names = [wording.literal(figure, layer.label)]
                apart = {name: value for name, value in apart.items() if len(layer.where[name]) > 1}
            label = ", ".join(filter(None, [*names, wording.settings(apart)]))
            key = (number, *apart.values())
            yield _Series(
                key, layer, label, points.sel(at), line.sel(at), None if seeds is None else seeds.sel(at)
            )


def _styles(count: int) -> list[dict[str, Any]]:
    """A few curves differ in colour, marker and dashes. Many follow a colour map that survives grey print."""
    colours = mpl.rcParams["axes.prop_cycle"].by_key().get("color", [])
    dashes = _DASHES
    if count > len(colours):
        colours, dashes = mpl.colormaps["viridis"](np.linspace(0, 0.88, count)), ["-"]
    return [
        {"color": colours[i], "marker": _MARKERS[i % len(_MARKERS)], "ls": dashes[i % len(dashes)]}
        for i in range(count)
    ]


def _handle(series: _Series, style: dict[str, Any], figure: Figure) -> Line2D:
    show = series.layer.show
    hidden: dict[str, Any] = {"ls": ""} if show == "simulation" and figure.kind == "curves" else {}
    hidden |= {"marker": ""} if show == "theory" or figure.kind == "seeds" else {}
    return Line2D([], [], label=series.label, **style | hidden)


def _draw_series(
    figure: Figure, series: _Series, style: dict[str, Any], ax: Axes, below: list[Axes]
) -> list[str]:
    points, colour, x = series.points, style["color"], figure.x
    at = (points["p"] / points["N"] if x == "alpha" else points[x]).values
    if series.layer.show != "simulation":
        level = points["theory"].values
        if len(level) == 1 and np.isfinite(level[0]):
            ax.axhline(level[0], color=colour, ls=style["ls"])
        else:
            line_x = series.line[x].values if series.layer.y in OBSERVABLES else at
            ax.plot(line_x, series.line.values, color=colour, ls=style["ls"])
    if series.layer.show == "theory":
        return []
    if series.seeds is not None:
        ax.plot(at, series.seeds.transpose(x, "seed").values, color=colour, lw=0.5, alpha=0.45, zorder=1)
        return [f"Thin lines: the first {series.seeds.sizes['seed']} seeds."]

    step = -(-len(at) // (_MOST_POINTS // 2 if x == "time" else _MOST_POINTS))
    centre, low, high, hollow = (points[name].values for name in ("centre", "low", "high", "hollow"))
    shown = (
        np.isfinite(centre) & np.isfinite(at) & ((np.arange(len(at)) % step == 0) | (hollow & (x != "time")))
    )
    marks = {"color": colour, "marker": style["marker"], "ls": ""}
    for chosen, face, width, opacity in (
        (shown & ~hollow, colour, 0.9, 1),
        (shown & hollow, "white", 4, 0.3),
    ):
        if chosen.any():
            ax.vlines(
                at[chosen], low[chosen], np.minimum(high[chosen], 1e100), colour, lw=width, alpha=opacity
            )
            ax.plot(at[chosen], centre[chosen], mfc=face, zorder=3, **marks)
    for target in below:
        tested = shown & points["tested"].values
        target.plot(at[tested], points["z"].values[tested], **marks)
    if not _has_hollow(series):
        return []
    if series.layer.y not in OBSERVABLES:
        return ["Open points: the optimum lies at the edge of the grid."]
    reason = ", where rare seeds rule the mean" if series.layer.statistic == "auto" else ""
    return [f"Open points and bands: the median and the quartiles{reason}."]


def _set_vertical(figure: Figure, panel: Sequence[_Series], ax: Axes) -> list[str]:
    if figure.ylim:
        scales.set_scale(ax, "y", "", sorted(figure.ylim), figure.yscale or "linear")
        ax.set_ylim(figure.ylim)
        return []
    values: list[Array] = [np.empty(0)]
    bars: list[Array] = [np.empty(0)]
    for series in panel:
        if series.layer.show != "simulation":
            values.append(series.points["theory"].values)
        if series.layer.show != "theory":
            values.append((series.points["centre"] if series.seeds is None else series.seeds).values.ravel())
            bars += [series.points[end].values for end in ("low", "high") if series.seeds is None]
    diverges = figure.x != "time" and any(series.points["rare"].any() for series in panel)
    return scales.set_vertical(ax, np.concatenate(values), np.concatenate(bars), figure.yscale, diverges)
