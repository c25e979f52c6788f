"""(z / 2)^p as a scaled jet, with an error that does not grow with log z."""

from math import log

import jax.numpy as jnp
from jax import Array

from safefuncs._core import complex_plane as plane
from safefuncs._core.exponentials import LOG2_HEAD, LOG2_TAIL, times_power_of_two
from safefuncs._core.jet import Jet, where
from safefuncs._core.logarithms import split_binade
from safefuncs._methods.scaled_jet import ScaledJet

_LARGEST_IN_RANGE = 64  # a power for which the rest of the logarithm can join the scale


def is_whole(v: Array) -> Array:
    return v == jnp.floor(v)


def log_half(z: Jet) -> Jet:
    return z.log(plane.log(z.value) - log(2))


def half_power(p: Jet, z: Jet, sign: float = 1.0) -> ScaledJet:
    """(z / 2)^(sign p), for z other than 0. The whole part of p meets the binary exponent of z exactly."""
    binade, whole = split_binade(plane.larger_part(z.value))[0], jnp.rint(p.value)
    rest = plane.log(plane.by_parts(lambda part: times_power_of_two(part, -binade), z.value)) + (binade - 1) * LOG2_TAIL
    head = (binade - 1) * LOG2_HEAD
    loose, modest = p.value * rest + (p.value - whole) * head, abs(p.value) < _LARGEST_IN_RANGE
    scale, exponent = plane.exp(sign * jnp.where(modest, loose, 0)), whole * head + jnp.where(modest, 0, loose)
    return ScaledJet(
        scale, Jet.of(p.orders, jnp.ones_like(scale)), (p * z.log(head + rest)).with_value(exponent) * sign, 0.0
    )


def is_polynomial(p: Jet) -> Array:
    """Where z^p lacks some of the derivatives that are wanted. They must then be exactly 0, and may be taken at 0."""
    in_order, in_z = p.orders
    return is_whole(p.value) & (p.value >= 0) & (p.value <= in_z) & (in_order == 0)


def leading_power(p: Jet, z: Jet, polynomial: Array) -> ScaledJet:
    """(z / 2)^p, multiplied out where `polynomial` holds."""
    product = Jet.of(p.orders, jnp.ones_like(z.value))
    for n in range(p.orders[1] * (p.orders[0] == 0)):
        product = where(p.value > n, product * z * 0.5, product)
    return ScaledJet(1.0, product, Jet.zero(p.orders), 0.0).where(polynomial, half_power(p, z))
