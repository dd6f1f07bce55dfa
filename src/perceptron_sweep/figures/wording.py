"""The words on and under a figure."""

import math
from collections.abc import Mapping
from typing import Any

from perceptron_sweep.config.figures import Figure, Layer
from perceptron_sweep.config.layers import quantity, spanned
from perceptron_sweep.experiment import Experiment
from perceptron_sweep.model import AXES, OBSERVABLES, QUANTITIES


def literal(figure: Figure, text: str) -> str:
    """A user's text, which matplotlib would otherwise read as mathematics between dollar signs."""
    return text if figure.math else text.replace("$", r"\$")


def _number(value: float) -> str:
    return "∞" if value == math.inf else f"{value:.6g}"


def settings(values: Mapping[str, Any], plain: bool = False) -> str:
    """As in 'N = 128, λ = 0.2'."""
    return ", ".join(
        f"{AXES[name].symbol if plain else f'${AXES[name].tex}$'} = {_number(value)}"
        for name, value in values.items()
    )


def symbol(name: str, layer: Layer) -> str:
    tex = QUANTITIES[name].tex
    if layer.subtract:
        tex = rf"({tex} - {tex}_{{N\to\infty}})" if layer.times else rf"{tex} - {tex}_{{N\to\infty}}"
    return rf"${AXES[layer.times].tex}\,{tex}$" if layer.times else f"${tex}$"


def axis_label(name: str) -> str:
    return f"{AXES[name].long_name} ${AXES[name].tex}$"


def quantity_label(figure: Figure) -> str:
    symbols = list(dict.fromkeys(symbol(quantity(figure, layer), layer) for layer in figure.layers))
    layer = figure.layers[0]
    if len(symbols) > 1 or layer.times or layer.subtract:
        return ",  ".join(symbols)
    return f"{QUANTITIES[quantity(figure, layer)].long_name} {symbols[0]}"


def common(figure: Figure) -> dict[str, float]:
    """The values that hold for the whole figure."""
    held = {}
    for name, values in figure.layers[0].where.items():
        if len(values) == 1 and all(layer.where.get(name) == values for layer in figure.layers):
            held[name] = values[0]
    return {name: value for name, value in held.items() if name not in spanned(figure)}


def caption(figure: Figure, experiments: Mapping[str, Experiment], remarks: list[str]) -> str:
    """The user's caption, then what is drawn and what the marks mean."""
    names = dict.fromkeys(quantity(figure, layer) for layer in figure.layers)
    what = " and ".join(f"{QUANTITIES[name].long_name} {QUANTITIES[name].symbol}" for name in names)
    if figure.kind == "spectrum":
        what = "eigenvalues of A against the Marchenko–Pastur law"
    else:
        what += " against " + " and ".join(AXES[name].symbol for name in spanned(figure))
    held = settings({name: value for name, value in common(figure).items() if value}, plain=True)
    sentences = [figure.caption, f"Shown: {what}" + (f", at {held}." if held else ".")]
    if figure.kind == "curves" and any(layer.show != "theory" for layer in figure.layers):
        counts = sorted({len(experiments[layer.experiment or ""].seeds) for layer in figure.layers})
        seeds = " or ".join(f"{count:,}" for count in counts)
        if not names.keys() <= OBSERVABLES.keys():
            sentences.append(
                f"Points come from the mean curve of {seeds} seeds, with bars from resampling them."
            )
        elif any(layer.statistic != "median" for layer in figure.layers):
            sentences.append(f"Points: the mean of {seeds} seeds, with its standard error.")
    if figure.kind in ("curves", "seeds") and any(layer.show != "simulation" for layer in figure.layers):
        finite = any(layer.subtract or layer.theory == "corrected" for layer in figure.layers)
        sentences.append("Lines: theory" + (" with its term in 1/N." if finite else " for large N."))
    return " ".join(filter(None, [*sentences, *dict.fromkeys(remarks)]))
