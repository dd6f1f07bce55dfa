"""What the Snakemake rules ask of the plan, in plain values."""

import json
import math
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import psutil

from perceptron_sweep.errors import SweepError
from perceptron_sweep.planning import estimate
from perceptron_sweep.planning.freshness import TEMPORARY, is_current, pending
from perceptron_sweep.storage import netcdf
from perceptron_sweep.storage.layout import OUTPUTS, RESULTS
from perceptron_sweep.storage.plan import Job, Plan

_STATE = Path(".snakemake/perceptron-sweep")
_OUTDATED = _STATE / "outdated"
_SHORTEST_QUEUED_JOB = 30  # seconds
_LIGHT_SECONDS, _LIGHT_MEGABYTES = 15, 1000


class Run:
    """One call of Snakemake. A job on a cluster makes its own, from the frozen plan."""

    def __init__(self, config_files: Sequence[Any], overrides: Mapping[str, Any], is_main: bool) -> None:
        self._outdated: set[str] = set()
        self.pending: dict[str, Job] = {}  # the jobs of a full run
        self.on_cluster = is_main and bool(overrides.get("cluster"))
        if not is_main:
            self.plan_file = Path(config_files[0])
            self.plan = Plan.read(self.plan_file)
            return
        # Imported here, since jobs on a cluster have no use for the schema.
        from perceptron_sweep.config.load import load
        from perceptron_sweep.planning.jobs import make_plan

        if refused := set(overrides) - {"cluster"}:
            raise SweepError(
                f"--config {', '.join(refused)}: not supported. Edit the config, or use --configfile."
            )
        config = load([Path(file) for file in config_files])
        self.plan = make_plan(config, RESULTS, _SHORTEST_QUEUED_JOB if self.on_cluster else 1)
        self.pending = {job.key: job for job in pending(self.plan)}
        self.plan_file = (_STATE / f"plan-{os.urandom(8).hex()}.json").absolute()
        if self.pending:
            self._mark_outdated()

    def job(self, stage: str, wildcards: Sequence[str]) -> Job:
        return self.plan.jobs[f"{stage}/{wildcards[0] if len(wildcards) else 'all'}"]

    def _paths(self, jobs: Iterable[Job]) -> list[str]:
        return [str(path) for job in jobs for path in self.plan.outputs(job.stage, job.name)]

    def targets(self) -> list[str]:
        return self._paths(job for job in self.plan.jobs.values() if job.stage not in TEMPORARY)

    def inputs(self, job: Job) -> list[str]:
        outdated = [str(_OUTDATED)] if job.key in self._outdated else []
        return self._paths(self.plan.jobs[key] for key in job.needs) + outdated

    def _mark_outdated(self) -> None:
        """Make Snakemake replace the results that are not current: give them an input newer than they."""
        _STATE.mkdir(parents=True, exist_ok=True)
        _OUTDATED.write_text(self.plan_file.name)  # new text: Snakemake forgives an input with the same
        now = _OUTDATED.stat().st_mtime
        for job in self.plan.jobs.values():
            for path in filter(Path.exists, self.plan.outputs(job.stage, job.name)):
                if job.key in self.pending:
                    self._outdated.add(job.key)
                for dated in [path, *path.glob(".snakemake_timestamp")]:
                    if dated.stat().st_mtime >= now:  # written by a clock that runs ahead
                        os.utime(dated, (now - 2, now - 2))

    def names(self) -> str:
        """A pattern that matches the experiments' names."""
        return "|".join(map(re.escape, self.plan.experiments))

    def large(self, stage: str) -> str:
        """A pattern that matches the experiments for which `stage` is too much for a submitting host."""
        costs = {job.name: job.cost for job in self.plan.jobs.values() if job.stage == stage}
        names = [n for n, c in costs.items() if c.seconds > _LIGHT_SECONDS or c.megabytes > _LIGHT_MEGABYTES]
        return "|".join(map(re.escape, names)) or "(?!)"

    def start(self, keys: Iterable[tuple[str, Sequence[str]]], is_local: bool) -> str:
        """Check that the machine can hold these jobs, freeze the plan, and say what they will cost."""
        stages = ((rule.removesuffix("_large"), wildcards) for rule, wildcards in keys)
        jobs = [self.job(stage, wildcards) for stage, wildcards in stages if stage in OUTPUTS]
        if shortage := estimate.disk_shortage(self.plan, jobs):
            raise SweepError(shortage)
        needed, memory = 1e6 * estimate.total(jobs).megabytes, psutil.virtual_memory().total
        if is_local and needed > memory:
            raise SweepError(
                f"A job needs {estimate.size(needed)} of memory, past this machine's limit of "
                f"{estimate.size(memory)}. Lower N, use Gaussian inputs, or run on a cluster."
            )
        self.plan.write(self.plan_file)
        return f"This run: {estimate.summary(jobs)}."

    def preview(self) -> str:
        jobs = list(self.pending.values())
        shortage = estimate.disk_shortage(self.plan, jobs)
        return f"A full run: {estimate.summary(jobs)}." + (f"\n{shortage}" if shortage else "")

    def outcome(self) -> str:
        """A line for each experiment whose comparison is current."""
        lines = []
        for name in self.plan.experiments:
            if is_current(self.plan, self.plan.jobs[f"compare/{name}"]):
                counts = json.loads(netcdf.attribute(self.plan.outputs("compare", name)[0], "verdict_counts"))
                agree, disagree = counts.pop("agrees"), counts.pop("disagrees")
                line = (
                    f"{name}: {agree:,} cells agree, {disagree:,} disagree, {sum(counts.values()):,} untested"
                )
                drawn = self.plan.figures[name] and is_current(self.plan, self.plan.jobs[f"plot/{name}"])
                lines.append(line + (f"; figures in {self.plan.outputs('plot', name)[0]}" if drawn else ""))
        return "\n".join(lines)


def threads(job: Job) -> int:
    """Only `aggregate` can use several, and its numbers do not depend on how many."""
    return max(1, min(8, 2 * int(job.cost.seconds))) if job.stage == "aggregate" else 1


def megabytes(job: Job, attempt: int) -> int:
    """With a margin, and room for the Snakemake processes that wrap a job on a cluster."""
    return math.ceil((1.5 * job.cost.megabytes + 500) * attempt)


def minutes(job: Job, attempt: int) -> int:
    """With a margin for slower nodes and file systems."""
    return math.ceil((5 * job.cost.seconds + job.cost.disk / 5e7) / 60 + 5) * attempt
