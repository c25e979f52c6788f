"""Functions that are scaled by exp(-|Re w|), and so are not analytic."""

import jax.numpy as jnp
from jax import Array, lax

from safefuncs._core.strong_zero import times


def with_phase(damped: Array, angle: Array) -> Array:
    """The analytic f exp(-w), times exp(i Im w). Unlike a kernel's, this arithmetic is differentiated."""
    angle = jnp.where(jnp.isfinite(angle), angle, 0)
    return times(damped, lax.complex(jnp.cos(angle), jnp.sin(angle)))
