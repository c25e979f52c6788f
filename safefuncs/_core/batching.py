"""What the `vmap` rules of our primitives share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import jax
import jax.numpy as jnp
from jax import Array


def batch_first(x: Array, axis: int | None, rank: int) -> Array:
    """An operand of a batched operation, ready to broadcast over a batch axis and `rank` others."""
    x = jnp.expand_dims(x, 0) if axis is None else jnp.moveaxis(x, axis, 0)
    return jnp.expand_dims(x, range(1, 2 + rank - x.ndim))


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
