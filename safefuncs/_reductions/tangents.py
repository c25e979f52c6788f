"""What the derivative rules of the reductions share."""

import jax.numpy as jnp
from jax import Array, lax

from safefuncs._core.compiling import inlined
from safefuncs._core.strong_zero import times
from safefuncs._elementary.products import divide_no_nan
from safefuncs._reductions.axes import Axes
from safefuncs._reductions.rows import linear_total


def dot(tangent: Array, weights: Array, axes: Axes, store: bool = True) -> Array:
    """The weighted sum of a tangent, with its axes kept and the strong zero."""
    return linear_total(times(tangent, weights), axes, store)


@inlined
def dominant_from_others(change: Array, share: Array, axes: Axes, weights: Array | None = None) -> Array:
    """Changes whose weighted sum is zero, with that of a dominant element found from the others.

    `share` is each element's part of its row, from 0 to 1. As it nears 1, the element's own change is a
    difference that cancels, while the others' stay accurate. The hand-over is gradual, so it does not
    matter if XLA recomputes `share` with other roundings for each use.
    """
    share = lax.stop_gradient(share)
    trust = jnp.clip(8 * share - 5, 0, 1)
    others = jnp.where(share > 0.5625, 0, change if weights is None else times(change, weights))
    from_others = trust if weights is None else divide_no_nan(trust, jnp.where(trust > 0, weights, 0))
    return times(change, 1 - trust) - times(linear_total(others, axes), from_others)
