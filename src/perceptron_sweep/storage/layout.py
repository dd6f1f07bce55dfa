"""Where things are in a folder of results."""

from pathlib import Path

RESULTS = Path("results")
CACHE = ".cache"
WORK = f"{CACHE}/work"
FILES = ("trajectories", "statistics", "theory", "comparison", "derived")

# What the jobs of each stage write. `{}` is an experiment's name, or for the first three a job's.
OUTPUTS = {
    "spectrum": [f"{WORK}/spectrum/{{}}"],
    "integrate": [f"{WORK}/integrate/{{}}"],
    "simulate": [f"{WORK}/simulate/{{}}"],
    "aggregate": ["{}/trajectories.nc", "{}/statistics.nc"],
    "theory": ["{}/theory.nc"],
    "compare": ["{}/comparison.nc"],
    "derive": ["{}/derived.nc"],
    "plot": ["{}/figures"],
    "report": ["report.html"],
}
FIGURE_INDEX = ".index.json"  # in a folder of figures: its fingerprint, and what each figure shows
FIGURE_FORMATS = ("png", "pdf")


def outputs(root: Path, stage: str, name: str) -> list[Path]:
    return [root / pattern.format(name) for pattern in OUTPUTS[stage]]
