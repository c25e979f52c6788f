"""Kernels for the Gaussian and its tail, which the rest of the family is built from.

With phi the normal density and Q its upper tail, the Mills ratio is M = Q / phi and the hazard is 1 / M.

    exp(c x^2)          the square is held in two floats, so the error does not grow with x
    Q(t) exp(t^2 / 2)   1 / (sqrt(2 pi) t + R(t)) for t >= 0, with one rational R on the whole half-line
    M^(k), k >= 2       t >= 0: see expansions.py. Otherwise the recurrence from M' = t M - 1, whose terms agree in sign

The derivatives of M are scaled repeated integrals of erfc (DLMF 7.18.4).
"""

import math
from functools import cache
from math import exp, lgamma, log
from typing import Any

import jax.numpy as jnp
from jax import Array

from safefuncs._core import accurate
from safefuncs._core.double_word import halves, rounded, without_low_bits
from safefuncs._core.exponentials import exp_negative_square
from safefuncs._core.series import ByPrecision, Rational
from safefuncs._normal.expansions import PowerTail, Precise, precise_mills
from safefuncs._normal.normal_tables import TAIL_CORRECTION

SQRT_TWO_PI = 2.5066282746310007
_FIT_REACH = ByPrecision(1e4, 4e8)  # beyond this a decaying fit is its leading term
_SQUARE_LIMIT = 1e4  # beyond this every exponential here is 0 or inf


def exp_square(x: Array, factor: float) -> Array:
    """exp(factor x^2), for a factor that is plus or minus a power of two."""
    if factor < 0:
        return exp_negative_square(x, factor)
    x = jnp.minimum(abs(x), _SQUARE_LIMIT)
    high, low = halves(x)
    square = without_low_bits(x * x, 1)  # or an FMA could take the product unrounded, and find nothing lost
    lost = rounded(high * high - square) + low * (x + high)
    return accurate.exp(factor * square) * jnp.maximum(1 + factor * lost, 0.5)


def decaying_fit(table: ByPrecision[Rational], t: Array) -> Array:
    """A fit of a function that falls like 1 / t, good enough to be added to t."""
    return table(t)(jnp.minimum(t, _FIT_REACH(t)))


def relative_decaying_fit(table: ByPrecision[Rational], t: Array) -> Array:
    """`decaying_fit`, with a small relative error for every t."""
    return decaying_fit(table, t) * jnp.minimum(_FIT_REACH(t) / t, 1)


def tail_divisor(t: Array) -> Array:
    """exp(-t^2 / 2) / Q(t), for t >= 0."""
    return SQRT_TWO_PI * t + decaying_fit(TAIL_CORRECTION, t)


def mills(t: Array) -> Array:
    """The Mills ratio, for t >= 0."""
    return SQRT_TWO_PI / tail_divisor(t)


def hazard_less_argument(t: Array) -> Array:
    """The hazard less t, for t >= 0."""
    return relative_decaying_fit(TAIL_CORRECTION, t) * (1 / SQRT_TWO_PI)


def gaussian_nth(k: int, x: Array, factor: float, scale: float = 1.0) -> Array:
    """The k-th derivative of scale exp(factor x^2), by Hermite's recurrence (DLMF 18.9.1)."""
    x = jnp.clip(x, -_SQUARE_LIMIT, _SQUARE_LIMIT)
    # A decaying exponential enters in two halves, lest it underflow before the result does.
    halved = factor < 0 and k > 3
    part = exp_square(x, factor / 2 if halved else factor)
    previous, current = part, scale * part
    for j in range(k):
        previous, current = current, 2 * factor * (x * current + j * previous if j else x * current)
    return current * part if halved else current


def mills_moments(k: int, t: Precise, zeroth: Precise) -> list[Precise]:
    """(-1)^j M^(j)(t) for j <= k, from M(t). In floats it is stable only for t <= 0."""
    moments = [zeroth, 1 - t * zeroth]
    for j in range(1, k):
        moments.append(j * moments[j - 1] - t * moments[j])
    return moments[: k + 1]


def mills_moment(k: int, t: Array) -> Array:
    """(-1)^k M^(k)(t), which is the integral of s^k exp(-t s - s^2 / 2) over s > 0, for t >= 0."""
    if k < 2:
        return mills(t) * hazard_less_argument(t) if k else mills(t)
    return moment_tail(k, False)(t)


@cache
def moment_tail(k: int, of_erfcx: bool) -> PowerTail:
    """`mills_moment`, or the size of the k-th derivative of erfcx(t) = sqrt(2 / pi) M(sqrt(2) t)."""

    def constants(library: Any) -> tuple[Any, Any]:
        return (library.sqrt(2), library.sqrt(2 / library.pi)) if of_erfcx else (1, 1)

    def moment(t: Precise) -> Precise:
        stretch, factor = constants(t.context)
        return factor * stretch**k * mills_moments(k, stretch * t, precise_mills(stretch * t))[k]

    stretch, factor = constants(math)
    log_at_zero = lgamma((k + 1) / 2) + (k - 1) / 2 * log(2)
    root = exp((lgamma(k + 1) + log(factor / stretch)) / (k + 1))
    return PowerTail(moment, 0, root, exp((lgamma(k + 1) - log_at_zero) / (k + 1)) / stretch, k + 1)
