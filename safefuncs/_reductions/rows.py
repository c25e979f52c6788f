"""The reductions that kernels are built from. A row is the elements that reduce to one result."""

from collections.abc import Callable
from functools import reduce
from math import prod

import jax.numpy as jnp
from jax import Array, lax

from safefuncs._core.skipping import is_partitioned
from safefuncs._reductions.axes import Axes, positional
from safefuncs._reductions.where import kept

_SHORT = 8  # up to this many terms, elementwise code on slices is far faster than XLA's reduction


def _is_plain(x: Array, axes: Axes) -> bool:
    """Whether the axes are x's own, and x is on no mesh over which the compiler may split it."""
    return axes == positional(axes) and not is_partitioned(x)


def _is_short(x: Array, axes: Axes) -> bool:
    if not _is_plain(x, axes):
        return False
    length = prod(x.shape[axis] for axis in axes)
    return isinstance(length, int) and 0 < length <= _SHORT  # a symbolic length is no int


def is_pair(x: Array, axes: Axes) -> bool:
    return len(axes) == 1 and _is_short(x, axes) and x.shape[axes[0]] == 2


def _fold(combine: Callable[[Array, Array], Array], x: Array, axes: Axes) -> Array:
    for axis in axes:
        x = reduce(combine, [lax.index_in_dim(x, i, axis) for i in range(x.shape[axis])])
    return lax.optimization_barrier(x)  # or XLA would redo the fold for each element that uses it


def total(x: Array, axes: Axes) -> Array:
    """The sum, with its axes kept. It is for kernels: slices are slow to differentiate."""
    return _fold(jnp.add, x, axes) if _is_short(x, axes) else jnp.sum(x, axes, keepdims=True)


def largest(x: Array, axes: Axes) -> Array:
    """The maximum, with its axes kept; -inf of nothing. In JAX 0.10 it may pass over a NaN."""
    return _fold(jnp.maximum, x, axes) if _is_short(x, axes) else jnp.max(x, axes, keepdims=True, initial=-jnp.inf)


def count(keep: Array | None, x: Array, axes: Axes) -> Array:
    """How many elements of each row are kept."""
    if keep is None:
        return jnp.asarray(prod(x.shape[axis] for axis in axes), x.dtype)
    return total(kept(keep, jnp.ones_like(x)), axes)


def first(x: Array, axes: Axes) -> Array:
    """An element of each row, with the axes kept: the first, where a slice can reach it."""
    if x.size == 0 or not _is_plain(x, axes):
        return largest(x, axes)
    return x[tuple(slice(1 if axis in axes else None) for axis in range(x.ndim))]


def repaired(
    rows: Array, needed: Array, repair: Callable[[], Array], x: Array, axes: Axes, suits_all: bool = False
) -> Array:
    """`where(needed, repair(), rows)`, for a repair that reduces x again and that few inputs need.

    On a CPU it is skipped if no row needs it. Elsewhere the test would wait for the device, and on a mesh
    it would communicate. The skip is a loop of at most one turn, because under `vmap` a `cond` runs both
    branches. `suits_all` says that the repair is right for every row, so where it always runs, it alone does.
    """

    def mend(rows: Array) -> Array:
        return repair() if suits_all else jnp.where(needed, repair(), rows)

    def on_demand(rows: Array) -> Array:
        start = (jnp.any(needed), rows)
        return lax.while_loop(lambda state: state[0], lambda state: (state[0] & False, mend(state[1])), start)[1]

    if _is_short(x, axes) or not _is_plain(x, axes):
        return mend(rows)
    return lax.platform_dependent(rows, cpu=on_demand, default=mend)
