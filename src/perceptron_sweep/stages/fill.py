"""The `spectrum` and `integrate` jobs: they fill the cache, and leave an empty file to say so."""

from perceptron_sweep.storage.cache import Store, source
from perceptron_sweep.storage.plan import Job, Plan


def run(plan: Plan, job: Job, threads: int) -> None:
    experiment = plan.experiments[job.experiments[0]]
    for *index, start, stop in job.work:
        Store(plan.root, source(experiment, *index)).fill(range(start, stop))
    (done,) = plan.outputs(job.stage, job.name)
    done.parent.mkdir(parents=True, exist_ok=True)
    done.touch()
