"""The exponential integrals E_1 and Ei (DLMF 6.2).

    E_1, real       x < 1/2                  the power series (DLMF 6.6.2)
                    otherwise                exp(-x) / (x + R(1 / x)), with a fitted rational R
    Ei, real        x < 0                    -E_1(-x)
                    x < 40, or 18 in float32 the power series (DLMF 6.6.1), whose terms are positive
                    otherwise                the asymptotic series (DLMF 6.12.2)
    E_1, complex    |z| + Re z < 2           the power series, which cancels by the exponential of that sum
                    otherwise                its Stieltjes integral (DLMF 6.2.2), by a Gauss-Laguerre rule

Far along the cut the rule serves inside the parabola too, as its nodes end well before. Derivatives are elementary.
"""

from fractions import Fraction
from math import factorial, pi

import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from safefuncs._core import accurate, complex_plane as plane
from safefuncs._core.double_word import rounded
from safefuncs._core.elementwise import elementwise
from safefuncs._core.factors import times_each
from safefuncs._core.jet import Number
from safefuncs._core.logarithms import log_any
from safefuncs._core.series import EULER, ByPrecision, horner
from safefuncs._core.tower import LongTower
from safefuncs._elementary.removable.exponential import exprel_nth
from safefuncs._methods import integral_tables as tables
from safefuncs._methods.recurrences import recur
from safefuncs._methods.removable_series import SeriesFamily, quotient_nth
from safefuncs._methods.split_exponentials import times_exp, times_exp_keeping_poles

ASYMPTOTIC_FROM = ByPrecision(18, 40)
_LAST_NODE = ByPrecision(17, 38)
_SERIES_BELOW = ByPrecision(21, 44)  # along the cut
_PARABOLA = 2.0
CANCELS_FROM = 7  # in the derivative's order

# The sum of (sign x)^k / (k k!), over x.
_SERIES = SeriesFamily(lambda m, sign: Fraction(sign ** (m + 1), (m + 1) * factorial(m + 1)))


def exp1_positive(x: Array) -> Array:
    near = -(log_any(x) + float(EULER)) - x * _SERIES(x, tables.EXP1_FROM, -1)
    return jnp.where(x < tables.EXP1_FROM, near, accurate.exp(-x) / (x + tables.EXP1(x)(1 / x)))


def asymptotic_ei(x: Array, factor: float = 1.0) -> Array:
    start = ASYMPTOTIC_FROM(x)
    series = horner([factor * factorial(k) / start**k for k in range(start - 1)], start / x)
    half = accurate.exp(0.5 * x)
    return jnp.where(jnp.isinf(half), half, rounded(series / x * half) * half)


def exp1_complex(z: Array) -> Array:
    size = jnp.sqrt(plane.squared_modulus(z))
    inside = abs(z.imag) < jnp.sqrt(_PARABOLA * (_PARABOLA - 2 * z.real))

    def add(row: Number, total: Array) -> Array:
        return total + plane.stretched(plane.inverse(z + row[0]), row[1])

    rule = [row for row in tables.LAGUERRE(z) if row[0] < _LAST_NODE(z)]
    far = times_exp(recur(add, jnp.zeros_like(z), rule, z) * plane.turn_anywhere(-z.imag), -z.real)
    far = plane.complex_of(far.real, far.imag - jnp.where(inside, pi * plane.sign_of(z.imag), 0))
    near = -(plane.log(z) + float(EULER)) - z * _SERIES(z, _SERIES_BELOW(z), -1)
    result = jnp.where(inside & (size < _SERIES_BELOW(z)), near, far)
    return jnp.where(jnp.isinf(z) & ~jnp.isnan(z) & (z.real > -jnp.inf), 0, result)


def exp_over_z_nth(k: int, z: Array, sign: int) -> Array:
    """The k-th derivative of exp(sign z) / z."""
    if k < CANCELS_FROM:
        return _by_leibniz(k, z, sign)
    # Leibniz's sum is the start of the series of exp(-sign z), which cancels. The rest of that series does not.
    inverse, size = plane.inverse(z), abs(z)
    near = sign ** (k + 1) * exprel_nth(k, sign * z) + times_each(inverse, range(-1, -k - 1, -1), inverse)
    return jnp.where(size * size < k * (0.65 * size + 0.35 * sign * z.real), near, _by_leibniz(k, z, sign))


def _by_leibniz(k: int, z: Array, sign: int) -> Array:
    factor = quotient_nth([jnp.full_like(z, sign**j) for j in range(k + 1)], z)
    if plane.is_complex(z):
        return times_exp(factor * plane.turn_anywhere(sign * z.imag), sign * z.real)
    return jnp.where(sign * z == jnp.inf, sign ** (k + 1) * jnp.inf, times_exp_keeping_poles(factor, sign * z))


@LongTower
def _exp1(k: int, x: Array) -> Array:
    if plane.is_complex(x):
        return -exp_over_z_nth(k - 1, x, -1) if k else exp1_complex(x)
    return jnp.where(x < 0, jnp.nan, -exp_over_z_nth(k - 1, abs(x), -1) if k else exp1_positive(abs(x)))


@LongTower
def _expi(k: int, x: Array) -> Array:
    if k:
        return exp_over_z_nth(k - 1, x, 1)
    if plane.is_complex(x):
        mirror = -exp1_complex(-x)
        return plane.complex_of(
            mirror.real, jnp.where((x.imag == 0) & (x.real >= 0), x.imag, mirror.imag + pi * plane.sign_of(x.imag))
        )
    near = (log_any(x) + float(EULER)) + x * _SERIES(x, ASYMPTOTIC_FROM(x), 1)
    return jnp.where(x < 0, -exp1_positive(-x), jnp.where(x < ASYMPTOTIC_FROM(x), near, asymptotic_ei(x)))


@elementwise(_exp1, on_complex=True)
def exp1(x: ArrayLike) -> Array:
    """E_1(x), the integral of exp(-t) / t from x to infinity, for x >= 0 or complex. Its cut is the negative axis.

    >>> print(f"{exp1(1.0):.5f} {exp1(-1 + 0j):.5f}")
    0.21938 -1.89512-3.14159j
    """
    return _exp1(x)


@elementwise(_expi, on_complex=True)
def expi(x: ArrayLike) -> Array:
    """Ei(x), the principal value of the integral of exp(t) / t up to x, for real or complex x.

    For a complex x the cut is the negative axis, and the imaginary part there is pi or -pi.

    >>> print(f"{expi(1.0):.5f} {expi(-1.0):.5f}")
    1.89512 -0.21938
    """
    return _expi(x)
