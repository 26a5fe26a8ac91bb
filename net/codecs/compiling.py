"""Marks the small functions that the entropy codec's kernels call from many places.

A `leaf` is compiled again for each kind of caller, which here would add seconds to a first launch.
These are compiled once. Only kernels can call them: they have no entry from Python.
"""

from typing import Any, cast

import numba
import numpy as np

from fogline.base.kernel import F

# Casts, which a type checker should take for plain numbers. An unsigned index is quicker.
int64: Any = np.int64
uint64: Any = np.uint64

_OPTIONS: dict[str, Any] = {
    "_nrt": False,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    "no_cpython_wrapper": True,
}


def inlined(function: F) -> F:
    """For what runs for every unit."""
    return cast(F, numba.njit(forceinline=True, **_OPTIONS)(function))


def outlined(function: F) -> F:
    """For what is rare, or long: it stays a call."""
    return cast(F, numba.njit(forceinline=False, **_OPTIONS)(function))
