"""After any edit the results equal a fresh run's, and only what the edit needs is computed."""

import os
import random
import shutil
import time

import pytest
from conftest import CLONE, SMALL, Project

from perceptron_sweep import sweep
from perceptron_sweep.experiment import examples
from perceptron_sweep.storage.fingerprint import modules

FIGURE = {"name": "first", "where": {"alpha": 2}}
EDITS = {
    "alpha": [[0.5, 2], [0.5, 1, 2], 2, [2, "5e-1"]],
    "N": [12, [8, 12]],
    "seeds": [2, 4, 7, [1, 5, 9]],
    "weight_decay": [0, [0, 0.1]],
    "temperature": [0, 0.1],
    "time": [[1, 10], 3],
    "inputs": ["binary", "gaussian"],
    "static_noise": ["output", "weights"],
    "random_seed": [0, 1],
    "name": ["a", "b"],
}


@pytest.mark.parametrize("seed", [0, 1, *(pytest.param(k, marks=pytest.mark.slow) for k in range(2, 6))])
def test_random_edits(project, seed):
    rng, settings, needed = random.Random(seed), dict(SMALL), set()
    for _ in range(5):
        settings |= {key: rng.choice(EDITS[key]) for key in rng.sample(sorted(EDITS), 3)}
        project.configure(settings)
        if rng.random() < 0.3:
            shutil.rmtree(project.folder / ".snakemake", ignore_errors=True)
        done = project.run(
            f"results/{settings['name']}/comparison.nc", f"results/{settings['name']}/derived.nc"
        )
        fresh = sweep(**settings)
        project.assert_same(settings["name"], fresh)
        e = fresh.experiment
        folders = [
            f"{e.inputs}-N{N}-p{examples(N, a)}-r{e.random_seed}"
            for N in e.axes["N"]
            for a in e.axes["alpha"]
        ]
        now = {(folder, k) for folder in folders for k in e.seeds}
        assert ("spectrum" in done) == bool(now - needed)
        needed |= now
        assert project.cached() == sorted(needed)


def test_each_edit_reruns_what_it_needs(project, tmp_path):
    a, b = SMALL | {"figures": [FIGURE]}, SMALL | {"name": "b", "seeds": 6}
    project.configure(a, b)
    project.run()
    assert len(project.cached()) == 12  # the two share four seeds of each α
    after_spectra = dict.fromkeys(["simulate", "aggregate", "theory", "compare", "derive", "report"], 1)
    for experiments, jobs in [
        ([a | {"alpha": [2.0, "0.50"], "inputs": "Binary"}, b], {}),
        ([a, b | {"weight_decay": 0.1}], after_spectra),
        ([a | {"alpha": 2}, b], after_spectra | {"plot": 1}),
        ([a, b], {}),  # the dry runs so far have changed nothing
    ]:
        project.configure(*experiments)
        assert project.planned() == jobs

    project.configure(a | {"figures": [FIGURE | {"name": "second"}]})
    assert project.run() == {"plot": 1, "report": 1}
    assert {path.stem for path in project.results.glob("a/figures/[!.]*")} == {"second"}
    assert (project.results / "b/trajectories.nc").exists()

    copy = Project(tmp_path / "copy")
    shutil.copytree(project.results, copy.results)
    shutil.copy(project.folder / "config.yaml", copy.folder)
    for k, path in enumerate(sorted(copy.results.rglob("*"))):
        os.utime(path, (k, k))
    assert not copy.run()


def test_outdated_results_are_remade_whatever_their_dates_and_whatever_else_reruns(project):
    project.configure(SMALL)
    project.run()
    edited = SMALL | {"sigma2": 0.3}
    project.configure(edited)
    project.run("results/a/theory.nc")
    for path in project.results.rglob("*"):
        os.utime(path, (time.time() + 1000,) * 2)
    assert "report" in project.run()
    project.assert_same("a", sweep(**edited))


def test_the_direct_engine_integrates_only_new_cells(project):
    settings = SMALL | {"engine": "direct", "time": 1}
    project.configure(settings)
    project.run("results/a/statistics.nc")
    before = {path: path.stat().st_mtime_ns for path in project.results.glob(".cache/**/*.npz")}
    project.configure(settings | {"sigma2": [0.2, 0.4], "seeds": 5})
    project.run("results/a/statistics.nc")
    assert len(project.cached()) == 2 * 2 * 5
    assert before == {path: path.stat().st_mtime_ns for path in before}


def test_a_change_of_code_invalidates_what_it_affects(project, tmp_path):
    project.configure(SMALL)
    project.run()
    project.clone = tmp_path / "another clone"
    for name in ("src", "workflow", "scripts", "profiles"):
        shutil.copytree(CLONE / name, project.clone / name, copy_function=shutil.copy)
    shutil.copy(CLONE / "Snakefile", project.clone)
    project.environment = {"PYTHONPATH": str(project.clone / "src")}
    expected = set()
    assert not project.planned()
    for module, rules in [
        ("figures/curves", {"plot", "report"}),
        ("analysis/large_n", {"theory", "compare", "derive"}),
        ("engines/spectral", {"simulate", "aggregate"}),
        ("engines/lapack", {"spectrum"}),
    ]:
        with (project.clone / f"src/perceptron_sweep/{module}.py").open("a") as file:
            file.write("CHANGED = True\n")
        expected |= rules
        assert project.planned().keys() == expected


def test_fingerprints_follow_imports_and_the_engines_know_no_theory():
    assert modules("engines.spectrum") == {"engines.spectrum", "engines.draws", "engines.lapack"}
    assert modules("engines.direct") == {"engines.direct", "engines.draws"}
    assert not any(name.startswith("analysis") for name in modules("stages.simulate"))
    assert not any(name.startswith("engines") for name in modules("analysis.large_n"))
    assert {"figures.heatmap", "figures.wording"} <= modules("stages.plot")
