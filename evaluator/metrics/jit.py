"""How pixel kernels are compiled.

A kernel is called from Python. What only kernels call is a `helper`, which is compiled into them. Numba stamps its
cache per source file, so a helper shares the file of its kernels.
"""

import pickle
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

EPS = float(np.spacing(1))
# Numba lets these through when a full disk refuses a cache file, or has cut one short.
_CACHE_ERRORS = (OSError, EOFError, pickle.UnpicklingError)


def _compile(function: Function, **options: Any) -> Function:
    options = {"nogil": True, "error_model": "numpy", **options}
    if function.__module__.startswith("maskboard."):
        # A cached kernel names its module, so the package's second name needs cache files of its own.
        function.__qualname__ = f"maskboard_{function.__qualname__}"
    uncached = numba.njit(**options)(function)
    try:
        compiled = numba.njit(cache=True, **options)(function)
    except RuntimeError:  # Numba found no writable cache folder.
        return cast(Function, uncached)

    @wraps(function)
    def call(*arguments: Any) -> Any:
        nonlocal compiled
        try:
            return compiled(*arguments)
        except _CACHE_ERRORS:
            with suppress(OSError):
                compiled.recompile()  # This empties its cache, so that the next process can fill it.
            compiled = uncached
            return compiled(*arguments)

    return cast(Function, call)


def kernel(function: Function) -> Function:
    """Compile on first use, with floating-point operations in exactly the order written."""
    return _compile(function)


def brief_kernel(function: Function) -> Function:
    """As `kernel`, for work so short that handing the GIL to another thread would cost more."""
    return _compile(function, nogil=False)


def summing_kernel(function: Function) -> Function:
    """As `kernel`, but sums may be reordered so that they vectorise."""
    return _compile(function, fastmath={"reassoc", "contract"})


def helper(function: Function) -> Function:
    """Let kernels call the function. From Python it stays a plain function."""
    return register_jitable(error_model="numpy")(function)


def plain(array: Any, dtype: Any = None) -> np.ndarray:
    """Return a contiguous, writable array: any other kind would compile each kernel a second time."""
    return np.require(array, dtype, ("C", "W", "E"))
