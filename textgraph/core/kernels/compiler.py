"""numba, with a disk cache that is quick to load and whose failure costs only a compilation."""

import functools
import hashlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, cast

from numba import njit
from numba.core.caching import FunctionCache
from numba.extending import register_jitable

# Without numba's runtime nothing can allocate, and no loop pays for counting references to arrays.
# Fusing a multiplication with an addition is the only liberty taken with floating point.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "fastmath": {"contract"}}


@functools.cache
def _shared_sources() -> str:
    sources = sorted(Path(__file__).parent.glob("*.py"))
    return hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()


class _Cache(FunctionCache):  # type: ignore[misc]
    def load_overload(self, signature: object, context: object) -> object:
        # numba's own method first imports everything that it could compile, which takes 0.2 s.
        try:
            return self._load_overload(signature, context)
        except Exception:  # A cut-off pickle can raise nearly anything.
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: object, result: object) -> None:
        with suppress(Exception):
            super().save_overload(signature, result)

    def _index_key(self, signature: object, codegen: object) -> object:
        return super()._index_key(signature, codegen), _shared_sources()


def compile_kernel[F: Callable[..., Any]](function: F, subroutines: list[Callable[..., Any]]) -> F:
    """Wrap `function` for numba, after handing it (and removing) the subroutines that it has not seen."""
    while subroutines:
        register_jitable(forceinline=True, **_OPTIONS)(subroutines.pop())
    dispatcher = njit(nogil=True, no_cfunc_wrapper=True, **_OPTIONS)(function)
    with suppress(RuntimeError):  # There is no folder that a cache could be written to.
        dispatcher._cache = _Cache(function)
    return cast(F, dispatcher)
