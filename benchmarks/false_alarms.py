"""How often a correct experiment says `disagrees` anywhere, over many values of `random_seed`."""

import json
import multiprocessing
import tempfile
from pathlib import Path

from tabulate import tabulate
from threadpoolctl import threadpool_limits

from perceptron_sweep.config.load import parse
from perceptron_sweep.planning.jobs import make_plan
from perceptron_sweep.stages import run_job
from perceptron_sweep.storage.netcdf import attribute

TIME = {"start": 0.01, "stop": 1000, "num": 21, "spacing": "log"}
GRIDS = {
    "one cell": {"alpha": 0.8, "sigma2": 0.2, "weight_decay": 0.2, "time": 1},
    "papers": {
        "alpha": [0.25, 0.5, 0.8, 1, 1.25, 2],
        "sigma2": [0, 0.2],
        "weight_decay": [0, 0.2],
        "time": TIME,
    },
    "all noise": {"alpha": [0.06, 0.5, 1.1, 10], "sigma2": [0, 1], "weight_decay": [0, 0.01, 3], "time": TIME}
    | {"temperature": [0, 0.1], "init_scale": [0, 1]},
    "other kinds": {"alpha": [0.5, 1, 2], "sigma2": [0, 0.5], "weight_decay": [0, 0.1], "time": TIME}
    | {"temperature": [0, 0.2], "static_noise": "weights", "dynamic_noise": "output"},
    "direct": {
        "alpha": [0.5, 2],
        "sigma2": 0.2,
        "temperature": 0.1,
        "engine": "direct",
        "time": [0.1, 0.5, 2],
    },
}
DESIGNS = [  # grid, inputs, N, seeds, runs
    ("papers", "binary", 16, 5, 100),
    ("one cell", "binary", 16, 32, 1000),
    ("papers", "binary", 16, 32, 400),
    ("all noise", "gaussian", 16, 32, 400),
    ("papers", "binary", 16, 3000, 50),
    ("other kinds", "gaussian", 16, 3000, 50),
    ("all noise", "uniform", 32, 200, 200),
    ("direct", "binary", 32, 64, 200),
    ("papers", "binary", 128, 64, 200),
    ("other kinds", "uniform", 128, 32, 200),
    ("one cell", "gaussian", 128, 3000, 50),
    ("papers", "gaussian", 1024, 32, 50),
    ("papers", "gaussian", 1024, 5, 20),
    ("one cell", "gaussian", 1024, 3000, 20),
]


def counts(settings: dict) -> dict:
    with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
        plan = make_plan(
            parse({Path(): {"experiments": [settings | {"name": "x", "figures": []}]}}), Path(folder)
        )
        for job in plan.jobs.values():
            if job.stage not in ("derive", "plot", "report"):
                run_job(plan, job)
        return json.loads(attribute(plan.outputs("compare", "x")[0], "verdict_counts"))


def main() -> None:
    rows = []
    with multiprocessing.Pool() as pool:
        for number, (grid, inputs, N, seeds, runs) in enumerate(DESIGNS):
            settings = GRIDS[grid] | {"inputs": inputs, "N": N, "seeds": seeds}
            found = pool.map(counts, [settings | {"random_seed": 10_000 * number + k} for k in range(runs)])
            cells = sum(found[0].values())
            tested = sum(run["agrees"] + run["disagrees"] for run in found) / (runs * cells)
            alarms = sum(run["disagrees"] > 0 for run in found)
            rows.append([grid, inputs, N, seeds, cells, f"{tested:.0%}", runs, alarms])
    print(tabulate(rows, ["grid", "inputs", "N", "seeds", "cells", "tested", "runs", "alarms"], "github"))
    print(f"{sum(row[-1] for row in rows)} alarms in {sum(row[-2] for row in rows)} runs")


if __name__ == "__main__":
    main()
