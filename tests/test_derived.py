"""derived.nc, and the functions that read optima and rates off a curve."""

import numpy as np
from numpy.testing import assert_allclose

from perceptron_sweep import sweep
from perceptron_sweep.analysis.curves import Edge, decay_rate, optimum

DECAYS = [0, {"start": 0.01, "stop": 3, "num": 12, "spacing": "log"}]


def test_the_best_decay_is_the_noise_variance():
    derived = sweep(
        alpha=[0.5, 2], N=64, weight_decay=DECAYS, sigma2=[0.1, 0.5, 9], seeds=200, time=1
    ).derived
    final = derived.sel(time=np.inf).squeeze()
    inside, beyond = final.isel(sigma2=[0, 1]), final.isel(sigma2=2)
    assert_allclose(inside.best_weight_decay_theory / inside.sigma2, 1, rtol=1e-4)
    assert (
        abs(inside.best_weight_decay_simulation - inside.sigma2) < 4 * inside.best_weight_decay_error
    ).all()
    assert (inside.best_weight_decay_simulation_edge == Edge.interior).all()
    assert (beyond.best_weight_decay_theory_edge == Edge.upper_edge).all()
    assert (beyond.best_weight_decay_simulation == 3).all()


def test_the_best_time():
    derived = sweep(alpha=0.8, N=100, weight_decay=[0, 0.5], sigma2=0.2, seeds=200).derived.squeeze()
    assert_allclose(derived.best_time_theory, [3.0152, np.inf], rtol=2e-5)
    assert_allclose(derived.error_at_best_time_theory[0], 0.4551624, rtol=2e-7)
    assert derived.best_time_simulation_edge.values.tolist() == [Edge.interior, Edge.upper_edge]
    assert abs(derived.best_time_simulation[0] - 3.0152) < 4 * derived.best_time_error[0] < 1


def test_error_bars_match_the_scatter_between_runs():
    """The scatter of 40 runs is known to 11%, so a factor of 1.5 is over three standard errors."""
    settings = {"alpha": 2, "N": 24, "sigma2": 0.5, "seeds": 50, "time": np.geomspace(0.1, 10, 15)}
    runs = [sweep(**settings, random_seed=k).derived.isel(time=8).squeeze() for k in range(40)]
    for name in ("best_time", "error_at_best_time", "overlap", "cosine"):
        scatter = np.std([run[f"{name}_simulation"] for run in runs], ddof=1)
        assert 1 / 1.5 < np.mean([run[f"{name}_error"] for run in runs]) / scatter < 1.5


def test_the_power_law_and_the_crossover():
    derived = sweep(alpha=[1, 2], N=256, inputs="gaussian", seeds=100).derived.squeeze()
    critical = derived.sel(alpha=1, time=slice(10, 50))
    assert_allclose(critical.decay_exponent_theory, 0.5, atol=0.01)
    assert_allclose(critical.decay_exponent_simulation, 0.5, atol=0.05)
    late = derived.sel(alpha=2, time=slice(200, 500))
    assert_allclose(late.decay_rate_theory, 2 * (2**0.5 - 1) ** 2 + 1.5 / late.time, rtol=1e-3)


def test_the_direct_engine_has_no_final_value_and_borrows_none():
    derived = sweep(engine="direct", alpha=2, N=8, time=[0.5, 1, 2], seeds=3).derived.sel(time=1)
    assert derived.decay_rate_simulation.isnull().all()
    assert derived.decay_rate_theory.notnull().all()


def test_decay_rate_is_exact_for_an_exponential_times_a_power():
    time = np.array([0, 0.3, 1, 1.5, 7, 9, np.inf])
    rate = decay_rate(
        time, np.array([9, *(2 - time[1:-1] ** -1.5 * np.exp(-0.4 * time[1:-1])), 2]), np.array(2)
    )
    assert_allclose(rate, [np.nan, np.nan, *(0.4 + 1.5 / time[2:5]), np.nan, np.nan], rtol=1e-10)


def test_optimum_with_infinite_and_flat_curves():
    inf = np.inf
    best = optimum(np.arange(4.0), np.array([[inf, 1, 2, 3], [inf] * 4, [3, 1, 1 - 1e-15, 1], [1, 2, 3, 4]]))
    assert best.position.tolist() == [1, 0, 3, 0]
    assert best.edge.tolist() == [Edge.interior, Edge.lower_edge, Edge.upper_edge, Edge.lower_edge]
