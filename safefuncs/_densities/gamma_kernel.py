"""The gamma log density, k log(y / scale) - y / scale - gammaln(a) - log(scale) with k = a - 1.

The Poisson log probability is the same function with k as the count and y as the mean.

    value        a < 2    as written
                 a >= 2   Loader's saddle-point form (saddle.py)
    slope in a   log(y / (a scale)) - (digamma(a) - log(a)), both of them small at the mode
    the rest     one power of each argument
"""

import jax.numpy as jnp
from jax import Array

from safefuncs._core.double_word import unrepeated
from safefuncs._core.logarithms import log_positive
from safefuncs._core.tower import Orders
from safefuncs._densities.distribution import Edge
from safefuncs._densities.saddle import deviance, finite_log_ratio, log_factorial_rest, log_nth
from safefuncs._gamma.log_gamma import gammaln_positive
from safefuncs._gamma.polygamma import gammaln, gammaln_nth_positive
from safefuncs._gamma.stirling import stirling_remainder_nth

SADDLE_FROM = 2


def gamma_nth(orders: Orders, y: Array, a: Array, scale: Array) -> Array:
    in_y, in_a, in_scale = orders
    z = y / scale
    if not any(orders):
        top, bottom = _as_ratio(anchor(a), y, scale)
        standard = standard_gamma(a, jnp.where(a < SADDLE_FROM, z, (a - z) - 1), top, bottom)
        return jnp.where(z == jnp.inf, -z, standard - log_positive(scale))
    if in_a > 1:
        return jnp.zeros_like(z) if in_y or in_scale else -gammaln_nth_positive(in_a, a)
    if in_a == 1:
        if in_y and in_scale:
            return jnp.zeros_like(z)
        if in_y or in_scale:
            return log_nth(in_y, y) if in_y else -log_nth(in_scale, scale)
        slope = -finite_log_ratio(*_as_ratio(a, y, scale), a, a - z) - digamma_less_log(a)
        return jnp.where(y == jnp.inf, y, slope)
    if in_scale == 0:
        return power_and_decay_nth(in_y, y, a - 1, scale)
    if in_y == 0:
        return -log_nth(in_scale, scale, a - in_scale * z)
    return -log_nth(in_scale + 1, scale) if in_y == 1 else jnp.zeros_like(z)


def power_and_decay_nth(n: int, y: Array, k: Array, scale: Array | float) -> Array:
    """The n-th derivative in y of k log(y) - y / scale, for n >= 1."""
    if n > 1:
        return log_nth(n, y, k)
    return jnp.where((k == 0) | (y == jnp.inf), -1 / scale, (k - y / scale) / abs(y))


def anchor(a: Array) -> Array:
    """The point that `standard_gamma` measures z against: the mode, or 1 for a small shape."""
    return jnp.maximum(a - 1, 1)


def standard_gamma(a: Array, offset: Array, top: Array, bottom: Array) -> Array:
    """(a - 1) log(z) - z - gammaln(a), given top / bottom = anchor(a) / z.

    `offset` is a - 1 - z for a >= SADDLE_FROM, and otherwise the term z itself.
    """
    large = a >= SADDLE_FROM
    constant = jnp.where(large, log_factorial_rest(a - 1), gammaln_positive(a))
    return unrepeated(-deviance(a - 1, jnp.where(large, offset, -offset), top, bottom, large) - constant)


def digamma_less_log(x: Array) -> Array:
    return stirling_remainder_nth(1, x) - 0.5 / x


def _as_ratio(a: Array, y: Array, scale: Array) -> tuple[Array, Array]:
    """a scale / y as two factors. y / scale may underflow where the log density is still modest."""
    product = a * scale
    in_range = (product > 0) & (product < jnp.inf)
    return jnp.where(in_range, product, a), y / jnp.where(in_range, 1, scale)


def gamma_edge(z: Array, a: Array) -> Edge:
    return z, a - 1, -z - gammaln(a)
