"""Logarithms for use inside kernels. They give values only.

All rest on log(a / b) = 2 arctanh(u / 2), with u = (a - b) / ((a + b) / 2) (DLMF 4.6.4). One fitted
polynomial covers a / b from 1/2 to 2, which is |u| <= 2/3.
"""

from fractions import Fraction
from math import log, sqrt

import jax.numpy as jnp
from jax import Array

from safefuncs._core.bits import binade, binades_between, constant_bits, from_bits, mantissa, normalised_bits, to_bits
from safefuncs._core.double_word import rounded, unrepeated
from safefuncs._core.kernel_tables import ARCTANH_TAIL, LOG_TAIL
from safefuncs._core.series import Maclaurin

ARCTANH_SERIES = Maclaurin(lambda m: Fraction(1, 2 * m + 3))  # (arctanh(s) - s) / s^3, in powers of s^2


def split_binade(x: Array) -> tuple[Array, Array]:
    """e and m with x = 2^e m and m within a factor sqrt(2) of 1, for finite x > 0."""
    lowest = constant_bits(sqrt(0.5), x)
    # The shift makes the exponent field carry at m = sqrt(2) rather than at m = 2.
    shifted = normalised_bits(x) + (constant_bits(1, x) - lowest)
    return rounded(binade(shifted)), from_bits(mantissa(shifted) + lowest)


def log_positive(x: Array, plus: Array | float | None = None) -> Array:
    """log(x) for finite x > 0; for any other x, a meaningless number. A term `plus` is added at no cost.

    It is twice as fast as XLA's log in float32, and vectorises in float64 on every JAX version.
    """
    exponent, m = split_binade(x)
    s = (m - 1) / (m + 1)
    whole = exponent * log(2) if plus is None else rounded(exponent * log(2) + plus)
    return unrepeated(whole + s * (2 + s * s * LOG_TAIL(x)(s * s)))


def log1p_where(condition: Array, z: Array, x: Array | float) -> Array:
    """log(1 + z) where the condition holds and log(x) elsewhere, for the price of one `log_positive`.

    XLA may contract one copy of 1 + a b to an FMA and not another, so the sum's rounding error cannot be
    recovered from it. A small z is used as it is instead, and a select keeps any product out of the sum.
    """
    exponent, m = split_binade(jnp.where(condition, 1, 0) + jnp.where(condition, z, x))
    f = jnp.where(~condition | (z < -0.29) | (z > 0.41), rounded(m - 1), z)
    s = f / (2 + f)
    return unrepeated(exponent * log(2) + (f - s * (f - s * s * LOG_TAIL(z)(s * s))))


def arctanh_less_linear(u: Array) -> Array:
    """2 arctanh(u / 2) - u, for |u| <= 2/3."""
    square = u * u
    return u * (square * ARCTANH_TAIL(u)(square))


def log1p_near(z: Array) -> Array:
    """log(1 + z), for z from -1/2 to 1."""
    u = z / (1 + 0.5 * z)
    return u + arctanh_less_linear(u)


def log_any(x: Array) -> Array:
    """log(x), vectorised in both dtypes on every JAX version."""
    edge = jnp.where(x == 0, -jnp.inf, jnp.where(x > 0, x, jnp.nan))
    return jnp.where((x > 0) & (x < jnp.inf), log_positive(x), edge)


def log1p(x: Array) -> Array:
    """log(1 + x)."""
    edge = jnp.where(x == -1, -jnp.inf, jnp.where(x < -1, jnp.nan, x))
    return jnp.where((x > -1) & (x < jnp.inf) & (x != 0), log1p_where(x != -1, x, 0.0), edge)


def log1p_finite(x: Array) -> Array:
    """log(1 + x) for x > -1. It is NaN unless x is finite, so that an overflow does not pass for a number."""
    return log1p_where(x != -1, x, 0.0) + 0 * x


def split_ratio(top: Array, bottom: Array) -> tuple[Array, Array, Array]:
    """e, a and b with top / bottom = 2^e a / b and a / b within a factor sqrt(2) of 1, for finite arguments > 0.

    The ratio is never formed, so it cannot overflow, and a - b is exact.
    """
    one, top_bits = constant_bits(1, top), normalised_bits(top)
    upper = from_bits(mantissa(top_bits) | one)
    lowest = to_bits(upper * sqrt(0.5))
    # The shift makes the exponent field carry where the mantissas are a factor sqrt(2) apart.
    shifted = normalised_bits(bottom) + (one - lowest)
    return rounded(binades_between(top_bits, shifted)), upper, from_bits(mantissa(shifted) + lowest)


def log_of_split(exponent: Array, s: Array) -> Array:
    """log(2^exponent (1 + s) / (1 - s)), for |s| < 0.172."""
    return unrepeated(exponent * log(2) + s * (2 + s * s * LOG_TAIL(s)(s * s)))


def log_ratio(p: Array, q: Array) -> Array:
    """log(p / q), for p and q from 0 to infinity."""
    exponent, a, b = split_ratio(p, q)
    high, low = jnp.maximum(p, q), jnp.minimum(p, q)
    edge = jnp.where(p < q, -abs(high / low), abs(high / low))
    return jnp.where((low > 0) & (high < jnp.inf), log_of_split(exponent, (a - b) / (a + b)), edge)


def scaled_log_nth(k: int, scale: Array | float, x: Array) -> Array:
    """scale times the k-th derivative of log at x >= 0, for k > 0. Each factor joins singly, to keep the range."""
    x = abs(x)
    inverse = 1 / x
    result = rounded(scale * inverse) if k > 1 else scale / x  # where the inverse underflows, so does a higher order
    for j in range(1, k):
        result = rounded(result * (-j * inverse))
    return result
