"""The Fresnel integrals S and C (DLMF 7.2.7, 7.2.8).

    |z| < 5/4     the power series (DLMF 7.6.4, 7.6.6)
    real x        fits of the auxiliary functions f and g (DLMF 7.5.3, 7.5.4). The phase x^2 / 2 is held in two floats
    complex z     erf on the two diagonals (DLMF 7.5.8)

The derivatives of exp(i pi z^2 / 2) are Hermite's recurrence, whose two parts are kept apart.
"""

from fractions import Fraction
from math import factorial, pi, sqrt

import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from safefuncs._core import complex_plane as plane
from safefuncs._core.double_word import two_product, two_sum
from safefuncs._core.elementwise import elementwise
from safefuncs._core.series import Maclaurin
from safefuncs._core.tower import Tower
from safefuncs._core.trigonometry import PI, sin_cos_pi
from safefuncs._methods import integral_tables as tables
from safefuncs._methods.split_exponentials import computed_turn, times_exp
from safefuncs._normal.faddeeva import erf_nth


def _series(first: int) -> Maclaurin:
    """In z^4, after the power 2 first + 1."""
    return Maclaurin(
        lambda m: (-1) ** m * (PI / 2) ** (2 * m + first) / Fraction(factorial(2 * m + first) * (4 * m + 2 * first + 1))
    )


_SINE, _COSINE = _series(1), _series(0)


def _sin_cos(x: Array) -> tuple[Array, Array]:
    """Of pi x^2 / 2. From 2 / eps on, x is even, and so the phase is a whole number of turns."""
    x = jnp.minimum(abs(x), 2 / float(jnp.finfo(x.dtype).eps))
    high, low = (part - 2 * jnp.rint(0.5 * part) for part in two_product(x, 0.5 * x))
    return sin_cos_pi(*two_sum(high, low))


def _integrands_nth(k: int, z: Array) -> tuple[Array, Array]:
    if plane.is_complex(z):
        angle = (pi / 2) * z * z
        sin, cos = plane.damped_sin_cos(computed_turn(angle.real), angle.imag)
    else:
        sin, cos = _sin_cos(z)
    below = (sin, cos)
    for j in range(k):
        below, (sin, cos) = (sin, cos), (pi * (z * cos + j * below[1]), -pi * (z * sin + j * below[0]))
    if plane.is_complex(z):
        return times_exp(sin, abs(angle.imag)), times_exp(cos, abs(angle.imag))
    return jnp.where(jnp.isinf(z), jnp.nan, sin), jnp.where(jnp.isinf(z), jnp.nan, cos)


@Tower
def _fresnel(k: int, z: Array) -> tuple[Array, ...]:
    if k:
        return _integrands_nth(k - 1, z)
    if plane.is_complex(z):
        diagonals = jnp.stack([z * (1 + 1j), z * (1 - 1j)]) * (sqrt(pi) / 2)
        upper, lower = erf_nth(0, diagonals)
        far = upper * (0.25 + 0.25j) + lower * (0.25 - 0.25j), upper * (0.25 - 0.25j) + lower * (0.25 + 0.25j)
    else:
        (sin, cos), inverse = _sin_cos(z), 1 / abs(z)
        t = (2 / pi) * inverse * inverse
        f, g = 1 + tables.FRESNEL[0](z)(t * t), t * tables.FRESNEL[1](z)(t * t)
        sign, size = plane.sign_of(z), inverse * (1 / pi)
        far = sign * (0.5 - size * (f * cos + g * sin)), sign * (0.5 + size * (f * sin - g * cos))
    square, reach = z * z, tables.FRESNEL_FROM**4
    near = z * square * _SINE(square * square, reach), z * _COSINE(square * square, reach)
    return tuple(jnp.where(plane.squared_modulus(z) < tables.FRESNEL_FROM**2, *both) for both in zip(near, far))


@elementwise(_fresnel, on_complex=True, results=2)
def fresnel(x: ArrayLike) -> tuple[Array, Array]:
    """S(x) and C(x), the integrals of sin(pi t^2 / 2) and cos(pi t^2 / 2) from 0 to x, for real or complex x.

    >>> print(*(f"{y:.5f}" for y in fresnel(2.0)))
    0.34342 0.48825
    """
    return _fresnel(x)
