"""Tracing a kernel only when the program is lowered.

A gradient often drops a function's value, and each transformation walks every operation that it is given. A deferred
kernel is one operation to them, and costs nothing if it is dropped.
"""

from collections.abc import Callable, Sequence
from typing import Any

import jax
from jax import Array
from jax.extend.core import Primitive
from jax.interpreters import batching, mlir

from safefuncs._core.batching import Batched
from safefuncs._core.compiling import always_jit

Kernel = Callable[..., Sequence[Array]]

deferred_p = Primitive("deferred")
deferred_p.multiple_results = True


def deferred(kernel: Kernel, like: Kernel, *args: Array) -> list[Array]:
    """`kernel(*args)`, whose results have the types of `like(*args)`. It has no derivative, and no named axes."""
    return deferred_p.bind(*args, kernel=kernel, like=like, x64=jax.config.jax_enable_x64)


def _lower(context: Any, *operands: Any, kernel: Kernel, like: Kernel, x64: bool) -> Any:
    with jax.enable_x64(x64):  # as where it was called
        return mlir.lower_fun(kernel)(context, *operands)


def _batch(args: Sequence[Array], axes: Sequence[int | None], *, kernel: Kernel, like: Kernel, x64: bool) -> Any:
    results = deferred_p.bind(*args, kernel=Batched(kernel, tuple(axes)), like=Batched(like, tuple(axes)), x64=x64)
    return results, [0] * len(results)


deferred_p.def_impl(always_jit(deferred_p.bind, static_argnames=("kernel", "like", "x64")))
deferred_p.def_abstract_eval(lambda *types, like, **_: jax.make_jaxpr(like)(*types).out_avals)
batching.primitive_batchers[deferred_p] = _batch
mlir.register_lowering(deferred_p, _lower)
