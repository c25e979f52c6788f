"""The pieces of a run-time table, which are evenly spaced in an integer key that rises with x.

    on the half line         the key is the bits of x, so a binade has a whole number of pieces
    on the unit interval     the same up to 1/2, and mirrored beyond it, so that the pieces shrink towards both ends

There are 32 to a binade, or more if a window that holds all of the function's change is narrow enough.
"""

from functools import cache

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from safefuncs._core.bits import constant_bits, from_bits, to_bits

COUNT = 1280

FEWEST_BITS = 5  # of a piece's number within its binade
_NODE_BITS = 6  # of a node's place within its piece


@cache
def nodes(count: int) -> np.ndarray:
    """Chebyshev's extrema on [-1, 1], an odd number, shortened so that they are floats in most pieces."""
    return np.rint(-np.cos(np.linspace(0, np.pi, count)) * 2 ** (_NODE_BITS - 1)) / 2 ** (_NODE_BITS - 1)


class Axis:
    """The half line, or the unit interval if `mirrored`, in the dtype of `like`."""

    def __init__(self, like: Array, mirrored: bool) -> None:
        self.mirrored, self._half = mirrored, constant_bits(0.5, like)
        self.end, self.last_key = (1.0, 2 * self._half) if mirrored else (np.inf, constant_bits(np.inf, like))
        self.usual_start = constant_bits(2.0**-21 if mirrored else 2.0**-24, like)

    def key(self, x: Array) -> Array:
        """It is from 0 to `last_key` only for an x on the axis."""
        return jnp.where(x > 0.5, self.last_key - to_bits(1 - x), to_bits(x)) if self.mirrored else to_bits(x)

    def point(self, key: Array) -> Array:
        key = jnp.clip(key, 0, self.last_key)
        return (
            jnp.where(key > self._half, 1 - from_bits(self.last_key - key), from_bits(key))
            if self.mirrored
            else from_bits(key)
        )


class Pieces:
    """COUNT pieces of an axis. They cover the window if they can, and otherwise its likeliest part."""

    def __init__(self, axis: Axis, like: Array, window: tuple[Array, Array] | None = None) -> None:
        self.axis, mantissa_bits = axis, jnp.finfo(like.dtype).nmant
        shift, start = (jnp.full((), n, to_bits(like).dtype) for n in (mantissa_bits - FEWEST_BITS, axis.usual_start))
        if window is not None:
            low, high = (jnp.clip(axis.key(edge), 0, axis.last_key) for edge in window)
            fitting = 8 * like.dtype.itemsize - lax.clz(lax.div(high - low, jnp.full_like(low, COUNT - 1)))
            shift = jnp.clip(fitting, _NODE_BITS, shift)
            start = jnp.maximum(low, jnp.minimum(start, high - ((COUNT - 1) << shift)))
        self._shift, self._first = lax.optimization_barrier((shift, start >> shift))

    def points(self, count: int) -> tuple[Array, Array]:
        """`count` nodes of each piece, down the columns, and whether those of a piece are all floats of the axis."""
        places = jnp.asarray((nodes(count)[:, None] + 1) * 2 ** (_NODE_BITS - 1), self._first.dtype)
        numbers = self._first + lax.broadcasted_iota(places.dtype, (1, COUNT), 1)
        keys = (numbers << self._shift) + (places << (self._shift - _NODE_BITS))
        # XLA would cancel the two subtractions from 1. The first binade's floats are not evenly spaced on a CPU.
        points = lax.optimization_barrier(self.axis.point(keys))
        return points, ((self.axis.key(points) == keys) & (points >= jnp.finfo(points.dtype).tiny)).all(0)

    def locate(self, x: Array) -> tuple[Array, Array]:
        """x's row in a table, and its place in that piece, from -1 to 1.

        The rows are for x = 0, below the pieces, each piece, above them, the axis's end, and off the axis.
        """
        key, last = self.axis.key(x), self.axis.last_key
        row = jnp.clip((key >> self._shift) - (self._first - 2), 1, COUNT + 2).astype("int32")
        row = jnp.where((key < 0) | (key > last), COUNT + 4, jnp.where(key == last, COUNT + 3, row))
        width = 1 << self._shift
        return jnp.where(key == 0, 0, row), (key & (width - 1)).astype(x.dtype) * (2 / width.astype(x.dtype)) - 1
