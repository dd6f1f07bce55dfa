"""A linear perceptron that learns from a noisy teacher (Krogh and Hertz 1991, 1992). See docs/api.md."""

import importlib
from pathlib import Path
from typing import TYPE_CHECKING, Any

from perceptron_sweep.errors import SweepError
from perceptron_sweep.version import VERSION as __version__

if TYPE_CHECKING:
    from perceptron_sweep.api import Results, draw, open_results, sweep, theory

__all__ = ["PIPELINE", "Results", "SweepError", "__version__", "draw", "open_results", "sweep", "theory"]

# The folder with workflow/, scripts/ and profiles/: inside the package in a wheel, else the top of the clone.
_PACKED = Path(__file__).parent / "pipeline"
PIPELINE = _PACKED if _PACKED.is_dir() else Path(__file__).parents[2]


def __getattr__(name: str) -> Any:
    """The API loads on first use, so that jobs do not pay for xarray and matplotlib."""
    if name in __all__:
        return getattr(importlib.import_module("perceptron_sweep.api"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
