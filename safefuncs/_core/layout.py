"""Laying out an elementwise kernel's arrays so that a CPU runs it as vector code.

It often runs scalar code, several times slower, on a short last axis. It does so too on a single axis that its threads
cannot share equally: each element then tests its index, and LLVM cannot vectorise XLA's exp or log under a test. With
long rows, that test is made once for each row.
"""

import os
from collections.abc import Callable, Sequence
from math import lcm, prod

import jax.numpy as jnp
from jax import Array, lax

_ROW, _LONG_ROW = 128, 64
_WORTH_MOVING = 2**11  # on fewer elements it saves microseconds a call, and it costs milliseconds to compile
_EQUAL_SHARES = lcm(*range(1, (os.cpu_count() or 1) + 1))  # XLA may use any number of the threads


def is_shared_unequally(shape: tuple[int, ...], blocks: int = 1) -> bool:
    """Whether this is one long axis, which the threads may not divide when it is taken in so many blocks."""
    size = prod(shape)
    return size in shape and size >= _WORTH_MOVING and size % (blocks * _EQUAL_SHARES) > 0


def would_be_scalar(shape: tuple[int, ...], blocks: int) -> bool:
    size = prod(shape)
    return is_shared_unequally(shape, blocks) if size in shape else size >= _WORTH_MOVING and shape[-1] < _LONG_ROW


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
