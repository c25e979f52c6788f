"""Laying out an elementwise kernel's arrays so that a CPU runs it as vector code.

A loop with XLA's exp or log is often scalar code, several times slower, along a short last axis. So it is along an axis
of odd length that two threads share, where each element tests its index. More threads need no such test.
"""

from collections.abc import Callable, Sequence
from math import prod

import jax.numpy as jnp
from jax import Array, lax

_ROW, _LONG_ROW = 128, 64
_WORTH_MOVING = 2**11  # on fewer elements it saves microseconds a call, and it costs milliseconds to compile


def has_an_odd_length(shape: tuple[int, ...]) -> bool:
    """Whether the elements are many, lie along one axis, and cannot be halved."""
    size = prod(shape)
    return size >= _WORTH_MOVING and size in shape and size % 2 == 1


def has_short_rows(shape: tuple[int, ...]) -> bool:
    size = prod(shape)
    return size >= _WORTH_MOVING and size not in shape and shape[-1] < _LONG_ROW


def in_rows(kernel: Callable[..., Sequence[Array]], *args: Array) -> list[Array]:
    """`kernel(*args)`, worked out on long rows. The last is filled with copies of the first element."""
    shape = jnp.broadcast_shapes(*(x.shape for x in args))
    size = prod(shape)

    def rows(x: Array) -> Array:
        if x.size == 1:
            return x.reshape(())
        x = jnp.broadcast_to(x, shape).ravel()
        filled = lax.concatenate([x, jnp.broadcast_to(x[0], -size % _ROW)], 0)
        return lax.optimization_barrier(filled.reshape(-1, _ROW))

    return [lax.optimization_barrier(x).ravel()[:size].reshape(shape) for x in kernel(*map(rows, args))]
