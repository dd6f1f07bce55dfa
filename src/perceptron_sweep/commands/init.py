"""`perceptron-sweep init`."""

from pathlib import Path

from perceptron_sweep import PIPELINE

_STARTER = Path(__file__).parent / "starter"


def run(folder: Path) -> None:
    files = {name: _STARTER / name for name in ("Snakefile", "config.yaml")} | {
        name: PIPELINE / name
        for name in ("config.schema.json", "profiles/default/config.yaml", "profiles/slurm/config.yaml")
    }
    for name, source in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with path.open("xb") as file:
                file.write(source.read_bytes())
            print(f"Wrote {path}")
        except FileExistsError:
            print(f"Kept {path}, which was there")
    print(f"Now, in {folder}: edit config.yaml, and run `snakemake --cores all`.")
