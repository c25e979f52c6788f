"""The multivariate log-gamma function (DLMF 35.3.5) and its derivatives.

    the 8 or 16 terms nearest the pole    one loop, with a compensated sum. Low orders take two terms at once, by
                                          the duplication formula (DLMF 5.5.5)
    any others                            the difference of an asymptotic series at their two ends

That series is Watson's lemma (DLMF 2.3(ii)) on the integral of DLMF 5.9.12, differentiated and summed in steps of 1/2.
So d may be traced, the work is bounded, and reverse mode keeps nothing from the iterations.
"""

from fractions import Fraction
from functools import cache, reduce
from math import comb, factorial, inf, log, pi, sqrt

import jax.numpy as jnp
from jax import Array, lax
from jax.typing import ArrayLike

from safefuncs._core.arguments import integer
from safefuncs._core.double_word import Pair, rounded, two_sum
from safefuncs._core.elementwise import elementwise
from safefuncs._core.logarithms import log1p_finite, log_positive
from safefuncs._core.series import ByPrecision, bernoulli
from safefuncs._core.tower import Orders, Tower, raised
from safefuncs._gamma.differences import divided_difference, weighted_log1p
from safefuncs._gamma.hurwitz import factorial_root
from safefuncs._gamma.log_gamma import HALF_LOG_TWO_PI
from safefuncs._gamma.polygamma import gammaln_nth_positive

_DIRECT_TERMS = ByPrecision(8, 16)
_FAR_TERMS = ByPrecision(12, 20)
_LONGEST_UNROLLED = 8  # so few steps fuse into one pass over memory
_PAIRED_FROM = {0: 6, 1: 2, 2: 2}  # d, by order. A pair's value cancels a little, which a long sum hides
_HUGE = 2.0**64  # from here the two terms of a pair are equal


def multigammaln_nth(orders: Orders, a: Array, d: int | Array) -> Array:
    k, in_d = orders
    if in_d:
        raise NotImplementedError("multigammaln: d is an integer, so there is no derivative in it")
    size = jnp.asarray(d, a.dtype)
    is_count = (size >= 1) & (size == jnp.floor(size)) & jnp.isfinite(size)
    total = _direct_terms(k, a, d if isinstance(d, int) else jnp.where(is_count, size, 1))
    if not isinstance(d, int) or d > _DIRECT_TERMS(a):
        rest = size - _DIRECT_TERMS(a)
        far = _far_terms(k, a - 0.5 * (rest - 1), 0.5 * rest)
        total = total + jnp.where((rest > 0) & (a < jnp.inf) & jnp.isfinite(total), far, 0)
    if k == 0:
        total = total + size * (size - 1) * (log(pi) / 4)
    return jnp.where(is_count & (a > 0.5 * (size - 1)), total, jnp.nan)


def _direct_terms(k: int, a: Array, d: int | Array) -> Array:
    direct = min(d, _DIRECT_TERMS(a)) if isinstance(d, int) else jnp.minimum(d, _DIRECT_TERMS(a))
    width = 1 + (d >= _PAIRED_FROM.get(k, inf))
    steps = -(-direct // width)

    def add_step(step: Array | int, running: Pair) -> Pair:
        j = jnp.asarray(step, a.dtype) * width
        x, is_pair = a - 0.5 * (d - 1 - j), (width == 2) & (j + 1 < direct)
        total, error = two_sum(running[0], jnp.where(j < direct, _term(k, x, is_pair), 0))
        return total, running[1] + error

    zero = jnp.zeros_like(a * d)
    if isinstance(steps, int) and steps <= _LONGEST_UNROLLED and k <= 2:
        total, error = reduce(lambda running, step: add_step(step, running), range(steps), (zero, zero))
    else:
        count = steps if isinstance(steps, int) else jnp.max(steps, initial=0).astype(int)
        total, error = lax.fori_loop(0, count, add_step, (zero, zero))
    return total + jnp.where(jnp.isfinite(total), error, 0)


def _term(k: int, x: Array, is_pair: Array) -> Array:
    """The k-th derivative of gammaln at x, and for a pair that at x + 1/2 too."""
    if k not in _PAIRED_FROM:
        return gammaln_nth_positive(k, x)
    doubled = is_pair & (x < _HUGE)
    term = gammaln_nth_positive(k, jnp.where(doubled, 2 * x, x))
    linear = (log(2 * sqrt(pi)) - x * log(4), -log(4), 0)[k]
    return jnp.where(doubled, 2**k * term + linear, jnp.where(is_pair, 2 * term, term))


@cache
def _far_coefficient(n: int) -> Fraction:
    """That of t^n in t^2 / ((1 - exp(-t)) (1 - exp(-t / 2)))."""
    terms = (bernoulli(i) * bernoulli(n - i) * comb(n, i) / 2**i for i in range(n + 1))
    return 2 * (-1) ** n * sum(terms, Fraction(0)) / factorial(n)


def _far_terms(k: int, x: Array, length: Array) -> Array:
    """The sum of the k-th derivative of gammaln at x, x + 1/2, ... below x + length. The length is a factor of it."""
    end = x + length
    root = factorial_root(max(k - 1, 0), x.dtype)[0]  # it keeps the coefficients in range
    powers = range(max(k - 2, 1), k - 2 + _FAR_TERMS(x))
    series = [float((-1) ** k * _far_coefficient(p + 2 - k) * factorial(p - 1) / Fraction(root) ** p) for p in powers]
    near = rounded(root / x)
    total = rounded(length / end) * (near * divided_difference([0.0] * powers[0] + series, near, root / end))
    if k > 2:
        return total
    growth = log1p_finite(length / x)
    if k == 2:
        return total + 2 * growth
    log_end, weighted = log_positive(end), weighted_log1p(x - (0.75 if k else 1.5), length, x)
    if k == 1:
        return total + 2 * (length * (log_end - 1) + weighted)
    leading = (x + end - 1.5) * (log_end - 1.5) + (2 * HALF_LOG_TWO_PI - 0.75)
    return length * leading + (x * weighted + (total + float(_far_coefficient(2)) * growth))


_multigammaln = Tower(multigammaln_nth)
_multidigamma = Tower(lambda orders, a, d: multigammaln_nth(raised(orders, 0), a, d))


@elementwise(_multigammaln, checks={"d": integer(1, 10**9)})
def multigammaln(a: ArrayLike, d: ArrayLike) -> Array:
    """The log of the multivariate gamma function, d (d - 1) log(pi) / 4 + sum_{j<d} gammaln(a - j / 2).

    d is a positive integer: static, traced, or an array that broadcasts with a. The result is NaN for
    a <= (d - 1) / 2, and for a traced d that is not a positive integer. A concrete d is at most 10^9.

    >>> print("%.3f %.3f" % tuple(jax.jit(multigammaln)(4.5, jnp.array([1, 3]))))
    2.454 7.164
    """
    return _multigammaln(a, d)


@elementwise(_multidigamma, checks={"d": integer(1, 10**9)})
def multidigamma(a: ArrayLike, d: ArrayLike) -> Array:
    """The derivative of `multigammaln` in a, sum_{j<d} digamma(a - j / 2), on the same domain.

    >>> print(f"{multidigamma(4.5, 3):.4f}")
    3.7481
    """
    return _multidigamma(a, d)
