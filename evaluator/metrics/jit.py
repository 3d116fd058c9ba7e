"""How pixel kernels are compiled.

Numba stamps its cache per source file, so kernels that call each other must share a file.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np

from evaluator.internals import load_without_compiler, recompile_if_damaged

Function = TypeVar("Function", bound=Callable[..., Any])

EPS = float(np.spacing(1))


def _compile(function: Function, **options: Any) -> Function:
    # No kernel is called through a C pointer, and each wrapper for that would be loaded at every start.
    options = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, **options}
    if function.__module__.startswith("maskboard."):
        # A cached kernel names its module, so the package's second name needs cache files of its own.
        function.__qualname__ = f"maskboard_{function.__qualname__}"
    try:
        compiled = numba.njit(cache=True, **options)(function)
    except RuntimeError:  # Numba found no writable cache folder.
        return cast(Function, numba.njit(**options)(function))
    if not numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
        load_without_compiler(compiled)
        recompile_if_damaged(compiled)
    return cast(Function, compiled)


def kernel(function: Function) -> Function:
    """Compile on first use, with floating-point operations in exactly the order written."""
    return _compile(function)


def brief_kernel(function: Function) -> Function:
    """As `kernel`, for work so short that handing the GIL to another thread would cost more."""
    return _compile(function, nogil=False)


def summing_kernel(function: Function) -> Function:
    """As `kernel`, but sums may be reordered so that they vectorise."""
    return _compile(function, fastmath={"reassoc", "contract"})


def plain(array: Any, dtype: Any = None) -> np.ndarray:
    """A contiguous, writable array: any other kind would compile each kernel a second time."""
    return np.require(array, dtype, ("C", "W", "E"))
