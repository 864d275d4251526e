"""Hot loops, written in Python and compiled by numba when first needed.

A kernel is a free function on plain arrays. It allocates nothing, releases the GIL, and should return
within about 100 ms. Functions that kernels in several files call must live in this folder, whose
contents are part of every kernel's cache key.
"""

import threading
from collections.abc import Callable
from typing import Any

import numpy as np

lazy from textgraph.core.kernels.compiler import compile_kernel

# About as many loop steps as Python runs in the time that numba takes to start.
_INTERPRETED_STEPS = 100_000

_lock = threading.Lock()
_subroutines: list[Callable[..., Any]] = []


class Kernel[**P, R]:
    """Decorates a function so that calls run its compiled form."""

    steps_interpreted = 0

    def __init__(self, function: Callable[P, R]) -> None:
        self.function = function
        self._compiled: Callable[P, R] | None = None

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        if self._compiled is None:
            with _lock:
                self._compiled = self._compiled or compile_kernel(self.function, _subroutines)
        return self._compiled(*args, **kwargs)

    def interpreted(self, *args: P.args, **kwargs: P.kwargs) -> R:
        with np.errstate(over="ignore"):
            return self.function(*args, **kwargs)

    def sized(self, steps: int) -> Callable[P, R]:
        """The quicker way to run about this many steps: in Python, until that has cost as much as numba.

        For integer kernels only, because compiled floating point rounds differently.
        """
        Kernel.steps_interpreted += steps
        small = self._compiled is None and Kernel.steps_interpreted <= _INTERPRETED_STEPS
        return self.interpreted if small else self


def subroutine[F: Callable[..., Any]](function: F) -> F:
    """Let kernels call this function."""
    _subroutines.append(function)
    return function
