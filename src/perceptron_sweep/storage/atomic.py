"""Writing so that a reader sees the whole of a file or none of it."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


@contextmanager
def replacing(path: Path, *, sole_writer: bool = True) -> Iterator[Path]:
    """A temporary path, for a file or a folder, that becomes `path` if the block succeeds.

    A sole writer also removes what killed writers of `path` left behind.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    if sole_writer:
        for leftover in path.parent.glob(f".{path.name}.*.partial"):
            _remove(leftover)
    partial = path.with_name(f".{path.name}.{os.urandom(6).hex()}.partial")
    try:
        yield partial
        if partial.is_dir():
            _remove(path)
        partial.replace(path)
    finally:
        _remove(partial)
