"""The `theory` job: theory.nc, at α = p/N."""

from perceptron_sweep.analysis.large_n import predict
from perceptron_sweep.model import OBSERVABLES
from perceptron_sweep.storage import netcdf
from perceptron_sweep.storage.pieces import grid_pieces
from perceptron_sweep.storage.plan import Job, Plan

MEANINGS = {"": "large-N limit", "_correction": "term in 1/N"}


def run(plan: Plan, job: Job, threads: int) -> None:
    experiment = plan.experiments[job.name]
    (path,) = plan.outputs(job.stage, job.name)
    with netcdf.create(path, experiment, plan.fingerprint(job.stage, job.name), "theory") as file:
        for name, quantity in OBSERVABLES.items():
            for suffix, meaning in MEANINGS.items():
                netcdf.add_variable(file, name + suffix, experiment.axes, f"{quantity.long_name}: {meaning}")
        if "input_noise" in experiment.axes:
            file.comment = (
                "Input noise is taken as a weight decay of input_noise * p/N: true at large rates only"
            )
        for i, j, piece in grid_pieces(experiment):
            N = experiment.axes["N"][i]
            limits, coefficients = predict(experiment, experiment.p(i, j) / N, experiment.grid(piece))
            for name, limit, c in zip(OBSERVABLES, limits, coefficients, strict=True):
                file[name][i, j, *piece] = limit
                file[f"{name}_correction"][i, j, *piece] = c / N
