"""Scales and limits for figures that do not give their own."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import FixedLocator, Locator, LogLocator, MaxNLocator, NullLocator

from perceptron_sweep.model import Array


def scale_of(axis: str, values: Any, given: str | None, limits: tuple[float, float] | None) -> str:
    """`log` for values spaced so, or `symlog` if they also hold a 0 that matters."""
    positive = drawable(np.asarray(values, float), "log")
    if given or len(positive) < 3 or positive[-1] < 8 * positive[0] or (limits and min(limits) <= 0):
        return given or "linear"
    on_log, on_linear = (np.diff(v).std() / np.ptp(v) for v in (np.log(positive), positive))  # unevenness
    if on_log > on_linear * (1 if positive[-1] > 30 * positive[0] else 0.2):
        return "linear"
    return "symlog" if values[0] == 0 and axis != "time" else "log"


def drawable(values: Any, scale: str) -> Array:
    array = np.asarray(values)
    return np.extract(np.isfinite(array) & ((array > 0) | (scale != "log")), array)


def set_scale(ax: Axes, which: str, axis: str, values: Any, scale: str) -> None:
    values = drawable(values, "log")
    options = {"linthresh": values[0], "linscale": 0.4} if scale == "symlog" else {}
    getattr(ax, f"set_{which}scale")(scale, **options)
    ticks = getattr(ax, f"{which}axis")
    if axis == "N" and len(values) <= 8:
        _plain_ticks(ticks, FixedLocator(values.tolist()))
    elif scale == "log" and len(values) and values[-1] < 100 * values[0]:
        _plain_ticks(ticks, LogLocator(subs=(1, 2, 5)))


def _plain_ticks(axis: Axis, locator: Locator) -> None:
    axis.set_major_locator(locator)
    axis.set_major_formatter("{x:g}")
    axis.set_minor_locator(NullLocator())


def set_vertical(ax: Axes, values: Array, bars: Array, given: str | None, diverges: bool) -> list[str]:
    """A scale and limits that show `values`, and the ends of their `bars` unless those would dwarf them.

    If some quantity `diverges`, the scale turns logarithmic above the bulk of the values, so that the
    peak is there to see and does not flatten the rest. Returns remarks for the caption.
    """
    values = drawable(values, given or "linear")
    if not len(values):
        ax.text(0.5, 0.5, "nothing finite to draw", ha="center", color="0.4", transform=ax.transAxes)
        return []
    low, high = values.min(), values.max()
    ends = np.append(
        values, bars[(bars > low - (high - low or np.inf)) & (bars < high + (high - low or np.inf))]
    )
    log_top = bars[bars < 10 * high].max(initial=high)
    bulk = 1.3 * np.quantile(values[values < high], 0.85) if low < high else high
    if diverges and not given and 0 < 2 * bulk < high and low >= 0:
        linear = MaxNLocator(5, steps=[1, 2, 5]).tick_values(0, bulk)
        knee, top = linear[-1], 1.5 * max(linear[-1], log_top)
        decades = np.log10(top / knee)
        ax.set_yscale("symlog", linthresh=knee, linscale=2 * decades)
        powers = 10 ** np.arange(np.ceil(np.log10(2 * knee)), np.log10(top), np.ceil(decades / 3))
        _plain_ticks(ax.yaxis, FixedLocator([*linear, *powers]))
        ax.set_ylim(-0.04 * knee, top)
        ax.axhspan(knee, top, color="0.95", zorder=0)
        ax.axhline(knee, color="white", lw=5, zorder=2.6)  # a break in the lines, which bend here
        ax.text(
            0.99, 0.98, "log scale", ha="right", va="top", color="0.4", size="small", transform=ax.transAxes
        )
        return ["In the shaded part the scale is logarithmic."]
    if given == "log" or (not given and low >= 0 and high > 20 * max(1, np.median(values))):
        low, high = values[values > 1e-10 * high].min(), log_top
        margin = max(high / low, 2) ** 0.05
        set_scale(ax, "y", "", [low, high], "log")
        ax.set_ylim(low / margin, high * margin)
        return []
    low, high = 0 if 0 <= low < 0.25 * high else ends.min(), ends.max()
    margin = 0.05 * (high - low if high - low > 1e-9 * abs(high) else abs(high) or 1)
    ax.set_ylim(low - margin, high + margin)
    return []
