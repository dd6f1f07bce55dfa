"""Figures show the results' own numbers, for any grid."""

import matplotlib.pyplot as plt
import numpy as np
import pytest
from conftest import plan_of, run_jobs
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.colors import same_color
from numpy.testing import assert_allclose

from perceptron_sweep import SweepError, draw, sweep, theory

FINAL = {"weight_decay": 0, "time": "inf"}


@pytest.fixture(scope="module")
def results():
    decays = [0, {"start": 0.02, "stop": 2, "num": 19, "spacing": "log"}]
    return sweep(
        alpha=[0.25, 0.5, 0.76, 1, 1.5, 2, 3], N=50, weight_decay=decays, sigma2=0.2, time=[0.1, 1, 10]
    )


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    plt.close("all")


def marks(ax, hollow=False):
    return [
        line for line in ax.lines if line.get_ls() == "None" and same_color(line.get_mfc(), "white") == hollow
    ]


def test_points_are_the_means_and_the_line_is_theory(results):
    (ax,) = draw(
        results, x="alpha", y="training_error", times="alpha", where={"weight_decay": 0.2, "time": 1}
    )
    alpha = results.statistics.p.values[0] / 50
    mean = results.statistics.training_error_mean.sel(weight_decay=0.2, time=1).values.ravel()
    assert_allclose(marks(ax)[0].get_xydata().T, [alpha, alpha * mean])
    x, y = ax.lines[0].get_xydata()[::10].T
    assert_allclose(
        y, x * theory(alpha=x, weight_decay=0.2, sigma2=0.2, time=1).training_error.squeeze(), rtol=1e-9
    )


def test_the_peak_shows_its_median_and_does_not_flatten_the_rest(results):
    (ax,) = draw(results, x="alpha", where=FINAL)
    median = results.statistics.generalization_error_median.sel(alpha=1, weight_decay=0, time=np.inf).item()
    assert marks(ax, hollow=True)[0].get_xydata().tolist() == [[1, median]]
    heights = (ax.transData + ax.transAxes.inverted()).transform([[1, 0], [1, 1], [1, median]])[:, 1]
    assert median > 5
    assert heights[1] - heights[0] > 0.25
    assert heights[2] < 1


def test_twenty_lines_differ_and_the_legend_is_beside_the_data(results):
    (ax,) = draw(results, where={"alpha": 2})
    ax.figure.canvas.draw()
    assert len({tuple(line.get_color()) for line in marks(ax)}) == 20
    assert ax.figure.legends[0].get_window_extent().x0 > ax.get_window_extent().x1


def test_residuals(results):
    _, below = draw(results, where={"alpha": 2, "weight_decay": 0.2}, residuals=True)
    z = results.comparison.generalization_error_z.sel(alpha=2, weight_decay=0.2, time=[0.1, 1, 10])
    assert_allclose(marks(below)[0].get_ydata(), z.squeeze())


def test_heat_map_traces_the_optimum(results):
    simulation, theoretical = draw(
        results, kind="heatmap", x="alpha", y="weight_decay", where={"time": "inf"}
    )
    limit = results.theory.generalization_error.sel(time=np.inf).squeeze()
    assert_allclose(theoretical.collections[0].get_array(), np.minimum(limit.T, 1e100))
    assert_allclose(theoretical.lines[0].get_ydata(), 0.2, rtol=1e-3)
    best = results.derived.best_weight_decay_simulation.sel(time=np.inf).squeeze()
    assert_allclose(simulation.lines[0].get_ydata(), best)


def test_single_seeds(results):
    (ax,) = draw(results, kind="seeds", seeds=3, show="simulation", where={"alpha": 2, "weight_decay": 0})
    curves = results.trajectories.generalization_error.sel(
        alpha=2, weight_decay=0, seed=[0, 1, 2], time=[0.1, 1, 10]
    )
    assert_allclose([line.get_ydata() for line in ax.lines], curves.squeeze())


def test_the_histogram_and_the_law_have_the_same_area(results):
    (ax,) = draw(results, kind="spectrum", where={"alpha": 0.5})
    heights, bins, _ = ax.patches[0].get_data()
    x, density = ax.lines[0].get_data()
    assert_allclose([heights @ np.diff(bins), np.trapezoid(density, x)], 0.5, rtol=1e-3)


def test_looks_and_a_style_file_and_text_that_stays_text(results, tmp_path):
    (tmp_path / "paper.mplstyle").write_text("lines.linewidth: 3.5\n")
    looks = {"size": [3, 2], "yscale": "log", "ylim": [0.1, 9], "xlim": [0, 5], "title": r"$\oops$ costs $5"}
    (ax,) = draw(results, x="alpha", where=FINAL, style=str(tmp_path / "paper.mplstyle"), **looks)
    ax.figure.canvas.draw()
    assert (ax.get_yscale(), ax.get_ylim(), ax.get_xlim(), ax.lines[0].get_lw()) == (
        "log",
        (0.1, 9),
        (0, 5),
        3.5,
    )
    assert ax.figure.get_size_inches().tolist() == [3, 2]


def test_own_axes(results):
    _, axes = plt.subplots(1, 2)
    assert draw(results, ax=axes[1], x="alpha", where=FINAL) == [axes[1]]
    assert axes[1].lines
    assert not axes[0].lines
    with pytest.raises(SweepError, match="needs 2 axes"):
        draw(results, ax=axes[0], x="alpha", where=FINAL, residuals=True)


VALUES = {
    "alpha": [0, 1, 2],
    "N": [1, 4, 9],
    "weight_decay": [0, 0.1],
    "sigma2": [0, 1],
    "temperature": [0, 1],
}


@settings(max_examples=4)
@given(
    st.fixed_dictionaries(
        {k: st.lists(st.sampled_from(v), min_size=1, max_size=2) for k, v in VALUES.items()}
    )
)
def test_any_grid_gets_default_figures(tmp_path_factory, axes):
    experiment = axes | {"name": "a", "seeds": 1, "time": "inf"}
    plan = plan_of(tmp_path_factory.mktemp("results"), experiment)
    run_jobs(plan)
    varying = sum(len(set(values)) > 1 for values in axes.values())
    assert len(list(plan.root.glob("a/figures/*.png"))) == 2 + varying
