"""The LAPACK routines that NumPy and SciPy do not wrap."""

import ctypes
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

# Above this order the one-stage reduction waits on memory, and the two-stage one wins (docs/speed.md).
_TWO_STAGES_FROM = 1800


@cache
def _two_stage_solver() -> Any:
    """dsyev_2stage of the OpenBLAS in NumPy's wheels. None for other builds of NumPy."""
    library = ctypes.CDLL(np.linalg._umath_linalg.__file__)
    return getattr(library, "scipy_LAPACKE_dsyev_2stage64_", None)


def eigenvalues(upper: NDArray[Any]) -> NDArray[Any]:
    """In ascending order, of a symmetric matrix given by its upper triangle, which may be overwritten."""
    if len(upper) < _TWO_STAGES_FROM or not (solver := _two_stage_solver()):
        return np.linalg.eigvalsh(upper.T)  # the transpose is in LAPACK's order, so it is copied faster
    matrix, values, n = np.ascontiguousarray(upper, float), np.empty(len(upper)), ctypes.c_int64(len(upper))
    column_major, no_vectors, lower = 102, ctypes.c_char(b"N"), ctypes.c_char(b"L")
    if info := solver(column_major, no_vectors, lower, n, matrix.ctypes, n, values.ctypes):
        raise np.linalg.LinAlgError(f"dsyev_2stage failed with info = {info}")
    return values


@cache
def _dlasq1() -> Callable[..., None]:
    """SciPy offers it through its public Cython API alone, so it is called by pointer."""
    from scipy.linalg import cython_lapack  # slow to import, and only Gaussian inputs need it

    capsule = cython_lapack.__pyx_capi__["dlasq1"]
    name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(("PyCapsule_GetName", ctypes.pythonapi))
    pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
        ("PyCapsule_GetPointer", ctypes.pythonapi)
    )
    return ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * 5)(pointer(capsule, name(capsule)))


def singular_values(diagonal: NDArray[Any], off_diagonal: NDArray[Any]) -> NDArray[Any]:
    """In ascending order, of a bidiagonal matrix, to full relative accuracy.

    The wrapped dsterf would square the matrix first, and so lose the smallest values at p = N.
    """
    n, info = len(diagonal), ctypes.c_int()
    values, off, work = np.array(diagonal, float), np.append(off_diagonal, 0.0), np.empty(4 * n)
    _dlasq1()(
        ctypes.byref(ctypes.c_int(n)),
        values.ctypes.data,
        off.ctypes.data,
        work.ctypes.data,
        ctypes.byref(info),
    )
    if info.value:
        raise np.linalg.LinAlgError(f"dlasq1 failed with info = {info.value}")
    return values[::-1]
