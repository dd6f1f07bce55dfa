"""The keys that describe a figure."""

import math
from typing import Annotated, Any

from pydantic import Field

from perceptron_sweep.config import values
from perceptron_sweep.config.values import AXIS, NUMBER, Listed, Name, Section, choice, parsed
from perceptron_sweep.model import AXES, DERIVED, OBSERVABLES, QUANTITIES


def _where(data: Any) -> dict[str, tuple[float, ...]]:
    chosen = {}
    for name, value in sorted(values.rename_keys(data, AXES).items()):
        try:
            chosen[name] = values.axis(value, lambda v: values.number(v, infinite=True), rounded=name == "N")
        except ValueError as error:
            raise ValueError(f"{name}: {error}") from None
    return chosen


def _pair(value: Any) -> tuple[float, float]:
    pair = [values.real(item) for item in values.listed(value)]
    if len(pair) != 2 or not all(map(math.isfinite, pair)):
        raise ValueError(f"{values.show(value)} is not allowed: give two finite numbers, as in [1, 4]")
    return pair[0], pair[1]


def _size(value: Any) -> tuple[float, float]:
    size = _pair(value)
    if not 1 <= min(size) <= max(size) <= 40:
        raise ValueError(f"{values.show(value)} is past the limit: each side lies from 1 to 40 inches")
    return size


_TWO = {"type": "array", "minItems": 2, "maxItems": 2, "items": {"type": ["number", "string"]}}
_WHERE = {"type": "object", "properties": dict.fromkeys(AXES, AXIS), "additionalProperties": False}

Axis = Annotated[str, *choice(AXES)]
Scale = Annotated[str, *choice(["linear", "log"])]
Limits = Annotated[tuple[float, float], *parsed(_pair, _TWO)]


class Layer(Section):
    """One quantity of one experiment. A key that a layer leaves out takes the figure's value."""

    y: Annotated[str, *choice(QUANTITIES)] = Field(
        "generalization_error",
        description="What to plot: an observable or a derived quantity. In a heat map, an axis.",
    )
    where: Annotated[dict[str, tuple[float, ...]], *parsed(_where, _WHERE)] = Field(
        {}, description="Values of the grid to keep, by axis. One value of `x` gives a level line."
    )
    experiment: Name | None = Field(None, description="Draw on this experiment of the config instead.")
    times: Annotated[str, *choice(["alpha", "N"])] | None = Field(
        None, description="Multiply by p/N or by N."
    )
    subtract: Annotated[str, *choice(["limit"])] | None = Field(
        None, description="Subtract the large-N limit from an observable, to set it against the 1/N term."
    )
    show: Annotated[str, *choice(["both", "simulation", "theory"])] = Field(
        "both", description="Points, lines or both."
    )
    theory: Annotated[str, *choice(["limit", "corrected"])] = Field(
        "limit", description="An observable's line: the large-N limit, or that plus its 1/N term."
    )
    statistic: Annotated[str, *choice(["auto", "mean", "median"])] = Field(
        "auto",
        description="An observable's points: mean and standard error, or median and quartiles. "
        "`auto` takes the median where rare seeds rule the mean.",
    )
    label: str | None = Field(None, description="The layer's name in the legend.")


class Figure(Layer):
    """A figure, written as PNG and PDF. It also takes each key of a layer."""

    name: Name = Field(description="The name of its files.")
    kind: Annotated[str, *choice(["curves", "seeds", "heatmap", "spectrum"])] = Field(
        "curves",
        description="Statistics against theory; single seeds' trajectories; a map over two axes; "
        "or the eigenvalues against the Marchenko–Pastur law.",
    )
    x: Axis = Field("time", description="The axis along the bottom.")
    layers: Annotated[list[Layer], Listed] = Field(
        [], description="Several quantities or selections in one figure."
    )
    panels: Annotated[list[Axis], Listed] | None = Field(
        None,
        description="The axes whose values get a panel each. By default, enough to keep panels readable.",
    )
    residuals: bool = Field(False, description="Draw z under the curves of observables.")
    color: Annotated[str, *choice(OBSERVABLES | DERIVED)] = Field(
        "generalization_error", description="What a heat map shows."
    )
    seeds: Annotated[int, *parsed(lambda v: values.whole(v, 1, 1000), NUMBER)] = Field(
        10, description="How many of the first seeds the kinds `seeds` and `spectrum` take."
    )
    title: str | None = Field(None, description="Above the figure.")
    caption: str | None = Field(None, description="For the report, before what the figure says of itself.")
    xlabel: str | None = Field(None, description="In place of the axis's own name.")
    ylabel: str | None = Field(None, description="In place of the quantity's own name.")
    math: bool = Field(False, description="Read `$...$` in title and labels as matplotlib's mathtext.")
    xscale: Scale | None = Field(None, description="By default, as the values are spaced.")
    yscale: Scale | None = Field(None, description="By default, as suits the quantity.")
    xlim: Limits | None = Field(None, description="`[left, right]`.")
    ylim: Limits | None = Field(None, description="`[bottom, top]`.")
    colorscale: Scale = Field("linear", description="Of a heat map's colours.")
    colorlim: Limits | None = Field(None, description="`[low, high]` of a heat map's colours.")
    size: Annotated[tuple[float, float], *parsed(_size, _TWO)] | None = Field(
        None, description="`[width, height]` in inches."
    )
    style: str | None = Field(
        None, description="The path of a matplotlib style file, from the config's folder."
    )
