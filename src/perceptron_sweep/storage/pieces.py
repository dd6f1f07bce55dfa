"""Cutting a grid into pieces, so that memory does not grow with it."""

import itertools
from collections.abc import Iterator, Sequence

from perceptron_sweep.experiment import Experiment, Piece


def pieces(shape: Sequence[int], most: int) -> Iterator[Piece]:
    """Boxes of up to `most` points (but at least one), each contiguous in C order, in that order."""
    cuts = []
    for length in reversed(shape):
        step = max(1, min(length, most))
        cuts.append([slice(start, min(start + step, length)) for start in range(0, length, step)])
        most //= length
    return itertools.product(*reversed(cuts))


def extent(piece: Piece) -> tuple[int, ...]:
    return tuple(cut.stop - cut.start for cut in piece)


def grid_pieces(experiment: Experiment, most: int = 2**16) -> Iterator[tuple[int, int, Piece]]:
    """The index of N, that of α, and a piece of the other axes."""
    sizes, alphas, *rest = experiment.shape
    return itertools.product(range(sizes), range(alphas), pieces(rest, most))
