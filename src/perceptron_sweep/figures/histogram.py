"""Figures of the kind `spectrum`: the eigenvalues of A against the Marchenko–Pastur law."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from perceptron_sweep.analysis.large_n import density, edges
from perceptron_sweep.config.figures import Figure
from perceptron_sweep.config.layers import panel_values
from perceptron_sweep.figures import wording
from perceptron_sweep.storage.cache import Store, source
from perceptron_sweep.storage.results import Results


def draw(
    figure: Figure, results: Mapping[str, Results], groups: Sequence[Sequence[Axes]]
) -> tuple[list[Artist], list[str]]:
    own = results[figure.layers[0].experiment or ""]
    experiment, seeds = own.experiment, own.experiment.seeds[: figure.seeds]
    for panel, (ax,) in zip(panel_values(figure), groups, strict=True):
        at = wording.common(figure) | panel
        origin = source(experiment, *(experiment.axes[name].index(at[name]) for name in ("N", "alpha")))
        spectra = Store(own.folder.parent, origin).get(seeds) if own.folder else origin.compute(seeds)
        N, alpha, values = origin.ensemble.N, origin.ensemble.p / origin.ensemble.N, spectra[spectra > 0]
        counts, bins = np.histogram(values, int(np.clip(np.sqrt(len(values)), 5, 50)))
        heights = counts / (N * len(seeds) * np.diff(bins))
        bars = ax.stairs(heights, bins, fill=True, alpha=0.45, label="simulation")
        low, high = edges(alpha)
        x = low + (high - low) * np.sin(np.linspace(0, np.pi / 2, 400)[1:]) ** 2
        (line,) = ax.plot(x, density(x, alpha), color="black", label="Marchenko–Pastur")
        ax.set(xscale=figure.xscale or "linear", yscale=figure.yscale or "linear")
        ax.set_ylabel(
            wording.literal(figure, figure.ylabel) if figure.ylabel else r"density $\rho(\epsilon)$"
        )
        if figure.ylim or figure.yscale != "log":
            ax.set_ylim(figure.ylim or (0, 1.2 * heights.max() or 1))
    return [bars, line], [f"The histogram pools {len(seeds)} seeds, and leaves out the null modes."]
