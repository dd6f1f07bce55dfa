"""Cutting a config into jobs: by cost, never by the number of cores."""

import bisect
import itertools
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from perceptron_sweep.config.load import Config
from perceptron_sweep.experiment import Experiment
from perceptron_sweep.model import DERIVED
from perceptron_sweep.planning import cost
from perceptron_sweep.storage.cache import Source, Store, runs, sources
from perceptron_sweep.storage.fingerprint import digest
from perceptron_sweep.storage.plan import Cost, Job, Plan
from perceptron_sweep.storage.previous import Previous, previous

_LONGEST_JOB = 600  # seconds, unless that would make more than _MOST_JOBS
_MOST_JOBS = 2000  # for a stage of an experiment: Snakemake is slow to plan more


class _Item(NamedTuple):
    """Seeds that all cost the same."""

    at: tuple[int, ...]  # the indices of N, α and, for a source, the cell
    seeds: range
    each: Cost


def make_plan(config: Config, root: Path, shortest_job: float = 1) -> Plan:
    plan = Plan(root, config.experiments, config.figures)
    filling = _add_fill_jobs(plan, shortest_job)
    for name, experiment in plan.experiments.items():
        with previous(plan, name) as old:
            simulated = _add_simulate_jobs(plan, experiment, filling[name], old, shortest_job)
        for stage, needs in {
            "aggregate": simulated,
            "theory": [],
            "compare": [f"aggregate/{name}", f"theory/{name}"],
            "derive": [f"aggregate/{name}"],
        }.items():
            _add(plan, Job(stage, name, [name], needs, [], cost.result(stage, experiment)))
    for name, figures in plan.figures.items():
        _add(plan, Job("plot", name, [name], _drawn_from(figures), [], cost.plot(figures)))
    needs = [f"{stage}/{name}" for name in plan.experiments for stage in ("compare", "plot")]
    _add(plan, Job("report", "all", [], needs, [], cost.report(sum(map(len, plan.figures.values())))))
    return plan


def _add(plan: Plan, job: Job) -> str:
    plan.jobs[job.key] = job
    return job.key


def _drawn_from(figures: list[dict[str, Any]]) -> list[str]:
    keys = set()
    for figure in figures:
        for layer in figure["layers"]:
            derived = (figure["color"] if figure["kind"] == "heatmap" else layer["y"]) in DERIVED
            stages = ["derive"] if derived else ["aggregate", "compare"]
            keys |= {f"{stage}/{layer['experiment']}" for stage in stages}
    return sorted(keys)


def _cut(items: Sequence[_Item], shortest: float) -> Iterator[tuple[list[_Item], Cost]]:
    """Jobs of about equal cost, of about √(the total)/2 seconds each. That suits a laptop and a cluster."""
    total = sum(len(item.seeds) * item.each.seconds for item in items)
    length = max(shortest, min(math.sqrt(total) / 2, _LONGEST_JOB), total / _MOST_JOBS)
    count = max(1, round(total / length))
    # A few jobs left over would run with the other cores idle, and cores come in powers of two.
    if count > 48:
        count = 32 * round(count / 32)
    elif count > 1:
        count += count % 2
    shares: list[list[_Item]] = [[] for _ in range(count)]
    done = 0.0
    for item in items:
        seeds, each = item.seeds, item.each.seconds
        while seeds:
            share = min(int((done + each / 2) * count / total), count - 1)
            take = max(1, round(((share + 1) * total / count - done) / each))
            shares[share].append(item._replace(seeds=seeds[:take]))
            done += len(seeds[:take]) * each
            seeds = seeds[take:]
    for part in filter(None, shares):
        seconds, _, disk = (sum(len(item.seeds) * item.each[k] for item in part) for k in range(3))
        yield part, Cost(cost.START + seconds, max(item.each.megabytes for item in part), disk)


def _work(items: Sequence[_Item]) -> list[tuple[int, ...]]:
    return [(*item.at, item.seeds.start, item.seeds.stop) for item in items]


_Filling = dict[tuple[int, int], list[tuple[range, str]]]  # (N, p) → seeds, and the job that computes them


def _add_fill_jobs(plan: Plan, shortest: float) -> dict[str, _Filling]:
    """Jobs for what the cache lacks. Experiments share a job only for what all of them need."""
    wanted: dict[Source, dict[str, tuple[int, ...]]] = defaultdict(dict)
    for name, experiment in plan.experiments.items():
        for index, source in sources(experiment):
            wanted[source].setdefault(name, index)
    seeds = {name: runs(experiment.seeds) for name, experiment in plan.experiments.items()}
    groups: dict[tuple[str, ...], list[_Item]] = defaultdict(list)
    for source, users in wanted.items():
        store = Store(plan.root, source)
        for run, names in _shared_runs({name: seeds[name] for name in users}):
            missing = [part for part, file in store.locate(run) if file is None]
            groups[names] += [_Item(users[names[0]], part, cost.fill(source)) for part in missing]

    filling: dict[str, _Filling] = defaultdict(lambda: defaultdict(list))
    for names, items in groups.items():
        first = plan.experiments[names[0]]
        stage, settings = "spectrum" if first.engine == "spectral" else "integrate", digest(first.settings())
        for part, total in _cut(items, shortest) if items else ():
            key = _add(plan, Job(stage, digest(settings, _work(part)), list(names), [], _work(part), total))
            for name, item in itertools.product(names, part):
                filling[name][first.axes["N"][item.at[0]], first.p(*item.at[:2])].append((item.seeds, key))
    return filling


def _shared_runs(seeds: dict[str, list[range]]) -> Iterator[tuple[range, tuple[str, ...]]]:
    """The seeds of several experiments, cut wherever the set of those that need them changes."""
    ends = sorted({end for own in seeds.values() for run in own for end in (run.start, run.stop)})
    for start, stop in itertools.pairwise(ends):
        before = {
            name: bisect.bisect_right(own, start, key=lambda run: run.start) for name, own in seeds.items()
        }
        if names := tuple(name for name, k in before.items() if k and start in seeds[name][k - 1]):
            yield range(start, stop), names


def _add_simulate_jobs(
    plan: Plan, experiment: Experiment, filling: _Filling, old: Previous | None, shortest: float
) -> list[str]:
    """Their names depend on neither the cache nor `old`, so an interrupted run's shards are found again."""
    seeds, fingerprint = experiment.seeds, plan.fingerprint("aggregate", experiment.name)
    pairs = itertools.product(*map(range, experiment.shape[:2]))
    items = [_Item((i, j), range(len(seeds)), cost.simulate(experiment, i, j)) for i, j in pairs]
    keys = []
    for part, total in _cut(items, shortest):
        needs, saved = set(), 0.0
        for (i, j), indices, each in part:
            saved += old.count(i, j, indices) * max(0, each.seconds - cost.COPY * each.disk) if old else 0
            first, last = seeds[indices.start], seeds[indices[-1]]
            candidates = filling.get((experiment.axes["N"][i], experiment.p(i, j)), [])
            needs |= {key for run, key in candidates if run.start <= last and first < run.stop}
        name = f"{experiment.name}~{digest(fingerprint, _work(part))}"
        left = total._replace(seconds=total.seconds - saved)
        keys.append(_add(plan, Job("simulate", name, [experiment.name], sorted(needs), _work(part), left)))
    return keys
