"""A symmetric linear map on each row, such as the Jacobian of a gradient, as a primitive that is its own transpose.

Reverse mode then runs the code of forward mode, which is faster than that code transposed, and saves only the operands.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from jax import Array
from jax.extend.core import Primitive
from jax.interpreters import ad, batching, mlir

from safefuncs._core.batching import aligned
from safefuncs._core.compiling import always_jit
from safefuncs._core.elementwise import STAND_IN
from safefuncs._core.kink import WATCHED
from safefuncs._core.rules import jvp_in, nonzero
from safefuncs._core.strong_zero import product_type, unbroadcast
from safefuncs._reductions.axes import Axes, positional

Map = Callable[..., Array]  # of the axes, a tangent, an array of the same shape, and any others of its rank

symmetric_p = Primitive("symmetric")


def symmetric(formula: Map, axes: Axes, *args: Array, kernel: Map) -> Array:
    """`formula(axes, *args)`, which is opened only for a higher derivative. The `kernel` gives its value faster."""
    if STAND_IN.value or WATCHED.value or axes != positional(axes):  # a tool reads the operations
        return formula(axes, *args)
    return symmetric_p.bind(*args, formula=formula, kernel=kernel, axes=axes)


def _evaluate(*args: Array, formula: Map, kernel: Map, axes: Axes) -> Array:
    return kernel(axes, *args)


def _jvp(args: Sequence[Array], tangents: Sequence[Any], **params: Any) -> tuple[Array, Array]:
    formula = partial(params["formula"], params["axes"])
    return symmetric_p.bind(*args, **params), jvp_in(formula, args, nonzero(tangents))[1]


def _transpose(cotangent: Any, tangent: Any, *known: Array, **params: Any) -> list[Array | None]:
    if isinstance(cotangent, ad.Zero):
        return [None] * (1 + len(known))
    return [unbroadcast(symmetric_p.bind(cotangent, *known, **params), tangent.aval), *[None] * len(known)]


def _batch(args: Sequence[Array], at: Sequence[int | None], *, axes: Axes, **params: Any) -> tuple[Array, int]:
    return symmetric_p.bind(*aligned(args, at), axes=tuple(axis + 1 for axis in axes), **params), 0


symmetric_p.def_impl(always_jit(_evaluate, static_argnames=("formula", "kernel", "axes")))
symmetric_p.def_abstract_eval(lambda tangent, like, *_, **params: product_type(tangent, like))
mlir.register_lowering(symmetric_p, mlir.lower_fun(_evaluate, multiple_results=False))
ad.primitive_jvps[symmetric_p] = _jvp
ad.primitive_transposes[symmetric_p] = _transpose
batching.primitive_batchers[symmetric_p] = _batch
