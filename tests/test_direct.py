"""The direct engine: its order, its step error, and its agreement with the spectral engine."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.linalg import expm
from scipy.stats import ks_2samp

from perceptron_sweep import sweep
from perceptron_sweep.engines import direct
from perceptron_sweep.engines.draws import Ensemble

CELL = direct.Cell(
    "output", "weights", (0, 0.25, 1), weight_decay=0.1, sigma2=0.2, temperature=0, init_scale=0
)
SEEDS = 3000  # step errors are set against the standard error of this many


def exact(ensemble, cell, seeds):
    X, u, targets, start = direct.draw_problem(ensemble, cell, seeds)
    K = X.mT @ X + cell.weight_decay * np.eye(ensemble.N)
    final = np.linalg.solve(K, X.mT @ targets)
    w = np.concatenate([final + expm(-t * K) @ (start - final) for t in cell.time], axis=-1)
    return np.stack([(v**2).mean(axis=1) for v in (u - w, targets - X @ w, w)], axis=1)


def order(errors):
    return np.log2(np.abs(errors[:-1]) / np.abs(errors[1:]))


def test_fourth_order_without_noise():
    ensemble = Ensemble(0, "binary", 8, 12)
    truth = exact(ensemble, CELL, [0])
    errors = [abs(direct.trajectories(ensemble, CELL, [0], step) - truth).max() for step in (0.2, 0.1, 0.05)]
    assert_allclose(order(errors), 4, atol=0.3)


@pytest.mark.parametrize("dynamic_noise", ["weights", "output"])
def test_fourth_order_with_white_noise(monkeypatch, dynamic_noise):
    """The equation is linear, so unit kicks, one at a time, give the rule's variance without sampling."""
    ensemble, decay = Ensemble(0, "binary", 1, 1), 60
    cell = replace(CELL, dynamic_noise=dynamic_noise, time=(0, 0.25), weight_decay=decay, temperature=1)

    def variance(step):
        count = int(direct.step_counts(1, 1, cell, step).sum())
        kicks = np.vstack([np.zeros(2 * count), np.eye(2 * count), -np.eye(2 * count)])
        monkeypatch.setattr(
            direct, "_normals", lambda *_: iter(kicks.reshape(-1, count, 2, 1, 1).swapaxes(0, 1))
        )
        Q = direct.trajectories(ensemble, cell, [0] * len(kicks), step)[:, 2, 1]
        return (Q[1:] - Q[0]).sum() / 2

    truth = -np.expm1(-0.5 * (1 + decay)) / (1 + decay)
    errors = np.array([variance(direct.STEP / k) / truth - 1 for k in (1, 2, 4)])
    assert_allclose(order(errors), 4, atol=0.3)
    assert abs(errors[0]) < 1e-4


@pytest.mark.parametrize(
    ("N", "p", "decay", "inputs"),
    [(64, 48, 0.01, "binary"), (16, 3200, 0.1, "binary"), (32, 32, 500, "uniform"), (1, 1, 0.1, "gaussian")],
)
def test_step_error_is_far_below_the_standard_error(N, p, decay, inputs):
    ensemble, seeds = Ensemble(0, inputs, N, p), range(40)
    cell = replace(CELL, weight_decay=decay, init_scale=1, time=(0, 0.002, 0.01, 0.1, 0.5, 2))
    truth = exact(ensemble, cell, seeds)
    error = (direct.trajectories(ensemble, cell, seeds) - truth).mean(axis=0)
    assert (abs(error) < 0.2 * truth.std(axis=0) / np.sqrt(SEEDS)).all()


@pytest.mark.parametrize("rate", [0.5, 20, 200])
def test_step_error_with_input_noise(monkeypatch, rate):
    """The same paths of noise, sampled four times as finely, move the mean by far less than its error."""
    ensemble, seeds = Ensemble(0, "binary", 4, 6), range(1500)
    cell = replace(CELL, time=(0, 10 / max(rate, 10)), input_noise=1, input_noise_rate=rate)
    count = int(direct.step_counts(4, 6, cell).sum())
    fine = np.random.default_rng(0).standard_normal((8 * count + 1, len(seeds), 6, 4))
    keep = np.exp(-rate * cell.time[1] / (8 * count))
    weights = keep ** np.arange(3, -1, -1)
    coarse = np.einsum(
        "j,ij...->i...", weights / np.linalg.norm(weights), fine[1:].reshape(-1, 4, *fine.shape[1:])
    )
    monkeypatch.setattr(direct, "batch_size", lambda *_: len(seeds))
    results = []
    for normals in ([fine[0], *coarse], fine):
        monkeypatch.setattr(direct, "_normals", lambda *_, normals=normals: iter(normals))
        monkeypatch.setattr(direct, "step_counts", lambda *_, normals=normals: np.array([len(normals) // 2]))
        results.append(direct.trajectories(ensemble, cell, seeds)[..., 1])
    assert (abs((results[0] - results[1]).mean(axis=0)) < 0.4 * results[1].std(axis=0) / np.sqrt(SEEDS)).all()


def test_input_noise_against_the_exact_solution_for_one_weight():
    """At N = p = 1, E[wⁿ | η] obeys a linear equation, here solved in Hermite polynomials of η."""
    gamma, rate, t, size = 0.5, 3, 1.0, 40
    ladder = np.diag(np.sqrt(np.arange(1, size)), 1)
    seen = np.eye(size) + np.sqrt(gamma) * (ladder + ladder.T)
    relax, zero = -rate * np.diag(np.arange(size)), np.zeros((size, size))
    generator = np.block(
        [[relax, zero, zero], [seen, relax - seen @ seen, zero], [zero, 2 * seen, relax - 2 * seen @ seen]]
    )
    _, mean, square = expm(t * generator)[::size, 0]
    settings = {"alpha": 1, "N": 1, "input_noise": gamma, "time": t, "seeds": 20000}
    final = sweep(**settings, input_noise_rate=[rate, 2 * rate]).statistics.sel(time=t).squeeze()
    z = abs(final.generalization_error_mean - (1 - 2 * mean + square)) / final.generalization_error_sem
    assert z[0] < 4 < z[1]  # false alarms: 6e-5


def test_input_noise_acts_as_decay_as_its_rate_grows():
    settings = {"alpha": 1.5, "N": 8, "time": 2, "seeds": 200}
    limit = sweep(**settings, engine="direct", weight_decay=0.6).statistics.generalization_error_mean
    noisy = sweep(**settings, input_noise=0.4, input_noise_rate=[2, 10, 100])
    bias = (
        noisy.statistics.generalization_error_mean.sel(time=2) / limit.sel(time=2).item() - 1
    ).values.ravel()
    assert bias[0] > bias[1] > abs(bias[2])
    assert abs(bias[2]) < 0.02
    assert "agrees" not in set(
        np.array(noisy.comparison.weight_norm_verdict.flag_meanings.split())[
            noisy.comparison.weight_norm_verdict.values.ravel()
        ]
    )


@pytest.mark.parametrize(
    ("inputs", "alpha", "static_noise", "dynamic_noise"),
    [
        ("binary", 0.3, "input", "weights"),
        ("gaussian", 1.5, "weights", "output"),
        ("uniform", 1, "output", "weights"),
    ],
)
def test_the_engines_agree_in_law(inputs, alpha, static_noise, dynamic_noise):
    settings = {
        "inputs": inputs,
        "static_noise": static_noise,
        "dynamic_noise": dynamic_noise,
        "alpha": alpha,
    }
    settings |= {
        "N": 6,
        "sigma2": 0.4,
        "temperature": [0.2, 0.4],
        "init_scale": 0.5,
        "time": [0.5, 2],
        "seeds": 4000,
    }
    a, b = (
        sweep(**settings, engine=engine).trajectories.sel(time=[0.5, 2]).to_dataarray().squeeze().values
        for engine in ("direct", "spectral")
    )
    assert ks_2samp(a, b, axis=-2, method="asymp").pvalue.min() > 1e-4 / 12  # false alarms: 1e-4
    assert ks_2samp(a, b[:, ::-1], axis=-2, method="asymp").pvalue.min() < 1e-4 / 12


def test_a_seed_depends_on_no_other_and_shares_its_noise_across_decays():
    ensemble, cell = (
        Ensemble(0, "binary", 8, 12),
        replace(CELL, temperature=0.3, input_noise=0.1, input_noise_rate=3),
    )
    alone = direct.trajectories(ensemble, cell, [5])[0]
    assert (direct.trajectories(ensemble, cell, range(9))[5] == alone).all()
    assert_allclose(
        direct.trajectories(ensemble, replace(cell, weight_decay=0.101), [5])[0], alone, rtol=5e-3
    )


def test_no_examples():
    curves = sweep(engine="direct", alpha=0, N=1, weight_decay=1, init_scale=1, time=1, seeds=1).trajectories
    assert curves.training_error.isnull().all()
    assert_allclose(curves.weight_norm[..., 1] / curves.weight_norm[..., 0], np.exp(-2), rtol=1e-3)
