"""factor exp(exponent), with the exponential in two halves so that it leaves the range no sooner than the result."""

from math import pi

import jax.numpy as jnp
from jax import Array

from safefuncs._core import accurate
from safefuncs._core.complex_plane import by_parts, is_complex, turn_pi
from safefuncs._core.double_word import rounded
from safefuncs._core.strong_zero import times


def times_exp(factor: Array, exponent: Array) -> Array:
    """factor exp(exponent). A zero in either wins over anything in the other."""
    if is_complex(exponent):
        factor, exponent = times(factor, computed_turn(exponent.imag)), exponent.real
    half = accurate.exp(0.5 * exponent)
    return by_parts(lambda part: times(times(part, half), half), factor)


def computed_turn(angle: Array) -> Array:
    """exp(i angle) for an angle that has been rounded. It is NaN once that rounding is a sizeable part of a turn."""
    lost = abs(angle) * float(jnp.finfo(angle.dtype).eps) > 1 / 32
    return turn_pi(jnp.where(lost, jnp.nan, angle * (1 / pi)))


def times_exp_keeping_poles(factor: Array, exponent: Array) -> Array:
    """factor exp(exponent). A zero or a pole in the factor wins over any exponent but NaN."""
    half = accurate.exp(0.5 * exponent)
    decides = ((factor == 0) | jnp.isinf(factor)) & ~jnp.isnan(half)
    return jnp.where(decides, factor, rounded(factor * half) * half)
