"""`perceptron-sweep clean`."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from perceptron_sweep.config.load import load
from perceptron_sweep.errors import SweepError
from perceptron_sweep.experiment import Experiment
from perceptron_sweep.planning.estimate import size
from perceptron_sweep.storage import netcdf
from perceptron_sweep.storage.cache import Store, sources
from perceptron_sweep.storage.layout import CACHE, FILES, RESULTS

# Only files that the pipeline names so are ever removed.
_HASH = "[0-9a-f]" * 20
_OURS = [
    f"spectra/{_HASH}/*/[0-9]*-[0-9]*.npz",
    f"direct/{_HASH}/*/{_HASH}/[0-9]*-[0-9]*.npz",
    f"work/*/*{_HASH}",
    f"spectra/{_HASH}/*/.*.partial",
    f"direct/{_HASH}/*/{_HASH}/.*.partial",
    "work/*/.*.partial",
]


def run(configfile: list[Path], directory: Path, yes: bool) -> None:
    root = directory / RESULTS
    experiments = [
        *load(configfile or [directory / "config.yaml"]).experiments.values(),
        *_with_results(root),
    ]
    needed = set()
    for experiment in experiments:
        for _, source in sources(experiment):
            store = Store(root, source)
            needed |= {store.path(file) for _, file in store.locate(experiment.seeds) if file}
    cache = root / CACHE
    files = {path: path.stat().st_size for pattern in _OURS for path in cache.glob(pattern) if path.is_file()}
    unneeded = files.keys() - needed
    amount = f"{size(sum(files[path] for path in unneeded))} in {len(unneeded):,} files"
    if not yes:
        advice = " To remove that, add --yes." if unneeded else ""
        print(f"Of the cache's {size(sum(files.values()))}, no config or result here needs {amount}.{advice}")
        return
    if any((directory / ".snakemake/locks").glob("*")):
        raise SweepError(
            "A run is going on here. Wait for it, or if it was killed, run `snakemake --unlock`."
        )
    for path in unneeded:
        path.unlink()
        with suppress(OSError):  # up to the first folder that holds something else
            for folder in path.relative_to(cache).parents[:-1]:
                (cache / folder).rmdir()
    print(f"Removed {amount}.")


def _with_results(root: Path) -> Iterator[Experiment]:
    seen = set()
    for path in (path for name in FILES for path in root.glob(f"*/{name}.nc")):
        settings = netcdf.attribute(path, "settings")
        if settings is None:
            raise SweepError(
                f"Cannot read {path}, so cannot tell what it needs. Close it, remake it or move it."
            )
        if settings not in seen:
            seen.add(settings)
            yield Experiment.from_settings(json.loads(settings))
