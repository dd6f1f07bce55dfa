"""Singular values of a bidiagonal matrix, to full relative accuracy.

LAPACK's dlasq1 does this. SciPy offers it through its public Cython API alone, so we call it by pointer.
The wrapped dsterf would square the matrix first, and so lose the smallest values at p = N.
"""

import ctypes
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray


@cache
def _dlasq1() -> Callable[..., None]:
    from scipy.linalg import cython_lapack  # slow to import, and only Gaussian inputs need it

    capsule = cython_lapack.__pyx_capi__["dlasq1"]
    name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(("PyCapsule_GetName", ctypes.pythonapi))
    pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
        ("PyCapsule_GetPointer", ctypes.pythonapi)
    )
    return ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * 5)(pointer(capsule, name(capsule)))


def singular_values(diagonal: NDArray[Any], off_diagonal: NDArray[Any]) -> NDArray[Any]:
    """In ascending order."""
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
