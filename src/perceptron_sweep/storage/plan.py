"""The frozen plan of a run. Jobs learn their work from it, and never from the config."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Self

from perceptron_sweep.experiment import Experiment
from perceptron_sweep.storage import layout
from perceptron_sweep.storage.atomic import replacing
from perceptron_sweep.storage.fingerprint import code, digest

# The modules whose code gives each stage's results, and the earlier stages that those results rest on.
_SOURCES = {
    "aggregate": (["stages.simulate", "stages.aggregate"], []),
    "theory": (["stages.theory"], []),
    "compare": (["stages.compare"], ["aggregate", "theory"]),
    "derive": (["stages.derive"], ["aggregate"]),
}


class Cost(NamedTuple):
    seconds: float  # of CPU
    megabytes: float  # of memory at the peak
    disk: float = 0  # bytes written


class Job(NamedTuple):
    stage: str
    name: str
    experiments: list[str]  # those that it serves
    needs: list[str]  # keys of other jobs
    work: list[Any]
    cost: Cost

    @property
    def key(self) -> str:
        return f"{self.stage}/{self.name}"


@dataclass
class Plan:
    """`jobs` are in an order in which they can run."""

    root: Path
    experiments: dict[str, Experiment]
    figures: dict[str, list[dict[str, Any]]]
    jobs: dict[str, Job] = field(default_factory=dict)

    def outputs(self, stage: str, name: str) -> list[Path]:
        return layout.outputs(self.root, stage, name)

    def fingerprint(self, stage: str, name: str, ignoring: tuple[str, ...] = ()) -> str:
        """A hash of all that a stage's results depend on. They record it, and are current while it holds."""
        if stage in _SOURCES:
            modules, earlier = _SOURCES[stage]
            experiment = self.experiments[name]
            other = "engines.direct" if experiment.engine == "spectral" else "engines.spectral"
            before = [self.fingerprint(stage, name) for stage in earlier]
            settings = {key: value for key, value in experiment.settings().items() if key not in ignoring}
            return digest([code(module, other) for module in modules], settings, before)
        needs = [self.jobs[key] for key in self.jobs[f"{stage}/{name}"].needs]
        before = [f"{job.key} {self.fingerprint(job.stage, job.name)}" for job in needs]
        return digest(code(f"stages.{stage}"), self.figures[name] if stage == "plot" else None, before)

    def write(self, path: Path) -> None:
        frozen = {
            "root": str(self.root),
            "settings": [experiment.settings() for experiment in self.experiments.values()],
            "figures": self.figures,
            "jobs": list(self.jobs.values()),
        }
        with replacing(path) as partial:
            partial.write_text(json.dumps(frozen))

    @classmethod
    def read(cls, path: Path) -> Self:
        frozen = json.loads(path.read_bytes())
        experiments = {
            settings["name"]: Experiment.from_settings(settings) for settings in frozen["settings"]
        }
        jobs = (Job._make([*fields, Cost(*cost)]) for *fields, cost in frozen["jobs"])
        return cls(Path(frozen["root"]), experiments, frozen["figures"], {job.key: job for job in jobs})
