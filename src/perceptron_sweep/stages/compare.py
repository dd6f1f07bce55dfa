"""The `compare` job: comparison.nc, with a summary of the verdicts among its attributes."""

import heapq
import json
from typing import Any

import numpy as np

from perceptron_sweep.analysis.statistics import STATISTICS
from perceptron_sweep.analysis.verdict import Verdict, judge
from perceptron_sweep.model import OBSERVABLES
from perceptron_sweep.stages.theory import MEANINGS
from perceptron_sweep.storage import netcdf
from perceptron_sweep.storage.pieces import grid_pieces
from perceptron_sweep.storage.plan import Job, Plan

_VARIABLES = {
    "mean": STATISTICS["mean"],
    "sem": STATISTICS["sem"],
    "theory": MEANINGS[""],
    "correction": MEANINGS["_correction"],
    "z": "mean less theory and correction, in standard errors",
    "resolution": "smallest relative error that the test could have caught",
    "verdict": "whether the mean agrees with theory and correction",
}
_WORST = 5


def run(plan: Plan, job: Job, threads: int) -> None:
    experiment, name = plan.experiments[job.name], job.name
    counts = np.zeros(len(Verdict), int)
    worst: list[dict[str, Any]] = []
    with (
        netcdf.open_current(
            plan.outputs("aggregate", name)[1], plan.fingerprint("aggregate", name)
        ) as statistics,
        netcdf.open_current(plan.outputs("theory", name)[0], plan.fingerprint("theory", name)) as theory,
        netcdf.create(
            plan.outputs(job.stage, name)[0],
            experiment,
            plan.fingerprint(job.stage, name),
            "simulation against theory",
        ) as file,
    ):
        file.setncatts({key: theory.getncattr(key) for key in theory.ncattrs() if key == "comment"})
        for observable, quantity in OBSERVABLES.items():
            for suffix, meaning in _VARIABLES.items():
                flags = Verdict if suffix == "verdict" else None
                long_name = f"{quantity.long_name}: {meaning}"
                netcdf.add_variable(file, f"{observable}_{suffix}", experiment.axes, long_name, flags)
        for i, j, piece in grid_pieces(experiment):
            grid, at = experiment.grid(piece), (i, j, *piece)
            for observable in OBSERVABLES:
                mean, sem = (statistics[f"{observable}_{suffix}"][at] for suffix in ("mean", "sem"))
                limit, correction = (theory[observable + suffix][at] for suffix in MEANINGS)
                judgement = judge(experiment, at, observable, mean, sem, limit, correction)
                for suffix, values in zip(
                    _VARIABLES, (mean, sem, limit, correction, *judgement[:3]), strict=True
                ):
                    file[f"{observable}_{suffix}"][at] = values
                counts += np.bincount(judgement.verdict.ravel(), minlength=len(Verdict))
                # Times of one trajectory err together, so each piece offers only its worst cell.
                index = np.unravel_index(judgement.strain.argmax(), mean.shape)
                if judgement.strain[index] > 0:
                    place = {"N": experiment.axes["N"][i], "alpha": experiment.axes["alpha"][j]}
                    place |= {axis: values[k] for (axis, values), k in zip(grid.items(), index, strict=True)}
                    cell = {
                        "observable": observable,
                        "where": {axis: f"{value:.12g}" for axis, value in place.items()},
                        "mean": mean[index],
                        "prediction": limit[index] + correction[index],
                        "z": judgement.z[index],
                        "strain": judgement.strain[index],
                        "verdict": Verdict(judgement.verdict[index]).name,
                    }
                    worst = heapq.nlargest(_WORST, [*worst, cell], key=lambda cell: cell["strain"])
        file.verdict_counts = json.dumps({verdict.name: int(counts[verdict]) for verdict in Verdict})
        file.worst_cells = json.dumps(worst)
