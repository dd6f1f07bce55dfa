"""One module for each kind of job, each with a function `run(plan, job, threads)`."""

import importlib

from perceptron_sweep.storage.plan import Job, Plan


def run_job(plan: Plan, job: Job, threads: int = 1) -> None:
    """Only the job's own stage is imported: start-up is much of a short job's time."""
    module = "fill" if job.stage in ("spectrum", "integrate") else job.stage
    importlib.import_module(f"{__name__}.{module}").run(plan, job, threads)
