"""What some jobs will cost, in words, and whether the machine can hold them."""

import shutil
from collections.abc import Sequence

from perceptron_sweep.storage.plan import Cost, Job, Plan


def total(jobs: Sequence[Job]) -> Cost:
    """Disk is counted at its peak, when the shards and the trajectories made from them both exist."""
    seconds, megabytes, disk = zip(Cost(0, 0), *(job.cost for job in jobs), strict=True)
    return Cost(sum(seconds), max(megabytes), sum(disk))


def duration(seconds: float) -> str:
    unit, length = next(
        ((u, n) for u, n in (("days", 86400), ("h", 3600), ("min", 60)) if seconds >= 2 * n), ("s", 1)
    )
    return f"{seconds / length:,.{int(0 < seconds < 10 * length)}f} {unit}"


def size(count: float) -> str:
    unit, length = next(
        ((u, n) for u, n in (("TB", 1e12), ("GB", 1e9), ("MB", 1e6)) if count >= n), ("kB", 1e3)
    )
    return f"{count / length:,.{int(0 < count < 10 * length)}f} {unit}"


def summary(jobs: Sequence[Job]) -> str:
    cost = total(jobs)
    return (
        f"{len(jobs):,} jobs, about {duration(cost.seconds)} of CPU time, "
        f"{size(1e6 * cost.megabytes)} of memory for the largest, and {size(cost.disk)} of disk"
    )


def disk_shortage(plan: Plan, jobs: Sequence[Job]) -> str | None:
    """Why the jobs' files cannot fit, if they cannot."""
    folder = plan.root if plan.root.exists() else plan.root.absolute().parent
    replaced = [path for job in jobs for path in plan.outputs(job.stage, job.name) if path.is_file()]
    free = shutil.disk_usage(folder).free + sum(path.stat().st_size for path in replaced)
    needed = total(jobs).disk
    if needed <= free:
        return None
    return (
        f"The results cannot fit on the disk: they need {size(needed)}, temporary files included, and "
        f"{size(free)} is free. Free some space, or ask for fewer seeds, cells or times."
    )
