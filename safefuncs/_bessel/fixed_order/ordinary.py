"""The Bessel functions J_0 and J_1, jinc, and the spherical Bessel functions.

    J_0, J_1 / x    |x| < 1      the Maclaurin series (DLMF 10.2.2)
                    |x| < 8      a polynomial in 64 - x^2, whose terms have one sign, times the first two
                                 zeros, each held in two floats so that it keeps its relative accuracy
                    otherwise    Hankel's form (DLMF 10.17.3), with the phase expanded so that x is not rounded

Derivatives, the higher orders and the spherical functions, come from `ladder.py`.
"""

from fractions import Fraction
from functools import partial
from math import factorial, pi, sqrt

import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from safefuncs._bessel.fixed_order import fixed_order_tables as tables
from safefuncs._bessel.fixed_order.ladder import ladder_nth
from safefuncs._core.double_word import minus_constant, rounded
from safefuncs._core.elementwise import elementwise
from safefuncs._core.series import Maclaurin
from safefuncs._core.tower import LongTower
from safefuncs._methods.removable_series import rounds_away

_SERIES = (
    Maclaurin(lambda m: Fraction(-1, 4) ** m / factorial(m) ** 2),
    Maclaurin(lambda m: Fraction(-1, 4) ** m / (2 * factorial(m) * factorial(m + 1))),
)


def j_near(order: int, x: Array) -> Array:
    """J_order(x) / x^order for 0 <= x < 8."""
    zeros, polynomial, _, _ = tables.ORDINARY[order]
    result = polynomial(x)((tables.HANKEL_FROM - x) * (tables.HANKEL_FROM + x))
    for high, low in zeros:
        result = result * (minus_constant(x, high, low) * (x + high))
    return jnp.where(x < 1, _SERIES[order](x * x, 1), result)


def hankel_amplitudes(order: int, x: Array) -> tuple[Array, Array]:
    (_, _, in_phase, in_quadrature), inverse = tables.ORDINARY[order], 1 / x
    return in_phase(x)(inverse * inverse), inverse * in_quadrature(x)(inverse * inverse)


def _far(order: int, x: Array) -> Array:
    (p, q), sin, cos = hankel_amplitudes(order, x), jnp.sin(x), jnp.cos(x)
    wave = p * (sin - cos) + q * (sin + cos) if order else p * (sin + cos) - q * (sin - cos)
    return wave * (1 / sqrt(pi)) / rounded(jnp.sqrt(x))


def _value(order: int, x: Array) -> Array:
    """J_order(x) for finite x >= 0."""
    return jnp.where(x < tables.HANKEL_FROM, j_near(order, x) * x if order else j_near(order, x), _far(order, x))


def _extended(value: Array, parity: int, x: Array) -> Array:
    """A function of |x| that dies away, on the whole line."""
    value = jnp.where(jnp.isinf(x), 0, value)
    return jnp.where(jnp.signbit(x), -value, value) if parity % 2 else value


def jn_nth(order: int, k: int, x: Array) -> Array:
    size = abs(x)
    if order + k == 1:
        value = _value(1, size) * (1 if order else -1)
    else:
        value = ladder_nth(Fraction(0), order, k, size, _value(0, size), _value(1, size))
    return _extended(value, order + k, x)


_j0, _j1 = (LongTower(partial(jn_nth, order)) for order in (0, 1))


@LongTower
def _jinc(k: int, x: Array) -> Array:
    size = abs(x)
    first = 2 * jnp.where(size < tables.HANKEL_FROM, j_near(1, size), rounded(_far(1, size)) / size)
    second = 2 * (first - _value(0, size)) / size
    return _extended(ladder_nth(Fraction(1), 0, k, size, first, second), k, x)


def spherical_jn_nth(n: int, k: int, z: Array) -> Array:
    size = abs(z)
    first = jnp.where(rounds_away(size * size), 1, jnp.sin(size) / size)
    second = (rounded(first) - jnp.cos(size)) / size
    return _extended(ladder_nth(Fraction(1, 2), n, k, size, first, second), n + k, z)


@elementwise(_j0)
def j0(x: ArrayLike) -> Array:
    """The Bessel function of the first kind of order 0, on the whole real line.

    >>> print(f"{j0(1.0):.5f} {jax.grad(jax.grad(j0))(0.0):.5f}")
    0.76520 -0.50000
    """
    return _j0(x)


@elementwise(_j1)
def j1(x: ArrayLike) -> Array:
    """The Bessel function of the first kind of order 1, on the whole real line.

    >>> print(f"{j1(1.0):.5f} {jax.grad(j1)(0.0):.5f}")
    0.44005 0.50000
    """
    return _j1(x)


@elementwise(_jinc)
def jinc(x: ArrayLike) -> Array:
    """2 J_1(x) / x, the amplitude of the Airy pattern, on the whole real line. It is 1 at 0.

    >>> print(f"{jinc(0.0):.5f} {jax.grad(jax.grad(jinc))(0.0):.5f}")
    1.00000 -0.25000
    """
    return _jinc(x)
