"""Deviations from a row's mean over the root of its variance, in a form whose derivatives do not cancel.

It is written in the gap between two halves of the row and the deviations within each (the law of total variance).
An outlier's result is nearly constant, which the plain form shows only by cancellation.
"""

import jax.numpy as jnp
from jax import Array, lax

from safefuncs._core.strong_zero import times
from safefuncs._elementary.roots import reciprocal, sqrt
from safefuncs._reductions.axes import Axes
from safefuncs._reductions.rows import count, largest
from safefuncs._reductions.tangents import dot
from safefuncs._reductions.where import kept


def inverse_root(variance: Array) -> Array:
    return reciprocal(sqrt(jnp.where(variance == jnp.inf, jnp.nan, variance)))


def standardised_by_halves(axes: Axes, x: Array, epsilon: Array, keep: Array | None) -> Array:
    """The standardised x, with each row split at the middle of its range, so that an outlier is a half of its own."""
    fixed, n = lax.stop_gradient(x), count(keep, x, axes)
    top, bottom = largest(kept(keep, fixed, -jnp.inf), axes), -largest(kept(keep, -fixed, -jnp.inf), axes)
    is_upper = kept(keep, fixed, -jnp.inf) > 0.5 * top + 0.5 * bottom
    n_upper = count(is_upper, fixed, axes)
    offsets = x - jnp.where(is_upper, top, bottom)
    upper = jnp.sum(kept(is_upper, offsets), axes, keepdims=True) / jnp.maximum(n_upper, 1)
    lower = jnp.sum(kept(~is_upper, kept(keep, offsets)), axes, keepdims=True) / (n - n_upper)
    # A lone element deviates by 0. Unless that is selected, cotangents that cancel swamp the gap's small one.
    is_lone = kept(keep, jnp.where(is_upper, n_upper, n - n_upper)) == 1
    within = jnp.where(is_lone, 0, offsets - jnp.where(is_upper, upper, lower))
    gap, share = (top - bottom) + (upper - lower), n_upper / n

    weight, per_gap = share * (1 - share), reciprocal(gap)
    between, rest = times(weight * gap, gap), dot(kept(keep, within), within, axes) / n + epsilon
    scale = inverse_root(between + rest)
    saturated = inverse_root(weight + times(times(rest, per_gap), per_gap))
    scaled_gap = jnp.where(between > rest, saturated, times(gap, scale))
    return times(within, scale) + times(scaled_gap, is_upper.astype(x.dtype) - share)
