"""Statistics over seeds, as arrays and as streamed into files."""

import numpy as np
import pytest
import xarray as xr
from conftest import plan_of, run_jobs
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal

from perceptron_sweep import sweep
from perceptron_sweep.analysis.statistics import QUANTILES, summarise
from perceptron_sweep.stages import aggregate, derive
from perceptron_sweep.storage import shards
from perceptron_sweep.storage.layout import FILES
from perceptron_sweep.storage.pieces import pieces


@given(arrays(float, st.tuples(st.integers(1, 4), st.integers(2, 30)), elements=st.floats(1e-6, 1e6)))
def test_against_numpy(samples):
    std = samples.std(axis=1, ddof=1)
    quantiles = np.quantile(samples, list(QUANTILES.values()), axis=1)
    expected = [samples.mean(axis=1), std, std / np.sqrt(samples.shape[1]), *quantiles]
    assert_allclose(summarise(samples.copy()), expected, rtol=1e-12, atol=1e-14 * samples.max())


def test_infinite_undefined_and_tiny_values():
    inf, nan = np.inf, np.nan
    rows = np.array([[1, 2, 3, 4, inf], [inf] * 5, [nan] * 5, [1e-200, 2e-200, 3e-200, 4e-200, 5e-200]])
    some, every, none, tiny = summarise(rows).T
    assert_allclose(some, [inf, inf, inf, 3, 1.2, 2, 4, inf])
    assert_array_equal(every, inf)
    assert_array_equal(none, nan)
    assert_allclose(tiny[1], np.sqrt(2.5) * 1e-200)


@given(st.lists(st.integers(1, 5), min_size=1, max_size=4), st.integers(0, 40))
def test_pieces_cover_a_grid_once_and_in_order(shape, most):
    points = np.arange(np.prod(shape)).reshape(shape)
    parts = [points[piece].ravel() for piece in pieces(shape, most)]
    assert_array_equal(np.concatenate(parts), points.ravel())
    assert max(map(len, parts)) <= max(most, 1)


@pytest.mark.parametrize("engine", ["spectral", "direct"])
@pytest.mark.parametrize("piece", [7, 30, 200])
def test_the_size_of_the_pieces_changes_nothing(monkeypatch, engine, piece):
    settings = {
        "alpha": [0.5, 2],
        "N": 6,
        "weight_decay": [0, 0.1, 0.3],
        "sigma2": [0, 0.2],
        "temperature": [0, 0.1],
    }
    settings |= {"seeds": [0, 1, 2, 5, 8, 9, 10], "time": [0.1, 0.2, 0.5, 1, 2], "engine": engine}
    whole = sweep(**settings)
    F = whole.trajectories.generalization_error
    assert_allclose(whole.statistics.generalization_error_mean, F.mean("seed"), rtol=1e-13)
    assert_array_equal(whole.statistics.generalization_error_median, F.median("seed"))
    monkeypatch.setattr(shards, "_PIECE_VALUES", piece)
    monkeypatch.setattr(shards, "BLOCK_VALUES", piece**2)
    monkeypatch.setattr(aggregate, "_TASK_POINTS", piece)
    monkeypatch.setattr(derive, "_POINTS", piece)
    monkeypatch.setattr(derive, "_THEORY_POINTS", piece)
    monkeypatch.setattr(derive, "_CHUNK", 400)
    cut = sweep(**settings)
    for file in FILES[:3]:
        xr.testing.assert_allclose(cut[file], whole[file], rtol=1e-11, atol=1e-15)
    xr.testing.assert_allclose(cut.derived, whole.derived, rtol=1e-6, atol=1e-9)


@pytest.mark.parametrize(("seeds", "times"), [(4100, 98), (2700, 99)])
def test_chunks_of_many_seeds_waste_no_disk(tmp_path, seeds, times):
    time = {"start": 1, "stop": 9, "num": times}
    experiment = {"name": "a", "alpha": 1, "N": 1, "seeds": seeds, "time": time, "figures": []}
    plan = plan_of(tmp_path, experiment)
    run_jobs(plan, "simulate", "aggregate")
    assert (tmp_path / "a/trajectories.nc").stat().st_size < 1.05 * plan.experiments["a"].trajectory_bytes
