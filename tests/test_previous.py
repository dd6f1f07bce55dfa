"""After an edit, curves come from the last trajectories.nc only where they equal those of a fresh run."""

import pytest
import xarray as xr
from conftest import SMALL, plan_of, run_jobs
from netCDF4 import Dataset

from perceptron_sweep.engines import spectral
from perceptron_sweep.storage import shards

FIRST = SMALL | {"temperature": [0, 0.1], "weight_decay": [0, 0.3], "seeds": [0, 1, 2, 5]}


def run(folder, settings):
    run_jobs(plan_of(folder, settings), "simulate", "aggregate")
    return xr.load_dataset(folder / "a/trajectories.nc")


@pytest.fixture(params=["whole", "in pieces"])
def rerun(request, tmp_path, monkeypatch):
    """Runs FIRST, and gives a function that runs an edit of it and returns the (N, p) that were computed."""
    if request.param == "in pieces":
        monkeypatch.setattr(shards, "BLOCK_VALUES", 100)
        monkeypatch.setattr(shards, "_PIECE_VALUES", 8)
    run(tmp_path, FIRST)

    def computed(edit):
        fresh, seen, true = run(tmp_path / "fresh", FIRST | edit), set(), spectral.trajectories
        monkeypatch.setattr(spectral, "trajectories", lambda e, *a: seen.add((e.N, e.p)) or true(e, *a))
        xr.testing.assert_identical(run(tmp_path, FIRST | edit), fresh)
        return seen

    return computed


BOTH = {(12, 6), (12, 24)}


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        ({"alpha": [0.25, 0.5, 2]}, {(12, 3)}),
        ({"alpha": 2.01}, set()),
        ({"N": [3, 12]}, {(3, 2), (3, 6)}),
        ({"seeds": [1, 2, 5]}, set()),
        ({"seeds": [0, 1, 2, 4]}, BOTH),
        ({"seeds": [5, 6]}, BOTH),
        ({"sigma2": 0.3}, BOTH),
        ({"random_seed": 1}, BOTH),
        ({"dynamic_noise": "output"}, BOTH),
    ],
)
def test_only_new_curves_are_computed(rerun, edit, expected):
    assert rerun(edit) == expected


def test_an_altered_value_is_computed_again(rerun, tmp_path):
    with Dataset(tmp_path / "a/trajectories.nc", "r+") as file:
        file["weight_norm"][0, 1, 1, 0, 1, 0, 2, 1] += 1e-12
    assert rerun({"alpha": [0.5, 1, 2]}) == {(12, 12), (12, 24)}


@pytest.mark.parametrize("damage", ["cut short", "saved again", "zeros"])
def test_a_damaged_file_is_passed_over(rerun, tmp_path, damage):
    path = tmp_path / "a/trajectories.nc"
    if damage == "cut short":
        path.write_bytes(path.read_bytes()[:-100])
    elif damage == "saved again":
        (2 * xr.load_dataset(path)).to_netcdf(path)
    else:
        with Dataset(path, "r+") as file:
            for name in ("generalization_error", "training_error", "weight_norm", "reuse/checksum"):
                file[name][:] = 0
    assert rerun({"seeds": 2}) == BOTH


def test_the_estimate_leaves_out_what_is_copied(tmp_path):
    def seconds(folder):
        jobs = plan_of(folder, settings | {"alpha": [0.5, 1, 2]}).jobs.values()
        return {job.name: job.cost.seconds for job in jobs if job.stage == "simulate"}

    settings = FIRST | {"N": 64}
    run(tmp_path, settings)
    edited, fresh = seconds(tmp_path), seconds(tmp_path / "fresh")
    assert edited.keys() == fresh.keys()
    assert sum(edited.values()) < sum(fresh.values())
