import os
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import matplotlib
import pytest
import xarray as xr
import yaml
from hypothesis import settings
from threadpoolctl import threadpool_limits

from perceptron_sweep.config.load import parse
from perceptron_sweep.planning.jobs import make_plan
from perceptron_sweep.stages import run_job
from perceptron_sweep.storage.layout import FILES

CLONE = Path(__file__).parents[1]
SMALL = {"name": "a", "alpha": [0.5, 2], "N": 12, "sigma2": 0.2, "seeds": 4, "time": [1, 10], "figures": []}

matplotlib.use("agg")
threadpool_limits(1)
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


def plan_of(folder, *experiments):
    return make_plan(parse({Path(): {"experiments": list(experiments)}}), folder)


def run_jobs(plan, *stages):
    """In this process: the jobs of these stages, or all of them."""
    for job in plan.jobs.values():
        if not stages or job.stage in stages:
            run_job(plan, job)


class Project:
    """A user's folder, in which the real `snakemake` runs the clone's Snakefile."""

    def __init__(self, folder):
        self.folder, self.results, self.clone, self.environment = folder, folder / "results", CLONE, {}
        folder.mkdir(exist_ok=True)

    def configure(self, *experiments, file="config.yaml"):
        (self.folder / file).write_text(yaml.safe_dump({"experiments": list(experiments)}), "utf-8")

    def command(self, *arguments, cores=2):
        where = ["-s", self.clone / "Snakefile", "-d", self.folder]
        return [sys.executable, "-m", "snakemake", *where, f"--cores={cores}", *arguments]

    def start(self, *arguments, cores=2, prefix=(), **options):
        return subprocess.Popen(
            [*prefix, *self.command(*arguments, cores=cores)],
            cwd=self.folder,
            env=os.environ | self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            **options,
        )

    def run(self, *arguments, fails=False, **options):
        """Returns the number of jobs that each rule finished, and keeps all that was printed in `output`."""
        process = self.start(*arguments, **options)
        self.output = process.communicate(timeout=900)[0]
        assert bool(process.returncode) == fails, self.output
        return Counter(re.findall(r"Finished jobid: \d+ \(Rule: (?!all)(\w+)\)", self.output))

    def planned(self, *arguments):
        """The number of jobs for each rule in a dry run."""
        self.run("-n", *arguments)
        table = re.findall(r"^(?!all|total)([a-z_]+) +(\d+)$", self.output, re.MULTILINE)
        return {rule: int(count) for rule, count in table}

    def load(self, name, file):
        return xr.load_dataset(self.results / name / f"{file}.nc")

    def cached(self):
        """The seeds in the cache, as (folder, seed), once for each file that holds them."""
        files = self.results.glob(".cache/**/*.npz")
        runs = [(path.parent, *map(int, path.stem.split("-"))) for path in files]
        return sorted((folder.name, seed) for folder, first, last in runs for seed in range(first, last + 1))

    def assert_same(self, name, results):
        """Bit for bit, attributes included."""
        for file in FILES:
            xr.testing.assert_identical(self.load(name, file), results[file])


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "it's a folder $HOME")
