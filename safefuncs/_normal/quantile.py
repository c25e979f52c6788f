"""The inverses: ndtri, ndtri_exp, erfinv and erfcinv (DLMF 7.17).

One formula serves the whole range. With q the smaller tail, its depth d = -log(2 q) and s = sqrt(-log(q) / 2), the
quantile's size is d / (s + R(s)), for a small rational R. Each inverse finds d with a small relative error.

The k-th derivative of ndtri is P_k(x) / phi(x)^k, where P_(k+1) = P_k' + k x P_k has positive coefficients.
1 / phi(x) is taken as the Mills ratio over q, since exp(x^2 / 2) would magnify the error of x by x^2.
The slope of ndtri_exp is the Mills ratio at -x, and the chain rule on that has only positive terms.
"""

from math import log

import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from safefuncs._core.chain_rule import bell_polynomials, total
from safefuncs._core.double_word import minus_constant, rounded
from safefuncs._core.elementwise import elementwise
from safefuncs._core.exponentials import expm1_near
from safefuncs._core.logarithms import log1p_finite, log1p_where, log_positive
from safefuncs._core.series import horner, to_float
from safefuncs._core.tower import Tower
from safefuncs._methods.polynomials import derivatives, variables
from safefuncs._normal.gaussian import mills, mills_moment, mills_moments
from safefuncs._normal.normal_tables import LOG_QUANTILE_CORRECTION, LOG_QUANTILE_REACH, QUANTILE_CORRECTION

_SQRT_HALF = 0.7071067811865476
_MINUS_LOG_TWO = (-0.6931471805599453, -2.3190468138462996e-17)
_X, _SLOPE = variables(2)
_quantile_form = derivatives(_X, _SLOPE, _X * _SLOPE**2)


def _size(depth: Array) -> Array:
    """The x >= 0 at which -log(2 Q(x)) is `depth`, for a tail that does not underflow."""
    s = jnp.sqrt(0.5 * depth + 0.5 * log(2))
    return depth / (s + QUANTILE_CORRECTION(s)(s))


def _quantile_nth(k: int, both_tails: Array, depth: Array, side: Array, scale: float, p_slope: float) -> Array:
    """The k-th derivative of scale ndtri(p), in a variable in which p has the slope `p_slope`.

    `both_tails` is 2 min(p, 1 - p), and `side` has the sign of p - 1/2.
    """
    size = jnp.where(both_tails == 0, jnp.inf, jnp.where(both_tails > 0, _size(depth), jnp.nan))
    if k == 0:
        return jnp.copysign(scale * size, side)
    slope = jnp.where(both_tails == 0, jnp.inf, 2 * abs(p_slope) * mills(size) / both_tails)
    coefficients = [to_float(c, size.dtype) * scale for c in _quantile_form(k).coefficients((k - 1) % 2)[::2]]
    result = horner(coefficients, size * size) * rounded(slope) ** k
    if k % 2:
        return result if p_slope > 0 else -result
    return result * jnp.copysign(size, side)


def ndtri_nth(k: int, p: Array) -> Array:
    """The k-th derivative of ndtri."""
    both_tails = 2 * jnp.minimum(p, 1 - p)
    return _quantile_nth(k, both_tails, -log_positive(both_tails), p - 0.5, 1.0, 1.0)


@Tower
def _erfcinv(k: int, y: Array) -> Array:
    both_tails = jnp.minimum(y, 2 - y)
    return _quantile_nth(k, both_tails, -log_positive(both_tails), 1 - y, _SQRT_HALF, -0.5)


@Tower
def _erfinv(k: int, x: Array) -> Array:
    return _quantile_nth(k, 1 - abs(x), -log1p_finite(-abs(x)), x, _SQRT_HALF, 0.5)


def ndtri_exp_nth(k: int, y: Array) -> Array:
    """The k-th derivative of ndtri_exp."""
    beyond_median = minus_constant(y, *_MINUS_LOG_TWO)
    upper, central = beyond_median > 0, y < -0.25
    change = expm1_near(jnp.where(central, beyond_median, y))  # it is used only above the median
    both_tails = jnp.where(central, rounded(1 - change), -2 * change)
    depth = -jnp.where(upper, log1p_where(central, -change, both_tails), beyond_median)
    s = jnp.sqrt(0.5 * depth + 0.5 * log(2))
    size = depth / (s + LOG_QUANTILE_CORRECTION(s)(jnp.minimum(s, LOG_QUANTILE_REACH(s))))
    size = jnp.where((y == 0) | (y == -jnp.inf), jnp.inf, jnp.where(y < 0, size, jnp.nan))
    if k == 0:
        return jnp.where(upper, size, -size)
    rising = mills_moments(k - 1, -size, mills(size) * (2 - both_tails) / both_tails)
    moments = [jnp.where(upper, rising[j], mills_moment(j, size)) for j in range(k)]
    derivatives = moments[:1]
    for _ in range(k - 1):
        derivatives.append(total([m * b for m, b in zip(moments[1:], bell_polynomials(derivatives))]))
    return jnp.where(y == 0, jnp.inf, derivatives[-1])


_ndtri, _ndtri_exp = Tower(ndtri_nth), Tower(ndtri_exp_nth)


@elementwise(_ndtri)
def ndtri(p: ArrayLike) -> Array:
    """The standard normal quantile: the x with ndtr(x) = p. It is -inf at 0, +inf at 1 and NaN outside [0, 1].

    >>> print(f"{ndtri(0.975):.5f}")
    1.95996
    """
    return _ndtri(p)


@elementwise(_ndtri_exp, highest=32)
def ndtri_exp(y: ArrayLike) -> Array:
    """The x with log_ndtr(x) = y, for y <= 0. It is +inf at 0, -inf at -inf and NaN for y > 0.

    >>> print(f"{ndtri_exp(-1e4):.3f}")
    -141.380
    """
    return _ndtri_exp(y)


@elementwise(_erfinv)
def erfinv(x: ArrayLike) -> Array:
    """The inverse of erf. It is infinite at -1 and 1, and NaN outside [-1, 1].

    >>> print(f"{erfinv(0.5):.5f}")
    0.47694
    """
    return _erfinv(x)


@elementwise(_erfcinv)
def erfcinv(y: ArrayLike) -> Array:
    """The inverse of erfc. It is +inf at 0, -inf at 2 and NaN outside [0, 2].

    >>> print(f"{erfcinv(1e-30):.4f}")
    8.1486
    """
    return _erfcinv(y)
