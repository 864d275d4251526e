"""SIMD values for kernels: LANES floats that stay in a register.

They are LLVM's portable vectors, so the same kernel is correct on any CPU. Arrays must be C-contiguous,
and are addressed by flat offset with no bounds check.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils, codegen, config
from numpy.typing import DTypeLike

from textgraph.core.arrays import Floats

_FEATURES = codegen.get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
LANES = 16 if "+avx512f" in _FEATURES else 8
_CACHE_LINE = 64
_INT32 = ir.IntType(32)

# An intrinsic is declared by a function from its arguments' types to a signature and a code generator.
_intrinsic: Callable[[Callable[..., Any]], Callable[..., Any]] = extending.intrinsic


def aligned_rows(count: int, width: int, dtype: DTypeLike = np.float32) -> Floats:
    """A matrix of zeros that starts on a cache line, its rows widened to whole lanes."""
    width = -(-width // LANES) * LANES
    size = np.dtype(dtype).itemsize
    memory = np.zeros(count * width + _CACHE_LINE // size, dtype)
    start = -memory.ctypes.data % _CACHE_LINE // size
    return memory[start : start + count * width].reshape(count, width)


class _Lanes(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Lanes({dtype})")


class _LanesModel(extending.models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, lanes: _Lanes) -> None:
        super().__init__(manager, lanes, ir.VectorType(manager.lookup(lanes.dtype).get_value_type(), LANES))


extending.register_model(_Lanes)(_LanesModel)


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    array, offset = signature.args[:2]
    data = context.make_array(array)(context, builder, args[0]).data
    element = builder.gep(data, [context.cast(builder, args[1], offset, types.intp)])
    return builder.bitcast(element, context.get_value_type(_Lanes(array.dtype)).as_pointer())


def _shuffle(builder: Any, first: Any, second: Any, picks: Any) -> Any:
    return builder.shuffle_vector(first, second, ir.Constant(ir.VectorType(_INT32, LANES), list(picks)))


@_intrinsic
def load(typing: Any, array: Any, offset: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, signature, args), align=4)

    return _Lanes(array.dtype)(array, offset), generate


@_intrinsic
def store(typing: Any, array: Any, offset: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, signature, args), align=4)

    return types.void(array, offset, _Lanes(array.dtype)), generate


@_intrinsic
def prefetch(typing: Any, array: Any, offset: Any) -> Any:
    """Start bringing this place into the cache."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address = builder.bitcast(_address(context, builder, signature, args), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [address.type, _INT32, _INT32, _INT32])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        read, keep_close, data = _INT32(0), _INT32(3), _INT32(1)
        builder.call(function, [address, read, keep_close, data])

    return types.void(array, offset), generate


@_intrinsic
def splat(typing: Any, value: Any) -> Any:
    """The value in every lane."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        empty = ir.Constant(context.get_value_type(signature.return_type), ir.Undefined)
        return _shuffle(builder, builder.insert_element(empty, args[0], _INT32(0)), empty, [0] * LANES)

    return _Lanes(value)(value), generate


@_intrinsic
def fold(typing: Any, first: Any, second: Any) -> Any:
    """The sums of neighbouring lanes: those of `first` in the lower half, those of `second` in the upper."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        even, odd = (_shuffle(builder, args[0], args[1], range(start, 2 * LANES, 2)) for start in (0, 1))
        return builder.fadd(even, odd)

    return first(first, first), generate


def _lanewise(instruction: Callable[[Any, Any, Any], Any]) -> Callable[..., Any]:
    @_intrinsic
    def operation(typing: Any, first: Any, second: Any) -> Any:
        return first(first, first), lambda context, builder, signature, args: instruction(builder, *args)

    return operation


# "contract" lets LLVM fuse a multiplication and an addition where the CPU can.
add = _lanewise(lambda builder, a, b: builder.fadd(a, b, flags=("contract",)))
subtract = _lanewise(lambda builder, a, b: builder.fsub(a, b, flags=("contract",)))
multiply = _lanewise(lambda builder, a, b: builder.fmul(a, b, flags=("contract",)))
divide = _lanewise(lambda builder, a, b: builder.fdiv(a, b))
minimum = _lanewise(lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))
maximum = _lanewise(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
