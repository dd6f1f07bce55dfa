"""Hashes of settings and of the code that a result depends on."""

import hashlib
import json
import re
from functools import cache
from pathlib import Path
from typing import Any

from perceptron_sweep.engines.draws import canary

_PACKAGE = Path(__file__).parents[1]
_IMPORT = re.compile(r"^ *from perceptron_sweep\.([\w.]+) import (\([^)]*\)|.*)", re.MULTILINE)


def digest(*values: Any) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:20]


@cache
def _read(module: str) -> tuple[str, list[str]]:
    """A hash of a module and of its template, if it has one, and the modules of ours that it imports."""
    path = _PACKAGE / module.replace(".", "/")
    texts = [file.read_text("utf-8") for file in sorted(path.parent.glob(f"{path.name}.*"))]
    imports = []
    for source, names in _IMPORT.findall("\n".join(texts)):
        is_package = (_PACKAGE / source.replace(".", "/")).is_dir()
        imports += [f"{source}.{name}" for name in re.findall(r"\w+", names)] if is_package else [source]
    return digest(texts), imports


def modules(module: str, without: str = "") -> set[str]:
    """`module` and all of ours that it imports, however indirectly, other than through `without`."""
    found, waiting = set(), [module]
    while waiting:
        if (name := waiting.pop()) not in found and name != without:
            found.add(name)
            waiting += _read(name)[1]
    return found


@cache
def code(module: str, without: str = "") -> str:
    """A hash of the text of `modules` and of NumPy's random streams. No path or date enters it."""
    return digest({name: _read(name)[0] for name in modules(module, without)}, canary())
