"""The reductions that kernels are built from. A row is the elements that reduce to one result."""

from collections.abc import Callable
from functools import reduce
from math import prod
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax
from jax.extend.core import Primitive
from jax.interpreters import ad, batching, mlir

from safefuncs._core.compiling import inlined, stored
from safefuncs._core.skipping import any_on_a_cpu_p, is_partitioned
from safefuncs._reductions.axes import Axes, positional
from safefuncs._reductions.where import kept

_SHORT = 8  # up to this many terms, elementwise code on slices is far faster than XLA's reduction
_WORTH_SKIPPING = 2**13  # the fewest elements whose repair takes longer than the test for it


def _is_plain(x: Array, axes: Axes) -> bool:
    """Whether the axes are x's own, and x is on no mesh over which the compiler may split it."""
    return axes == positional(axes) and not is_partitioned(x)


def _row_length(x: Array, axes: Axes) -> int:
    return prod(x.shape[axis] for axis in axes)


def is_short(x: Array, axes: Axes, most: int = _SHORT) -> bool:
    if not _is_plain(x, axes):
        return False
    length = _row_length(x, axes)
    return isinstance(length, int) and 0 < length <= most  # a symbolic length is no int


def is_pair(x: Array, axes: Axes) -> bool:
    return len(axes) == 1 and is_short(x, axes) and x.shape[axes[0]] == 2


def is_small(x: Array, axes: Axes) -> bool:
    """Whether compiling a kernel for x matters more than running it. Only a `row_kernel` sees the whole of x."""
    return _is_plain(x, axes) and not jax.export.is_symbolic_dim(x.size) and x.size < _WORTH_SKIPPING


def columns(x: Array, axes: Axes) -> list[Array]:
    """The elements of short rows, with the axes kept."""
    parts = [x]
    for axis in axes:
        parts = [lax.index_in_dim(part, i, axis) for part in parts for i in range(x.shape[axis])]
    return parts


def folded(combine: Callable[[Array, Array], Array], x: Array, axes: Axes) -> Array:
    """A reduction of short rows, which fuses with what follows it."""
    return reduce(combine, columns(x, axes))


def _fold(combine: Callable[[Array, Array], Array], x: Array, axes: Axes) -> Array:
    return stored(folded(combine, x, axes))


def total(x: Array, axes: Axes) -> Array:
    """The sum, with its axes kept. It is for kernels: slices are slow to differentiate."""
    return _fold(jnp.add, x, axes) if is_short(x, axes) else jnp.sum(x, axes, keepdims=True)


def linear_total(x: Array, axes: Axes, store: bool = True) -> Array:
    """`total`, for derivative rules. A sum that is not spread over its row again need not be stored."""
    return short_sum_p.bind(x, axes=axes, store=store) if is_short(x, axes) else jnp.sum(x, axes, keepdims=True)


def combined_with(start: Any, combine: Callable[[Any, Any], Array], x: Array, axes: Axes) -> Array:
    """A maximum or a sum that takes in one more number, which a back end may count several times.

    Inside the reduction, that number does not keep a CPU from fusing it with the next.
    """
    if is_short(x, axes) or not _is_plain(x, axes):
        return combine((largest if combine is lax.max else total)(x, axes), jnp.asarray(start, x.dtype))
    return jnp.expand_dims(lax.reduce(x, np.asarray(start, x.dtype), combine, axes), axes)


def largest(x: Array, axes: Axes) -> Array:
    """The maximum, with its axes kept; -inf of nothing. In JAX 0.10 it may pass over a NaN."""
    return _fold(jnp.maximum, x, axes) if is_short(x, axes) else jnp.max(x, axes, keepdims=True, initial=-jnp.inf)


def count(keep: Array | None, x: Array, axes: Axes) -> Array:
    """How many elements of each row are kept."""
    if keep is None:
        return jnp.asarray(_row_length(x, axes), x.dtype)
    return total(kept(keep, jnp.ones_like(x)), axes)


def first(x: Array, axes: Axes) -> Array:
    """An element of each row, with the axes kept: the first, where a slice can reach it."""
    if x.size == 0 or not _is_plain(x, axes):
        return largest(x, axes)
    return x[tuple(slice(1 if axis in axes else None) for axis in range(x.ndim))]


def repaired(rows: Array, needed: Array, repair: Callable[[], Array], x: Array, axes: Axes) -> Array:
    """`where(needed, repair(), rows)`, for a repair that reduces x again and that few inputs need.

    On a CPU it is skipped if x is large and no row needs it. Elsewhere the test would wait for the device, and on a
    mesh it would communicate.
    """

    def mend() -> Array:
        return jnp.where(needed, repair(), rows)

    if is_short(x, axes) or not _is_plain(x, axes):
        return mend()
    length = _row_length(x, axes)
    fewest = _WORTH_SKIPPING // max(length, 1) if isinstance(length, int) else 0
    return lax.cond(any_on_a_cpu_p.bind(needed, fewest=fewest), mend, lambda: rows)


def _short_sum(x: Array, *, axes: Axes, store: bool) -> Array:
    return (_fold if store else folded)(jnp.add, x, axes)


def _summed_type(x: Any, *, axes: Axes, store: bool) -> Any:
    return x.update(shape=tuple(1 if axis in axes else n for axis, n in enumerate(x.shape)))


def _spread_back(cotangent: Any, x: Any, **_: Any) -> list[Any]:
    if isinstance(cotangent, ad.Zero):
        return [None]
    return [jnp.broadcast_to(lax.optimization_barrier(cotangent), x.aval.shape)]


def _batched_sum(args: tuple[Array], at: tuple[int], *, axes: Axes, store: bool) -> tuple[Array, int]:
    return short_sum_p.bind(args[0], axes=tuple(axis + (axis >= at[0]) for axis in axes), store=store), at[0]


# A primitive, because slices are slow to transpose.
short_sum_p = Primitive("short_sum")
short_sum_p.def_impl(_short_sum)
short_sum_p.def_abstract_eval(_summed_type)
ad.deflinear2(short_sum_p, _spread_back)
batching.primitive_batchers[short_sum_p] = _batched_sum
mlir.register_lowering(short_sum_p, mlir.lower_fun(inlined(_short_sum), multiple_results=False))
