"""Differences of gammaln and its derivatives at positive arguments, in which the step m is an exact factor.

    k < 2     one step of the recurrence, then Stirling's formula (DLMF 5.5.1, 5.11.1). Its elementary terms are
              subtracted by hand, and its remainder by a divided difference of the fitted rational
    k >= 2    the Hurwitz sum (DLMF 25.11.12), subtracted term by term, with a divided difference of its tail

So the relative error stays small however small m is beside a.
"""

from collections.abc import Sequence
from math import log

import jax.numpy as jnp
from jax import Array

from safefuncs._core.double_word import rounded
from safefuncs._core.logarithms import log1p_finite, log_positive
from safefuncs._core.series import Rational, horner
from safefuncs._gamma import stirling_tables
from safefuncs._gamma.hurwitz import DIRECT_TERMS, TAIL_TERMS, factorial_root, tail_coefficients

_RESCALE_BITS = 100


def divided_difference(coefficients: Sequence[float | Array], *nodes: Array | float) -> Array:
    """The divided difference of a polynomial on nodes that may coincide, by repeated synthetic division."""
    descending = list(reversed(coefficients))
    for node in nodes:
        partial_sums = descending[:1]
        for coefficient in descending[1:]:
            partial_sums.append(partial_sums[-1] * node + coefficient)
        *descending, value = partial_sums or [0.0]
    return value  # type: ignore[return-value]


def rational_slope(fit: Rational, x: Array | float, y: Array | float, power: int = 0) -> Array:
    """(f(x) - f(y)) / (x - y) for f(x) = x^power fit(x)."""
    top, bottom = (0.0,) * power + fit.numerator, fit.denominator
    at_x = divided_difference(top, x) / divided_difference(bottom, x)
    return (divided_difference(top, x, y) - at_x * divided_difference(bottom, x, y)) / divided_difference(bottom, y)


def stirling_step(a: Array | float, m: Array) -> Array:
    """mu(a + m) - mu(a) for the Stirling remainder mu, a >= 1/2 and finite m >= 0."""
    near, far = 1 / a, 1 / (a + m)
    return -(m * far) * near * rational_slope(stirling_tables.REMAINDER_FAR(m), near, far, 1)


def weighted_log1p(weight: Array, m: Array, a: Array) -> Array:
    """weight log(1 + m / a), for a weight of about a. It survives the underflow of m / a."""
    ratio = m / a
    return jnp.where(ratio < 2.0**-_RESCALE_BITS, m * (weight / a), weight * log1p_finite(ratio))


def gammaln_difference(k: int, a: Array, m: Array) -> Array:
    """The k-th derivative in a of gammaln(a + m) - gammaln(a), for a >= 0 and m >= 0."""
    largest = float(jnp.finfo(a.dtype).max)
    finite_a, finite_m = jnp.minimum(a, largest), jnp.minimum(m, largest)
    if k == 0:
        result = jnp.where(jnp.maximum(a, m) == jnp.inf, jnp.inf, _value(finite_a, finite_m))
        result = jnp.where(a == 0, m * 0 - jnp.inf, result)
    elif k == 1:
        result = jnp.where(m == jnp.inf, m + 0 * a, _slope(a, finite_m))
    else:
        result = _higher(k, a, finite_m)
    return jnp.where((m == 0) & (a >= 0), 0, result)


def _value(a: Array, m: Array) -> Array:
    shifted = a + 1
    stirling = weighted_log1p(a + 0.5, m, shifted) + m * (log_positive(shifted) - 1 + log1p_finite(m / shifted))
    huge = m * 2.0**-_RESCALE_BITS > a * 2.0**20  # m / a may overflow, and 1 is nothing beside it
    ratio = jnp.where(huge, m * 2.0**-_RESCALE_BITS, m) / a
    ratio = jnp.minimum(ratio, float(jnp.finfo(a.dtype).max))  # clipped only where m log(m) swamps it
    recurrence = log1p_finite(jnp.where(huge, ratio - 1, ratio))
    return stirling + stirling_step(shifted, m) - jnp.where(huge, recurrence + _RESCALE_BITS * log(2), recurrence)


def _slope(a: Array, m: Array) -> Array:
    log_ratio = log1p_finite(m / (a + 1))
    m = jnp.minimum(m, float(jnp.finfo(a.dtype).max) / 16)  # the rest has reached its limit, and 1 / m would underflow
    near, far = 1 / (a + 1), 1 / (a + 1 + m)
    remainder = 0.5 - rational_slope(stirling_tables.SLOPE_FAR(a), near, far, 2)
    return log_ratio + (m * far) * near * remainder + rounded(m / (a + m)) / a


def _higher(k: int, a: Array, m: Array) -> Array:
    root, leftover = factorial_root(k - 1, a.dtype)

    def power_times(inverse: Array, power: int, factor: Array) -> Array:
        scaled = rounded(root * inverse)
        return rounded(scaled ** (power // 2) * factor) * scaled ** (power - power // 2)

    def shortfall(share: Array, power: int) -> Array:
        """1 - (1 - share)^power."""
        return share * horner([1.0] * power, 1 - share)

    # |polygamma(k - 1, x)| is (k - 2)! w^(k-1) G(w) in w = 1 / x, with G = 1 + (k - 1) w / 2 + w^2 even(w^2).
    near, far = 1 / (a + DIRECT_TERMS(a)), 1 / (a + DIRECT_TERMS(a) + m)
    share = m / (a + DIRECT_TERMS(a) + m)
    even = [1.0, *tail_coefficients(k - 1, TAIL_TERMS(a))]
    at_far = horner(even, far * far) + 0.5 * (k - 1) * far
    slope = (near + far) * divided_difference(even, far * far, near * near) + 0.5 * (k - 1)
    tail = jnp.clip(shortfall(share, k - 1) * at_far + share * near * slope, 0, 1e30)
    total = power_times(near, k - 1, tail * (root / (k - 1)))
    for j in reversed(range(DIRECT_TERMS(a))):
        total = total + power_times(1 / (a + j), k, shortfall(m / (a + j + m), k))
    return total * ((-1) ** (k + 1) * leftover)


def signed_gammaln_difference(k: int, a: Array, m: Array) -> Array:
    """`gammaln_difference` for m of either sign, with a >= 0 and a + m >= 0."""
    difference = gammaln_difference(k, jnp.where(m < 0, a + m, a), abs(m))
    return jnp.where(m < 0, -difference, difference)
