"""`perceptron-sweep plan`."""

import math
from pathlib import Path

from tabulate import tabulate

from perceptron_sweep.config.load import load
from perceptron_sweep.planning import estimate
from perceptron_sweep.planning.freshness import pending
from perceptron_sweep.planning.jobs import make_plan
from perceptron_sweep.storage.cache import Store, sources
from perceptron_sweep.storage.layout import RESULTS


def run(configfile: list[Path], directory: Path) -> None:
    plan = make_plan(load(configfile or [directory / "config.yaml"]), directory / RESULTS)
    jobs = pending(plan)
    rows = []
    for name, experiment in plan.experiments.items():
        own = [job for job in jobs if name in job.experiments]
        stores = [Store(plan.root, source) for source in {source for _, source in sources(experiment)}]
        cached = sum(len(run) for store in stores for run, file in store.locate(experiment.seeds) if file)
        seconds, megabytes, disk = estimate.total(own)
        rows.append(
            [
                name,
                f"{math.prod(experiment.shape[:-1]):,}",
                f"{len(experiment.seeds):,}",
                f"{len(own):,}",
                f"{cached:,} of {len(stores) * len(experiment.seeds):,}",
                estimate.duration(seconds),
                estimate.size(1e6 * megabytes),
                estimate.size(disk),
            ]
        )
    headers = ["experiment", "cells", "seeds", "jobs", "cached", "CPU time", "peak memory", "disk"]
    print(tabulate(rows, headers, disable_numparse=True, colalign=["left", *["right"] * 7]))
    print(f"\nStill to do, with the report and with shared work counted once: {estimate.summary(jobs)}.")
    if shortage := estimate.disk_shortage(plan, jobs):
        print(shortage)
