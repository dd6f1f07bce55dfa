"""The `report` job: results/report.html, one page that needs no other file."""

import base64
import json
import platform
from importlib.metadata import version
from pathlib import Path
from typing import Any

import jinja2
import yaml

from perceptron_sweep.model import AXES, OBSERVABLES
from perceptron_sweep.storage import netcdf
from perceptron_sweep.storage.atomic import replacing
from perceptron_sweep.storage.layout import FIGURE_INDEX
from perceptron_sweep.storage.plan import Job, Plan
from perceptron_sweep.version import VERSION

_LIBRARIES = ("numpy", "scipy", "netCDF4", "xarray", "matplotlib", "snakemake")


def run(plan: Plan, job: Job, threads: int) -> None:
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    template = environment.from_string(Path(__file__).with_suffix(".jinja").read_text("utf-8"))
    versions = {"perceptron-sweep": VERSION, "Python": platform.python_version()}
    page = template.stream(
        fingerprint=plan.fingerprint(job.stage, job.name),
        sections=[_section(plan, name) for name in plan.experiments],
        versions=versions | {name: version(name) for name in _LIBRARIES},
        image=lambda path: base64.b64encode(path.read_bytes()).decode(),
        AXES=AXES,
        OBSERVABLES=OBSERVABLES,
    )
    with replacing(plan.outputs(job.stage, job.name)[0]) as partial:
        page.dump(str(partial), "utf-8")


def _section(plan: Plan, name: str) -> dict[str, Any]:
    experiment, (folder,) = plan.experiments[name], plan.outputs("plot", name)
    with netcdf.open_current(
        plan.outputs("compare", name)[0], plan.fingerprint("compare", name)
    ) as comparison:
        counts, worst = json.loads(comparison.verdict_counts), json.loads(comparison.worst_cells)
    index = json.loads((folder / FIGURE_INDEX).read_bytes())
    netcdf.require_current(folder, index["fingerprint"], plan.fingerprint("plot", name))
    return {
        "experiment": experiment,
        "config": yaml.safe_dump(
            {"experiments": [experiment.settings()]},
            sort_keys=False,
            default_flow_style=None,
            allow_unicode=True,
        ),
        "agree": counts.pop("agrees"),
        "disagree": counts.pop("disagrees"),
        "untested": {
            reason.removeprefix("untested_").replace("_", " "): n for reason, n in counts.items() if n
        },
        "worst": worst,
        "figures": [
            (figure, folder / f"{figure}.png", caption) for figure, caption in index["captions"].items()
        ],
    }
