"""Run one job of a frozen plan: run_job.py PLAN KEY THREADS."""

import errno
import os
import sys
from pathlib import Path

# Before NumPy loads. With more threads, LAPACK's rounding, and so the results, would follow the machine.
for library in ("OMP_NUM", "OPENBLAS_NUM", "MKL_NUM", "VECLIB_MAXIMUM"):
    os.environ[f"{library}_THREADS"] = "1"


def main(plan_file: str, key: str, threads: str) -> None:
    from perceptron_sweep.errors import SweepError
    from perceptron_sweep.stages import run_job
    from perceptron_sweep.storage.plan import Plan

    try:
        plan = Plan.read(Path(plan_file))
        run_job(plan, plan.jobs[key], int(threads))
    except SweepError as error:
        sys.exit(f"{key} failed. {error}")
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        sys.exit(
            f"{key} failed. The disk or your quota is full ({error.strerror}). Free some space and run again."
        )
    print(f"{key} is done")  # Snakemake shows the logs of a failed job only up to the first empty one


if __name__ == "__main__":
    main(*sys.argv[1:])
