"""Random streams, and the input matrices drawn from them."""

import zlib
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

# Row b holds the bits of the byte b as ±1.
_SIGNS = 2 * np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1).astype(np.float32) - 1


@dataclass(frozen=True)
class Ensemble:
    """All that a realisation's draws depend on, but for its seed."""

    random_seed: int
    inputs: str
    N: int
    p: int

    def stream(self, purpose: str, seed: int) -> np.random.Generator:
        """A generator independent of that of any other ensemble, purpose or seed."""
        label = zlib.crc32(f"{self.inputs} {purpose}".encode())
        words = np.array([self.random_seed, label, self.N, self.p, seed], np.uint32)
        return np.random.Generator(np.random.SFC64(words))


def entries(inputs: str, rng: np.random.Generator, rows: int, columns: int) -> NDArray[Any]:
    """Independent entries of mean 0 and variance 1: float32 for ±1, which it holds exactly."""
    if inputs == "binary":
        words = rng.bit_generator.random_raw(-(-rows * columns // 64)).astype("<u8", copy=False)
        return _SIGNS.take(words.view(np.uint8), axis=0).ravel()[: rows * columns].reshape(rows, columns)
    if inputs == "uniform":
        return rng.uniform(-np.sqrt(3), np.sqrt(3), (rows, columns))
    return rng.standard_normal((rows, columns))


def canary() -> list[float]:
    """A few draws of each kind in use. They change if a NumPy release changes its streams."""
    rng = Ensemble(0, "binary", 1, 1).stream("canary", 0)
    draws = [*rng.standard_normal(2), *rng.standard_gamma([0.5, 1, 50]), rng.uniform()]
    return [round(float(value), 9) for value in draws]
