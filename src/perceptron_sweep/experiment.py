"""An experiment after validation: plain values in one canonical form, cheap for a job to import."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, fields
from decimal import ROUND_HALF_UP, Decimal
from typing import Any, Self

import numpy as np

from perceptron_sweep.model import AXES, OBSERVABLES, Array

Piece = tuple[slice, ...]


def examples(N: int, alpha: float) -> int:
    """p: αN rounded to the nearest integer, halves up as in decimal."""
    return int((Decimal(repr(float(alpha))) * int(N)).to_integral_value(ROUND_HALF_UP))


@dataclass(frozen=True)
class Experiment:
    """`axes` maps each axis in use to its sorted values, in the order of `model.AXES`."""

    name: str
    axes: dict[str, tuple[Any, ...]]
    seeds: Sequence[int]
    inputs: str
    static_noise: str
    dynamic_noise: str
    engine: str
    random_seed: int

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of every result but the trajectories, which have `seed` before `time`."""
        return tuple(map(len, self.axes.values()))

    @property
    def cell_axes(self) -> list[str]:
        """The axes that one training set serves, time apart."""
        return list(self.axes)[2:-1]

    @property
    def points(self) -> int:
        return math.prod(self.shape)

    @property
    def trajectory_bytes(self) -> int:
        return 8 * len(OBSERVABLES) * self.points * len(self.seeds)

    def p(self, i: int, j: int) -> int:
        """The number of examples at the i-th N and the j-th α."""
        return examples(self.axes["N"][i], self.axes["alpha"][j])

    def grid(self, piece: Piece = ()) -> dict[str, Array]:
        """The values of the cell axes, cut to `piece`, and of time, cut if `piece` reaches so far."""
        names = [*self.cell_axes, "time"]
        cuts = [*piece, *[slice(None)] * (len(names) - len(piece))]
        return {name: np.array(self.axes[name][cut], float) for name, cut in zip(names, cuts, strict=True)}

    def settings(self) -> dict[str, Any]:
        """The experiment as JSON values that are also a valid entry of a config."""
        plain = {field.name: getattr(self, field.name) for field in fields(self)}
        axes = {name: ["inf" if v == math.inf else v for v in vs] for name, vs in plain.pop("axes").items()}
        seeds = len(self.seeds) if isinstance(self.seeds, range) else list(self.seeds)
        return plain | axes | {"seeds": seeds}

    @classmethod
    def from_settings(cls, settings: dict[str, Any]) -> Self:
        rest = {key: value for key, value in settings.items() if key not in AXES}
        axes = {
            name: tuple(map(int if name == "N" else float, settings[name]))
            for name in AXES
            if settings.get(name) is not None
        }
        seeds = rest.pop("seeds")
        return cls(axes=axes, seeds=range(seeds) if isinstance(seeds, int) else tuple(seeds), **rest)
