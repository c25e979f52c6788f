"""Tracing a reduction's kernel only when the program is lowered.

A gradient often drops a function's value, and each transformation walks every operation that it is given. A deferred
kernel is one operation to them, and costs nothing if it is dropped. It also sees the axes that `vmap` adds.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any, NamedTuple, cast

import jax
from jax import Array, lax
from jax.extend.core import Primitive
from jax.interpreters import batching, mlir

from safefuncs._core.compiling import F, always_jit, inlined
from safefuncs._core.elementwise import STAND_IN
from safefuncs._reductions.axes import Axes, positional

deferred_p = Primitive("deferred")
deferred_p.multiple_results = True


class _Call(NamedTuple):
    kernel: Callable[..., Any]
    reduced: tuple[bool, ...]
    static: tuple[Any, ...]
    x64: bool


def row_kernel(*reduced: bool) -> Callable[[F], F]:
    """Defer `kernel(axes, *static, x)`. Each of its results has an element for each row if `reduced`, or x's type."""

    def decorate(kernel: F) -> F:
        @wraps(kernel)
        def call(axes: Axes, *args: Any) -> Any:
            if STAND_IN.value or axes != positional(axes):  # mpmath reads the operations
                return kernel(axes, *args)
            described = _Call(kernel, reduced, args[:-1], jax.config.jax_enable_x64)
            results = deferred_p.bind(args[-1], call=described, axes=axes)
            return tuple(results) if len(results) > 1 else results[0]

        return cast(F, call)

    return decorate


def _result_types(x: Any, *, call: _Call, axes: Axes) -> list[Any]:
    def like(x: Array) -> list[Array]:
        return [lax.expand_dims(lax.reduce_sum(x, axes), axes) if is_row else x for is_row in call.reduced]

    if any(call.reduced) and not x.sharding.mesh.empty:
        return jax.make_jaxpr(like)(x).out_avals
    shapes = {True: tuple(1 if axis in axes else n for axis, n in enumerate(x.shape)), False: x.shape}
    return [x.update(shape=shapes[is_row]) for is_row in call.reduced]  # far faster than tracing


def _lower(context: Any, operand: Any, *, call: _Call, axes: Axes) -> Any:
    with jax.enable_x64(call.x64):  # as where it was called
        return mlir.lower_fun(inlined(lambda x: jax.tree.leaves(call.kernel(axes, *call.static, x))))(context, operand)


def _batch(args: tuple[Array], at: tuple[int], *, call: _Call, axes: Axes) -> tuple[list[Array], list[int]]:
    results = deferred_p.bind(*args, call=call, axes=tuple(axis + (axis >= at[0]) for axis in axes))
    return results, [*at] * len(results)


deferred_p.def_impl(always_jit(deferred_p.bind, static_argnames=("call", "axes")))
deferred_p.def_abstract_eval(_result_types)
batching.primitive_batchers[deferred_p] = _batch
mlir.register_lowering(deferred_p, _lower)
