"""The normal distribution function (DLMF 7.20(iii)) and its logarithm.

ndtr                          the tail Q(|x|), taken from 1 for x > 0
log_ndtr   x < 0              -x^2 / 2 + log(Q(-x) exp(x^2 / 2))
           x >= 0             log1p(-Q(x))
its slope h                   the hazard at -x, and h' = -h (x + h), where x + h is itself the fit for x < 0
further orders   x < 3/2      see expansions.py
                 x >= 3/2     the same equation, differentiated by Leibniz's rule
"""

from functools import cache
from math import comb, exp, lgamma

import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from safefuncs._core.arguments import static_integer
from safefuncs._core.elementwise import elementwise
from safefuncs._core.logarithms import log1p_where
from safefuncs._core.tower import Tower, by_dtype
from safefuncs._normal import faddeeva
from safefuncs._normal.expansions import PowerTail, Precise, precise_mills
from safefuncs._normal.gaussian import SQRT_TWO_PI, exp_square, gaussian_nth, hazard_less_argument, tail_divisor

_RECURRENCE_FROM = 1.5
_LINEAR_FROM = 12.0  # log_ndtr is ndtr - 1 from here
_DENSITY_VANISHES = 64.0
_CURVATURE_SETTLES = 1e9
_SHIFT = 4.0  # t + _SHIFT is about the distance to the complex zeros of ndtr, which sets the size of high derivatives


def ndtr_nth(k: int, x: Array) -> Array:
    """The k-th derivative of ndtr."""
    if k:
        return gaussian_nth(k - 1, x, -0.5, 1 / SQRT_TWO_PI)
    tail = exp_square(x, -0.5) / tail_divisor(abs(x))
    return jnp.where(x > 0, 1 - tail, tail)


def log_ndtr_nth(k: int, x: Array) -> Array:
    """The k-th derivative of log_ndtr."""
    if k == 0:
        return _log_ndtr_value(x)
    size = abs(x)
    hazard_less_size, density = hazard_less_argument(size), exp_square(x, -0.5) * (1 / SQRT_TWO_PI)
    hazard = size + hazard_less_size
    slope = jnp.where(x < 0, hazard, density / (1 - density / hazard))
    if k == 1:
        return slope
    bounded = jnp.minimum(x, _DENSITY_VANISHES)
    if k == 2:
        return jnp.where(x < -_CURVATURE_SETTLES, -1, -slope * jnp.where(x < 0, hazard_less_size, bounded + slope))
    right = _from_slope(k, bounded, slope)
    if k > 4:  # the slope would underflow long before the result
        right = jnp.where(x < _LINEAR_FROM, right, ndtr_nth(k, x))
    return jnp.where(x < _RECURRENCE_FROM, _left_tail(k)(-x), right)


def _log_ndtr_value(x: Array) -> Array:
    divisor = tail_divisor(abs(x))
    tail = exp_square(x, -0.5) / divisor
    log = log1p_where(~(x < 0), -tail, divisor)
    return jnp.where(x < 0, -0.5 * x * x - log, log)


def _from_slope(k: int, x: Precise, slope: Precise) -> Precise:
    """The k-th derivative of log_ndtr, by differentiating h' = -x h - h^2."""
    h, weight = [slope], float if isinstance(slope, Array) else int
    for n in range(k - 1):
        total = x * h[n] + n * h[n - 1] if n else x * slope
        for j in range(n + 1):
            total = total + weight(comb(n, j)) * h[j] * h[n - j]
        h.append(-total)
    return h[-1]


@cache
def _left_tail(k: int) -> PowerTail:
    root = exp(lgamma(k) / k)
    return PowerTail(lambda t: _from_slope(k, -t, 1 / precise_mills(t)), -_RECURRENCE_FROM, root, _SHIFT, k)


_ndtr = Tower(by_dtype(ndtr_nth, faddeeva.ndtr_nth))
_log_ndtr = Tower(lambda orders, x, series_order: log_ndtr_nth(orders[0], x))


@elementwise(_ndtr, on_complex=True)
def ndtr(x: ArrayLike) -> Array:
    """The standard normal distribution function, erfc(-x / sqrt(2)) / 2, for real or complex x.

    >>> print(f"{ndtr(-12.0):.5e}")
    1.77648e-33
    """
    return _ndtr(x)


@elementwise(_log_ndtr, checks={"series_order": static_integer(0)})
def log_ndtr(x: ArrayLike, series_order: int = 3) -> Array:
    """log(ndtr(x)), on the whole real line, with a small relative error in both tails.

    At -inf it is -inf, with slope +inf and second derivative -1. `series_order` is accepted, as in JAX, and ignored.

    >>> print(f"{sf.derivative(log_ndtr, 3)(-25.0):.4e}")
    1.2559e-04
    """
    return _log_ndtr(x, series_order)
