"""Gamma(x), its reciprocal, and gammaln(1 + x).

    Gamma       |x| < 1/2     Gamma(1 + x) / x
                x >= 1/2      Stirling's formula with its remainder. The exponent is held in two floats, since
                              each unit of its absolute error is a unit of the result's relative error
                x <= -1/2     reflection (DLMF 5.5.3)

    gammaln1p   x < -1/2      gammaln(1 + x), as the sum is exact
                x < 2         x (x - 1) R(x), so both zeros keep their relative accuracy
                otherwise     gammaln(x) + log(x)

Derivatives are Gamma times Bell polynomials in the polygamma functions. 1 / Gamma is entire, so the poles
of those would cancel; its zeros are factored out first, as a sine or, nearer 0, as a polynomial. On
[-3, 5], where they cancel most, its higher derivatives come from Taylor series about the even integers. That range
widens with the order. Complex arguments are in complex_gamma.py.
"""

from math import pi, sqrt

import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.typing import ArrayLike

from safefuncs._core import accurate
from safefuncs._core.chain_rule import leibniz, relative_partials
from safefuncs._core.double_word import Pair, halves, rounded, two_product, two_sum
from safefuncs._core.elementwise import elementwise
from safefuncs._core.logarithms import ARCTANH_SERIES, log_positive, split_binade
from safefuncs._core.series import ByPrecision, horner
from safefuncs._core.tower import LongTower, Tower
from safefuncs._core.trigonometry import sin_cos_pi
from safefuncs._gamma import complex_gamma, gamma_tables as tables
from safefuncs._gamma.log_gamma import gammaln_real
from safefuncs._gamma.polygamma import gammaln_nth, gammaln_nth_positive
from safefuncs._gamma.reflection import rho_nth
from safefuncs._gamma.stirling import stirling_remainder_nth_from_half
from safefuncs._methods import reciprocal_gamma

_SATURATES_AT = ByPrecision(64.0, 320.0)  # even the square root of Gamma has overflowed here
_RGAMMA_SERIES_FROM = 3
_RGAMMA_HIGHEST = 32  # the tables are long enough for this order


def _log_less_one(x: Array) -> Pair:
    """log(x) - 1 in two floats, for x from 1/2 to `_SATURATES_AT`, by the series of `log_positive`."""
    exponent, m = split_binade(x)
    fraction = rounded(m - 1)
    ratio = fraction / (m + 1)
    head = halves(ratio)[0]
    fraction_high, fraction_low = halves(fraction)
    residual = rounded(rounded(fraction - 2 * head) - head * fraction_high) - head * fraction_low
    tail = 2 * (residual / (m + 1) + ratio * (ratio * ratio) * ARCTANH_SERIES(ratio * ratio, 0.03))
    high, low = two_sum(exponent * tables.LOG_TWO[0] - 1, 2 * head)
    high, lower = two_sum(high, tail + exponent * tables.LOG_TWO[1])
    return high, low + lower


def gamma_in_factors(x: Array) -> tuple[Array, Array]:
    """Gamma(x) as factor root^2 for x >= 1/2, so that neither overflows."""
    x = jnp.minimum(x, _SATURATES_AT(x))
    log_high, log_low = _log_less_one(x)
    high, low = two_product(x - 0.5, log_high)
    high, lower = two_sum(high, stirling_remainder_nth_from_half(0, x))
    constant = sqrt(2 * pi / np.e)
    return constant + constant * (low + lower + (x - 0.5) * log_low), accurate.exp(0.5 * high)


def _factored(x: Array) -> tuple[Array, Array, Array]:
    """Gamma(|x|), or Gamma(1 + x) near 0, as factor root^2; and the divisor that completes Gamma(x)."""
    central = abs(x) < 0.5
    factor, root = gamma_in_factors(jnp.where(central, 1 + x, abs(x)))
    divisor = jnp.where(central, x, jnp.where(x < 0, x * sin_cos_pi(x)[0] * (-1 / pi), 1))
    return factor, root, divisor


def gamma_nth(k: int, x: Array) -> Array:
    """The k-th derivative of Gamma."""
    if jnp.iscomplexobj(x):
        return complex_gamma.gamma_nth(k, x)
    factor, root, divisor = _factored(x)
    relative = relative_partials(lambda order: gammaln_nth(order[0], x))((k,))
    direct = rounded(rounded(factor * root) * root / divisor) * relative
    reflected = jnp.where(divisor == 0, jnp.nan, rounded(relative / rounded(factor * divisor * root)) / root)
    if k == 0:
        direct = jnp.where(x == jnp.rint(x), jnp.rint(direct), direct)
    return jnp.where(x <= -0.5, reflected, jnp.where(x == jnp.inf, x, direct))


def rgamma_nth(k: int, x: Array) -> Array:
    """The k-th derivative of 1 / Gamma."""
    if jnp.iscomplexobj(x):
        return complex_gamma.rgamma_nth(k, x)
    if k == 0:
        factor, root, divisor = _factored(x)
        reflected = jnp.where(divisor == 0, 0, rounded(factor * divisor * root) * root)
        result = jnp.where(x <= -0.5, reflected, rounded(divisor / rounded(factor * root)) / root)
        return jnp.where(jnp.isinf(x), 0, jnp.where((x == 1) | (x == 2), 1, result))
    # The middle region widens with k, which keeps the nearest pole's k! / distance^k in check.
    reflected, shifted = x <= -0.5 * k, abs(x) < 0.5 * k
    y, lost = two_sum(jnp.where(reflected, -x, x), jnp.where(reflected, 1, jnp.where(shifted, jnp.full_like(x, k), 0)))
    rising: list[Array | float] = [1.0, *[0.0] * k]
    for j in range(k):
        rising = [(x + j) * rising[n] + (n * rising[n - 1] if n else 0) for n in range(k + 1)]
    sin, cos = sin_cos_pi(x)

    def zeros(order: tuple[int, ...]) -> Array:
        (n,) = order
        return jnp.where(reflected, rho_nth(n, sin, cos), jnp.where(shifted, rising[n], float(n == 0)))

    def log_smooth(order: tuple[int, ...]) -> Array:
        value = -gammaln_nth_positive(order[0], y)
        return value if order[0] % 2 else jnp.where(reflected, -value, value)

    factor, root = gamma_in_factors(y)
    factor = factor + factor * jnp.where(y < _SATURATES_AT(x), lost * gammaln_nth_positive(1, y), 0)
    total, scale = leibniz(zeros, relative_partials(log_smooth), (k,)), rounded(factor * root)
    result = jnp.where(reflected, rounded(total * scale) * root, rounded(total / scale) / root)
    for centre, series in reciprocal_gamma.ABOUT_INTEGERS.items():
        if k >= _RGAMMA_SERIES_FROM and (-2 <= centre <= 4 or k >= max(9, 2 * abs(centre))):
            result = jnp.where(abs(x - centre) <= 1, series(x - centre, 1, k), result)
    return jnp.where(x == jnp.inf, 0, result if k <= _RGAMMA_HIGHEST else jnp.nan)


def gammaln1p_nth(k: int, x: Array) -> Array:
    """The k-th derivative of gammaln(1 + x)."""
    if k:
        return gammaln_nth(k, 1 + x)
    fit = tables.GAMMALN1P_CORRECTION(x)
    bottom = horner(fit.denominator, x)
    middle = x * (x - 1) * bottom / (horner(tables.GAMMALN1P_LINE, x) * bottom + horner(fit.numerator, x))
    outer = gammaln_real(jnp.where(x < 0, 1 + x, x)) + jnp.where(x < 0, 0, log_positive(x))
    return jnp.where((x < -0.5) | (x >= 2), outer, middle + 0.0)


_gamma = LongTower(gamma_nth)
_rgamma = LongTower(rgamma_nth)
_gammaln1p = Tower(gammaln1p_nth)


@elementwise(_gamma, on_complex=True, highest=32)
def gamma(x: ArrayLike) -> Array:
    """The gamma function, for real or complex x.

    It is +inf at 0, -inf at -0, and NaN at the negative integers, where its two sides differ. At a complex
    pole it is NaN.

    >>> print(f"{gamma(6.0):.5f} {gamma(-2.5):.5f}")
    120.00000 -0.94531
    """
    return _gamma(x)


@elementwise(_rgamma, on_complex=True, highest=_RGAMMA_HIGHEST)
def rgamma(x: ArrayLike) -> Array:
    """1 / Gamma(x), which is smooth in the whole complex plane, with zeros at 0 and the negative integers.

    >>> print(f"{rgamma(-2.0) + 0:.1f} {jax.grad(rgamma)(-2.0):.4f}")
    0.0 2.0000
    """
    return _rgamma(x)


@Tower
def _gammasgn(k: int, x: Array) -> Array:
    sign = jnp.where(jnp.signbit(x) & ((x == 0) | (jnp.floor(0.5 * x) != 0.5 * jnp.floor(x))), -1, jnp.ones_like(x))
    return jnp.where((x >= 0) | (x > jnp.floor(x)), jnp.zeros_like(x) if k else sign, jnp.nan)


@elementwise(_gammasgn)
def gammasgn(x: ArrayLike) -> Array:
    """The sign of Gamma(x), for real x. It is NaN at the negative integers, and that of the zero at 0.

    >>> print(gammasgn(jnp.array([-2.5, -1.5, 0.5])))
    [-1.  1.  1.]
    """
    return _gammasgn(x)


@elementwise(_gammaln1p)
def gammaln1p(x: ArrayLike) -> Array:
    """log|Gamma(1 + x)|, with a small relative error however small x is. It is +inf at the negative integers.

    >>> print(f"{gammaln1p(1e-20):.4e}")
    -5.7722e-21
    """
    return _gammaln1p(x)
