"""The `plot` job: all of an experiment's figures, in a folder that replaces the old one."""

import json

from matplotlib.figure import Figure as Canvas

from perceptron_sweep.figures.draw import draw, lay_out, style, thaw
from perceptron_sweep.storage import netcdf
from perceptron_sweep.storage.atomic import replacing
from perceptron_sweep.storage.layout import FIGURE_FORMATS, FIGURE_INDEX
from perceptron_sweep.storage.plan import Job, Plan
from perceptron_sweep.storage.results import Results


def run(plan: Plan, job: Job, threads: int) -> None:
    results = {}
    for source in map(plan.jobs.__getitem__, job.needs):
        for path in plan.outputs(source.stage, source.name):
            netcdf.require_current(
                path, netcdf.attribute(path, "fingerprint"), plan.fingerprint(source.stage, source.name)
            )
        results[source.name] = Results(plan.root / source.name)
    captions = {}
    with replacing(plan.outputs(job.stage, job.name)[0]) as folder:
        folder.mkdir()
        for figure in map(thaw, plan.figures[job.name]):
            with style(figure):
                canvas = Canvas()
                captions[figure.name] = draw(figure, results, lay_out(figure, canvas), whole_canvas=True)
                for suffix in FIGURE_FORMATS:
                    undated = {"CreationDate": None} if suffix == "pdf" else {}
                    canvas.savefig(folder / f"{figure.name}.{suffix}", metadata=undated)
                    canvas.set_layout_engine("none")  # laying out is half the time, and once is enough
        index = {
            "fingerprint": plan.fingerprint(job.stage, job.name),
            "figures": plan.figures[job.name],
            "captions": captions,
        }
        (folder / FIGURE_INDEX).write_text(json.dumps(index))
