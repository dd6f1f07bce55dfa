# The plan that every rule takes its inputs and resources from, and the start and end of a run.

import functools
import gc
import sys

from perceptron_sweep import PIPELINE, SweepError
from perceptron_sweep.planning.run import Run, megabytes, minutes, threads

gc.freeze()  # collecting the objects of Snakemake's imports would add a third of a second to every run

try:
    RUN = Run(workflow.overwrite_configfiles, workflow.config_settings.config, workflow.is_main_process)
except SweepError as error:
    sys.exit(str(error))

TARGETS = RUN.targets()
RETRIES = 2 if RUN.on_cluster else None
PYTHON = sys.executable
SCRIPT = PIPELINE / "scripts/run_job.py"


def command(stage, name="{wildcards[0]}"):
    # These keep glibc from returning each freed array to the system, only to fault it in again.
    reuse = f"MALLOC_MMAP_THRESHOLD_={2**24} MALLOC_TRIM_THRESHOLD_={2**26}"
    job = f"{{PYTHON:q}} {{SCRIPT:q}} {{RUN.plan_file:q}} '{stage}/{name}' {{threads}}"
    return f"{reuse} {job} 2>&1 | tee {{log:q}}"


def inputs(stage):
    def files(wildcards):
        before_first_job()
        paths = RUN.inputs(RUN.job(stage, wildcards))
        # Dates mean nothing in a copied folder. But Snakemake overlooks an outdated job that lies
        # beyond an ancient input, so they are set aside only when no job is outdated.
        return paths if RUN.pending else ancient(paths)

    return files


def needs(stage):
    """`mem_mb` and `runtime` are for a cluster. The default profile caps the sum of `local_mem_mb`."""
    return {
        "mem_mb": lambda wildcards, attempt: megabytes(RUN.job(stage, wildcards), attempt),
        "runtime": lambda wildcards, attempt: minutes(RUN.job(stage, wildcards), attempt),
        "local_mem_mb": lambda wildcards: (
            0 if RUN.on_cluster else round(RUN.job(stage, wildcards).cost.megabytes)
        ),
    }


@functools.cache
def before_first_job():
    """Snakemake knows its executor only once it asks for inputs."""
    if workflow.dryrun:
        print(RUN.preview(), file=sys.stderr)
    elif workflow.local_exec and workflow.scheduling_settings:
        # Its limit on job starts polls while jobs wait, and holds the process for a second at the end.
        workflow.scheduling_settings.max_jobs_per_timespan = None


wildcard_constraints:
    name=RUN.names(),
    job="[^/]+",


onstart:
    try:
        jobs = [(job.rule.name, job.wildcards) for job in workflow.dag.needrun_jobs()]
        print(RUN.start(jobs, workflow.local_exec), file=sys.stderr)
    except SweepError as error:
        sys.exit(str(error))
    # A job on a cluster parses the workflow again, with these files as its config.
    workflow.overwrite_configfiles[:] = [RUN.plan_file]


onsuccess:
    RUN.plan_file.unlink()
    print(RUN.outcome(), file=sys.stderr)


onerror:
    RUN.plan_file.unlink()
