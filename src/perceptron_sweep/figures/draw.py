"""What all kinds of figure share: panels, titles, labels, the legend and the style."""

import math
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib.figure
import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.rcsetup import cycler

from perceptron_sweep.config.figures import Figure, Layer
from perceptron_sweep.config.layers import panel_values
from perceptron_sweep.figures import curves, heatmap, histogram, wording
from perceptron_sweep.storage.results import Results

_KINDS: dict[str, Any] = {"curves": curves, "seeds": curves, "heatmap": heatmap, "spectrum": histogram}
_STYLE = {
    # Okabe and Ito's colours, which survive colour-blindness
    "axes.prop_cycle": cycler(
        color=["#0072B2", "#D55E00", "#009E73", "#000000", "#CC79A7", "#E69F00", "#56B4E9"]
    ),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": "medium",
    "font.size": 9,
    "legend.frameon": False,
    "legend.handlelength": 2.8,
    "lines.linewidth": 1.2,
    "lines.markeredgewidth": 0.8,
    "lines.markersize": 3.4,
    "pdf.fonttype": 42,
    "savefig.dpi": 160,
}


def thaw(frozen: Mapping[str, Any]) -> Figure:
    """A resolved figure from the plain values of a plan."""
    figure = Figure.model_construct(**frozen)
    figure.layers = [Layer.model_construct(**layer) for layer in frozen["layers"]]
    return figure


@contextmanager
def style(figure: Figure) -> Iterator[None]:
    """Ours, under the figure's own. Whatever matplotlibrc the machine has is left out."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "style"
        path.write_text(figure.style or "", "utf-8")
        with matplotlib.style.context(["default", _STYLE, path]):
            yield


def axes_per_panel(figure: Figure) -> int:
    return len(heatmap.sides(figure)) if figure.kind == "heatmap" else 1 + figure.residuals


def lay_out(figure: Figure, canvas: matplotlib.figure.Figure) -> list[Axes]:
    """Size an empty canvas, and give it the axes that `draw` needs."""
    panels = panel_values(figure)
    across = axes_per_panel(figure) if figure.kind == "heatmap" else 1
    last = len({panel[figure.panels[-1]] for panel in panels}) if figure.panels else 1
    columns = 1 if across > 1 else last if last <= 4 else math.ceil(math.sqrt(len(panels)))
    rows = math.ceil(len(panels) / columns)
    width, height = (4.2, 3.3) if len(panels) * across == 1 else (3.1, 2.7)
    canvas.set_size_inches(
        figure.size or (width * columns * across + 1, height * rows * (1 + 0.3 * figure.residuals))
    )
    canvas.set_layout_engine("constrained")
    outer = canvas.add_gridspec(rows, columns)
    axes = []
    for k in range(len(panels)):
        if figure.residuals:
            inner = outer[k].subgridspec(2, 1, height_ratios=[3, 1], hspace=0)
            axes.append(canvas.add_subplot(inner[0]))
            axes.append(canvas.add_subplot(inner[1], sharex=axes[-1]))
        else:
            inner = outer[k].subgridspec(1, across)
            axes += [canvas.add_subplot(inner[column]) for column in range(across)]
    return axes


def draw(figure: Figure, results: Mapping[str, Results], axes: Sequence[Axes], whole_canvas: bool) -> str:
    """Draw on `axes`, panel after panel, and return the caption."""
    each = axes_per_panel(figure)
    groups = [axes[start : start + each] for start in range(0, len(axes), each)]
    handles, remarks = _KINDS[figure.kind].draw(figure, results, groups)
    label = r"eigenvalue $\epsilon$" if figure.kind == "spectrum" else wording.axis_label(figure.x)
    held = wording.settings({name: value for name, value in wording.common(figure).items() if value})
    heading = [wording.literal(figure, figure.title or "")]
    over_all = whole_canvas and len(axes) > 1 + figure.residuals
    if over_all:
        heading, held = [*heading, held], ""
    for panel, group in zip(panel_values(figure), groups, strict=True):
        group[0].set_title(", ".join(filter(None, [held, wording.settings(panel)])), loc="left")
        for ax in group[-1:] if figure.residuals else group:
            ax.set_xlabel(wording.literal(figure, figure.xlabel) if figure.xlabel else label)
        for ax in group if figure.xlim else ():
            ax.set_xlim(figure.xlim)
    canvas, title = axes[0].figure, "\n".join(filter(None, heading))
    if title and over_all:
        canvas.suptitle(title, fontsize="medium")
    elif title:
        axes[0].set_title(f"{title}\n{axes[0].get_title('left')}", loc="left")
    if handles and whole_canvas:
        legend = canvas.legend(handles=handles, loc="outside right center", ncols=1 + (len(handles) > 14))
        if not figure.size:  # the panels keep their size, however wide the legend is
            canvas.figure.set_figwidth(
                canvas.figure.get_figwidth() - 1 + legend.get_window_extent().width / canvas.dpi
            )
    elif handles:
        groups[-1][0].legend(handles=handles, loc="center left", bbox_to_anchor=(1, 0.5))
    return wording.caption(figure, {name: own.experiment for name, own in results.items()}, remarks)
