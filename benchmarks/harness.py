"""What the benchmarks share: a fresh folder, and the time of a whole process in it."""

import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import yaml

HERE = Path(__file__).parent.resolve()
SNAKEMAKE = [sys.executable, "-m", "snakemake"]
GRID = {
    "weight_decay": [0, 0.01, 0.05, 0.1, 0.2, 0.5],
    "sigma2": [0, 0.1, 0.2, 0.5],
    "temperature": [0, 0.01, 0.1],
    "time": [0, *np.geomspace(0.01, 1000, 100).tolist(), "inf"],
}


def configure(folder: Path, settings: dict) -> None:
    (folder / "config.yaml").write_text(yaml.safe_dump({"experiments": [{"name": "x"} | settings]}))


@contextmanager
def project(settings: dict | None = None):
    """A temporary folder, with a config of one experiment named x."""
    with tempfile.TemporaryDirectory() as name:
        if settings:
            configure(Path(name), settings)
        yield Path(name)


def timed(command: list, folder: Path) -> float:
    start = time.perf_counter()
    done = subprocess.run(list(map(str, command)), cwd=folder, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stdout + done.stderr)
    return time.perf_counter() - start


def snakemake(folder: Path, cores: int, *arguments: str) -> float:
    return timed([*SNAKEMAKE, "-s", HERE.parent / "Snakefile", f"--cores={cores}", *arguments], folder)
