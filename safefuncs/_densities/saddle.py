"""The pieces of a saddle-point form, in which the large terms of a log density cancel on paper.

Stirling's formula turns k log(m) - m - gammaln(k + 1) into -deviance(k, m) - log_factorial_rest(k), and
both of those are small where the density is not (Loader, "Fast and accurate computation of binomial
probabilities", 2000). With k / m = 2^e (1 + s) / (1 - s) and |s| < 0.172, the log is e log(2) + 2 arctanh(s):

    e = 0        s = (k - m) / (k + m), and the first term of the series cancels against m - k
    otherwise    k log(k / m) + m - k as it stands

These give values only. Use them inside a kernel, where autodiff does not reach.
"""

import jax.numpy as jnp
from jax import Array

from safefuncs._core.double_word import minus_product, rounded, two_sum, unrepeated
from safefuncs._core.kernel_tables import LOG_TAIL
from safefuncs._core.logarithms import log_of_split, log_positive, scaled_log_nth, split_ratio
from safefuncs._gamma.log_gamma import HALF_LOG_TWO_PI
from safefuncs._gamma.stirling import stirling_remainder_nth, stirling_remainder_nth_from_half


def deviance_from_mean(k: Array, m: Array) -> Array:
    """k log(k / m) + m - k, for an m that is exact."""
    return _deviance(k, k - m, *_reduce(k, m))


def deviance(k: Array, excess: Array, top: Array, bottom: Array, series: Array | bool = True) -> Array:
    """k log(k / m) + m - k, given excess = k - m and top / bottom = k / m.

    The caller can form each of those accurately, where m itself would be rounded or out of range. Where
    `series` is false the result is k log(top / bottom) - excess, whether or not the three are related.
    """
    return _deviance(k, excess, *_reduce(top, bottom, k, excess, series))


def _deviance(k: Array, excess: Array, exponent: Array, s: Array, near: Array) -> Array:
    tail = s * s * LOG_TAIL(s)(s * s)
    result = jnp.where(near, s * (excess + k * tail), k * log_of_split(exponent, s) - excess)
    return jnp.where(k == 0, -excess, unrepeated(result))


def finite_log_ratio(top: Array, bottom: Array, k: Array | None = None, excess: Array | None = None) -> Array:
    """`log_ratio` for finite top > 0 and bottom >= 0. Near 1 it is log(k / (k - excess)), if those are given."""
    # `rounded` keeps it from sharing a stored quotient with a deviance, for the reason in `unrepeated`.
    return log_of_split(*_reduce(top, rounded(bottom), k, excess)[:2])


def _reduce(
    top: Array, bottom: Array, k: Array | None = None, excess: Array | None = None, series: Array | bool = True
) -> tuple[Array, Array, Array]:
    """e and s for top / bottom, without forming the quotient, and whether the series applies."""
    exponent, upper, lower = split_ratio(top, bottom)
    exponent = jnp.where(bottom == 0, jnp.inf, exponent)
    near = (exponent == 0) & series
    gap, total = upper - lower, upper + lower
    if k is not None and excess is not None:
        gap, total = jnp.where(near, 0.5 * excess, gap), jnp.where(near, k - 0.5 * excess, total)
    return exponent, rounded(gap / total), near


def excess_over_share(a: Array, b: Array, p: Array, q: Array) -> Array:
    """a - (a + b) p, where q = 1 - p. It keeps its digits when a is close to its share of the total."""
    total, total_error = two_sum(a, b)
    mirrored = p > q  # the smaller of p and q is the exact one
    count, share = jnp.where(mirrored, b, a), jnp.where(mirrored, q, p)
    excess = minus_product(count, total, share) - total_error * share
    return jnp.where(mirrored, -excess, excess)


def log_factorial_rest(k: Array, whole: bool = True) -> Array:
    """gammaln(k + 1) - k log(k) + k, for k >= 0. If `whole`, k must not lie between 0 and 1/2."""
    remainder = stirling_remainder_nth_from_half if whole else stirling_remainder_nth
    return jnp.where(k == 0, 0, 0.5 * log_positive(k) + (HALF_LOG_TWO_PI + remainder(0, k)))


def log_nth(n: int, x: Array, weight: Array | float = 1.0) -> Array:
    """The n-th derivative of weight log(x), for n >= 1 and x >= 0. A zero weight wins over x = 0."""
    return jnp.where(weight == 0, 0, scaled_log_nth(n, weight, x))
