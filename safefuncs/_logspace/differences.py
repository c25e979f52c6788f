"""log(1 - exp(-x)), and the sum and difference of two numbers given by their logarithms.

    x < 0.7       log x - x / 2 + log(sinh(x / 2) / (x / 2)), the last by its Maclaurin series
    otherwise     log1p(-exp(-x))
    derivatives   polynomials in n = 1 / expm1(x) with terms of one sign, since dn/dx = -n (1 + n)

The split near log 2 is Maechler's ("Accurately computing log(1 - exp(-|a|))", 2012).
The functions of two arguments depend on them only through a - b, beyond a linear term.
"""

from fractions import Fraction
from itertools import pairwise
from math import factorial, log

import jax
import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from safefuncs._core.decay import exp_and_expm1_negative
from safefuncs._core.elementwise import elementwise
from safefuncs._core.logarithms import log1p_near, log_positive
from safefuncs._core.series import Maclaurin, bernoulli, to_float
from safefuncs._core.tower import Orders, Tower
from safefuncs._elementary.exponential import exp2_nth
from safefuncs._logspace.domain import inside
from safefuncs._methods.logistic import decay, logistic_nth
from safefuncs._methods.polynomials import inverse_expm1_nth

_SEAM = 0.7  # just above log 2, where exp(-x) = 1/2
# log(sinh(x / 2) / (x / 2)) / x^2, in powers of x^2
_LOG_SINHC = Maclaurin(lambda m: bernoulli(2 * m + 2) / ((2 * m + 2) * factorial(2 * m + 2)))


def _log1mexp_nth(k: int, x: Array) -> Array:
    tail, tail_less_one = exp_and_expm1_negative(-x)
    if k == 0:
        near = log_positive(x) + x * (x * _LOG_SINHC(x * x, _SEAM**2) - 0.5)
        edge = inside(x == 0, -jnp.inf, x)
        return jnp.where(x > 0, jnp.where(x < _SEAM, near, log1p_near(-tail)), edge)
    n = tail / abs(tail_less_one)
    # Nested in the ratios of the coefficients, which stay in range long after the coefficients leave it.
    total = n
    for lower, higher in reversed(list(pairwise(inverse_expm1_nth(k - 1).coefficients(1)))):
        total = n * (1 + to_float(Fraction(higher, lower), x.dtype) * total)
    return inside(x >= 0, total if k % 2 else -total, x)


_log1mexp = Tower(_log1mexp_nth)


@Tower
def _softplus_inverse(k: int, x: Array) -> Array:
    rest = _log1mexp_nth(k, x)
    return rest if k > 1 else rest + (1 if k else x)


@Tower
def logaddexp_tower(orders: Orders, a: Array, b: Array) -> Array:
    gap, larger = jnp.where(a == b, 0, a - b), jnp.maximum(a, b)  # equal infinities are a tie
    if not any(orders):
        return larger + log1p_near(decay(gap))
    result = logistic_nth(0, -gap) if orders == (0, 1) else (-1) ** orders[1] * logistic_nth(sum(orders) - 1, gap)
    return jnp.where(larger == -jnp.inf, 0, result)


@Tower
def logaddexp2_tower(orders: Orders, a: Array, b: Array) -> Array:
    gap, larger = jnp.where(a == b, 0, a - b), jnp.maximum(a, b)
    if not any(orders):
        return larger + log1p_near(exp2_nth(0, -abs(gap))) * (1 / log(2))
    result = logaddexp_tower.kernel(orders, gap * log(2), jnp.zeros_like(gap)) * log(2) ** (sum(orders) - 1)
    return jnp.where(larger == -jnp.inf, 0, result)


@Tower
def _logdiffexp(orders: Orders, a: Array, b: Array) -> Array:
    rest = (-1) ** orders[1] * _log1mexp_nth(sum(orders), a - b)
    both_vanish = (a == -jnp.inf) & (b == -jnp.inf)
    if not any(orders):
        return jnp.where(both_vanish, a, a + rest)
    return jnp.where(both_vanish, 0, 1 + rest if orders == (1, 0) else rest)


@elementwise(_log1mexp, on_complex=jax.nn.log1mexp)
def log1mexp(x: ArrayLike) -> Array:
    """log(1 - exp(-x)), for x >= 0. The sign of x follows `jax.nn.log1mexp`.

    It is -inf at 0 and NaN for negative x.

    >>> print(f"{log1mexp(1e-20):.3f} {log1mexp(30.0):.4e}")
    -46.052 -9.3576e-14
    """
    return _log1mexp(x)


@elementwise(_softplus_inverse)
def softplus_inverse(x: ArrayLike) -> Array:
    """log(exp(x) - 1), the inverse of `softplus`, for x >= 0.

    It is -inf at 0 and NaN for negative x, and does not overflow.

    >>> print(f"{softplus_inverse(softplus(-30.0)):.3f} {softplus_inverse(200.0)}")
    -30.000 200.0
    """
    return _softplus_inverse(x)


@elementwise(_logdiffexp)
def logdiffexp(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """log(exp(x1) - exp(x2)), for x1 >= x2.

    It is -inf where the two are equal, and NaN where x1 < x2 or both are inf. Where both are -inf, its
    derivatives are 0.

    >>> print(f"{logdiffexp(1000.0, 999.0):.2f}")
    999.54
    """
    return _logdiffexp(x1, x2)
