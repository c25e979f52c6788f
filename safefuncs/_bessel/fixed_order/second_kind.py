"""Y_0, Y_1, K_0 and K_1, for real x >= 0.

    Y    x < 8        its logarithm and pole (DLMF 10.8.1), and a Chebyshev series for the rest
         otherwise    Hankel's form (DLMF 10.17.4), with the amplitudes of J
    K    x < 1        the power series (DLMF 10.31.1)
         otherwise    a fitted amplitude times exp(-x) / sqrt(x)

Derivatives, and the higher whole orders, come from `ladder.py`. Those of the scaled K would cancel there, and come from
the kernel for real orders.
"""

from fractions import Fraction
from functools import partial
from math import factorial, pi, sqrt

import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from safefuncs._bessel.fixed_order import second_kind_tables as tables
from safefuncs._bessel.fixed_order.fixed_order_tables import HANKEL_FROM
from safefuncs._bessel.fixed_order.ladder import rising_nth
from safefuncs._bessel.fixed_order.ordinary import hankel_amplitudes, j_near
from safefuncs._bessel.real_order.second_kind import kv_nth
from safefuncs._core import accurate
from safefuncs._core.double_word import rounded
from safefuncs._core.elementwise import elementwise
from safefuncs._core.logarithms import log_any
from safefuncs._core.series import EULER, Maclaurin, clenshaw
from safefuncs._core.tower import LongTower
from safefuncs._core.trigonometry import sin_cos_anywhere
from safefuncs._methods.split_exponentials import times_exp

_LOG_TWO = Fraction("0.69314718055994530941723212145817656808")
_SCALED_FROM = 16.0  # below this the ladder climbs the plain K, and so overflows no sooner than it must


def _i_term(order: int, m: int) -> Fraction:
    """Of x^(2 m + order) in I."""
    return Fraction(1, 2 ** (2 * m + order) * factorial(m) * factorial(m + order))


def _k_term(order: int, m: int) -> Fraction:
    harmonic = sum(Fraction(1, 2 * j) for top in (m, m + order) for j in range(1, top + 1))
    return _i_term(order, m) * (harmonic + _LOG_TWO - EULER)


_I_SERIES, _K_SERIES = ([Maclaurin(partial(term, order)) for order in (0, 1)] for term in (_i_term, _k_term))


def _y(order: int, x: Array) -> Array:
    rest = clenshaw(tables.REGULAR_PART[order](x), x * x * (2 / HANKEL_FROM**2) - 1)
    near = (2 / pi) * log_any(x) * j_near(order, x) + rest
    (p, q), (sin, cos) = hankel_amplitudes(order, x), sin_cos_anywhere(x)
    wave = q * (sin - cos) - p * (sin + cos) if order else p * (sin - cos) + q * (sin + cos)
    near = jnp.where(x == 0, -jnp.inf, x * near - (2 / pi) / x) if order else near
    return jnp.where(x < HANKEL_FROM, near, wave * (1 / sqrt(pi)) / rounded(jnp.sqrt(x)))


def _k_near(order: int, x: Array) -> Array:
    series = _K_SERIES[order](x * x, 1) - log_any(x) * _I_SERIES[order](x * x, 1)
    return jnp.where(x == 0, jnp.inf, 1 / x - x * series) if order else series


def _scaled_k_far(order: int, x: Array) -> Array:
    return (1.25 + tables.AMPLITUDE[order](x)(1 / x)) / rounded(jnp.sqrt(x))


def _on_the_half_line(result: Array, x: Array) -> Array:
    return jnp.where(x >= 0, jnp.where(x == jnp.inf, 0, result), jnp.nan)


def yn_nth(n: int, k: int, x: Array) -> Array:
    """The k-th derivative of Y_n, for n >= 0."""
    size = abs(x)
    return _on_the_half_line(rising_nth(Fraction(0), n, k, size, _y(0, size), _y(1, size), modified=False), x)


def kn_nth(n: int, k: int, x: Array) -> Array:
    """The k-th derivative of K_n, for n >= 0."""
    size = abs(x)
    scaled = (size > _SCALED_FROM) & (n + k > 1)
    decay = jnp.where(scaled, 1, accurate.exp(-size))
    pair = (jnp.where(size < 1, _k_near(order, size), _scaled_k_far(order, size) * decay) for order in (0, 1))
    result = rising_nth(Fraction(0), n, k, size, next(pair), next(pair), modified=True)
    return _on_the_half_line(jnp.where(scaled, times_exp(result, -size), result) if n + k > 1 else result, x)


def _scaled_k_nth(order: int, k: int, x: Array) -> Array:
    if k:
        return kv_nth(1.0, (0, k), jnp.asarray(order, x.dtype), x)
    size = abs(x)
    return _on_the_half_line(jnp.where(x < 1, _k_near(order, size) * accurate.exp(x), _scaled_k_far(order, x)), x)


_y0, _y1, _k0, _k1, _k0e, _k1e = (LongTower(partial(nth, n)) for nth in (yn_nth, kn_nth, _scaled_k_nth) for n in (0, 1))


@elementwise(_y0)
def y0(x: ArrayLike) -> Array:
    """The Bessel function of the second kind of order 0, for x >= 0. It is -inf at 0.

    >>> print(f"{y0(1.0):.5f} {jax.grad(y0)(1.0):.5f}")
    0.08826 0.78121
    """
    return _y0(x)


@elementwise(_y1)
def y1(x: ArrayLike) -> Array:
    """The Bessel function of the second kind of order 1, for x >= 0. It is -inf at 0.

    >>> print(f"{y1(1.0):.5f}")
    -0.78121
    """
    return _y1(x)


@elementwise(_k0)
def k0(x: ArrayLike) -> Array:
    """The modified Bessel function of the second kind of order 0, for x >= 0. It is inf at 0.

    >>> print(f"{k0(1.0):.5f} {jax.grad(k0)(1.0):.5f}")
    0.42102 -0.60191
    """
    return _k0(x)


@elementwise(_k1)
def k1(x: ArrayLike) -> Array:
    """The modified Bessel function of the second kind of order 1, for x >= 0. It is inf at 0.

    >>> print(f"{k1(1.0):.5f}")
    0.60191
    """
    return _k1(x)


@elementwise(_k0e, highest=16)
def k0e(x: ArrayLike) -> Array:
    """exp(x) K_0(x), for x >= 0.

    >>> print(f"{k0e(1e6):.4e} {jax.grad(k0e)(1e6):.4e}")
    1.2533e-03 -6.2666e-10
    """
    return _k0e(x)


@elementwise(_k1e, highest=16)
def k1e(x: ArrayLike) -> Array:
    """exp(x) K_1(x), for x >= 0.

    >>> print(f"{k1e(1.0):.4f}")
    1.6362
    """
    return _k1e(x)
