"""What the `vmap` rules of our primitives share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import jax
import jax.numpy as jnp
from jax import Array, lax


def batch_first(x: Array, axis: int | None, rank: int) -> Array:
    """An operand of a batched operation, ready to broadcast over a batch axis and `rank` others."""
    x = jnp.moveaxis(x, axis, 0) if axis else x
    start = int(axis is not None)
    added = range(start, start + 1 + rank - jnp.ndim(x))
    return lax.expand_dims(x, added) if added else x


def aligned(args: Sequence[Array], axes: Sequence[int | None]) -> list[Array]:
    """The operands of a batched elementwise operation, with the batch axis first. A scalar stays one."""
    rank = max(jnp.ndim(x) - (axis is not None) for x, axis in zip(args, axes))
    return [batch_first(x, axis, rank) if jnp.ndim(x) else x for x, axis in zip(args, axes)]


@dataclass(frozen=True)
class Batched:
    """`jax.vmap` of a function, which can be a primitive's parameter because it compares by value."""

    function: Callable[..., Any]
    axes: tuple[int | None, ...]

    def __call__(self, *args: Any) -> Any:
        return jax.vmap(self.function, self.axes)(*args)
