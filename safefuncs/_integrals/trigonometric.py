"""The sine and cosine integrals, and their hyperbolic forms (DLMF 6.2).

    Si, Ci, real      |x| < 3      the power series (DLMF 6.6.5, 6.6.6)
                      otherwise    fits of the auxiliary functions f and g (DLMF 6.2.19, 6.2.20)
    Shi, Chi, real                 the power series, whose terms are positive, until both are Ei / 2
    complex           |z| < 3      the power series
                      otherwise    E_1 at z and -z (DLMF 6.5.5, 6.5.6)

As in SciPy, Ci and Chi of a real x < 0 are their real parts. Derivatives are elementary.
"""

from fractions import Fraction
from math import factorial, pi

import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from safefuncs._core import complex_plane as plane
from safefuncs._core.elementwise import elementwise
from safefuncs._core.series import EULER
from safefuncs._core.tower import Tower
from safefuncs._core.trigonometry import sin_cos_anywhere, sine_nth
from safefuncs._elementary.removable.exponential import sinhc_nth
from safefuncs._elementary.sinc import sin_over_z_nth
from safefuncs._integrals.exponential import ASYMPTOTIC_FROM, CANCELS_FROM, asymptotic_ei, exp1_complex, exp_over_z_nth
from safefuncs._methods import integral_tables as tables
from safefuncs._methods.removable_series import SeriesFamily, quotient_nth, rounds_away
from safefuncs._methods.split_exponentials import times_exp

# The sum of (sign z^2)^m / (n n!) for n = 2 m + first.
_SERIES = SeriesFamily(lambda m, sign, first: Fraction(sign**m, (2 * m + first) * factorial(2 * m + first)))


def _series(z: Array, radius: float, sign: int) -> tuple[Array, Array]:
    square, logarithm = z * z, plane.log(z if plane.is_complex(z) else abs(z))
    return z * _SERIES(square, radius**2, sign, 1), (logarithm + float(EULER)) + sign * square * _SERIES(
        square, radius**2, sign, 2
    )


def _integrands_nth(k: int, z: Array) -> tuple[Array, Array]:
    """The k-th derivatives of sin(z) / z and cos(z) / z."""
    sin, cos = plane.damped_sin_cos(plane.turn_anywhere(z.real), z.imag) if plane.is_complex(z) else sin_cos_anywhere(z)
    first = sin_over_z_nth(k, z, sin, cos) if k else jnp.where(rounds_away(z), 1, sin / z)
    pair = first, quotient_nth([sine_nth(j + 1, sin, cos) for j in range(k + 1)], z)
    sine, cosine = (jnp.where(jnp.isinf(z.real), 0, each) for each in pair)
    if plane.is_complex(z):
        sine, cosine = times_exp(sine, abs(z.imag)), times_exp(cosine, abs(z.imag))
    if k >= CANCELS_FROM:
        halves = plane.quarter_turned(_cosh_over_z_nth(k, plane.times_i(plane.as_complex(z))), k + 1)
        cosine = jnp.where((abs(z) < k) & (abs(z) > 1), halves if plane.is_complex(z) else halves.real, cosine)
    return sine, cosine


def _cosh_over_z_nth(k: int, z: Array) -> Array:
    return 0.5 * exp_over_z_nth(k, z, 1) + 0.5 * exp_over_z_nth(k, z, -1)


def _complex_shichi(z: Array, quarter_turns: Array | int = 0) -> tuple[Array, Array]:
    """Shi(z), and Chi(z) less so many times i pi / 2."""
    sign = plane.sign_of(z.real)
    right = plane.stretched(z, sign)
    decaying, growing = exp1_complex(jnp.stack([right, -right]))
    side = plane.sign_of(right.imag)
    shi, chi = plane.stretched(decaying - growing, 0.5), plane.stretched(decaying + growing, -0.5)
    shi = plane.stretched(plane.complex_of(shi.real, shi.imag + side * (pi / 2)), sign)
    return shi, plane.complex_of(chi.real, chi.imag + (plane.sign_of(z.imag) - quarter_turns) * (pi / 2))


def _in_the_plane(z: Array, sign: int, far: tuple[Array, Array]) -> tuple[Array, ...]:
    near = plane.squared_modulus(z) < tables.SICI_FROM**2
    return tuple(jnp.where(near, *both) for both in zip(_series(z, tables.SICI_FROM, sign), far))


@Tower
def _sici(k: int, x: Array) -> tuple[Array, ...]:
    if k:
        return _integrands_nth(k - 1, x)
    if plane.is_complex(x):
        side = plane.sign_of(x.imag)
        shi, ci = _complex_shichi(plane.times_i(x, -side), -side)
        return _in_the_plane(x, -1, (plane.times_i(shi, side), ci))
    size = abs(x)
    inverse, (sin, cos) = 1 / size, sin_cos_anywhere(jnp.where(size == jnp.inf, 0, size))
    square = inverse * inverse
    f, g = inverse * (1 + tables.SICI[0](x)(square)), square * tables.SICI[1](x)(square)
    far = plane.sign_of(x) * (pi / 2 - (f * cos + g * sin)), jnp.where(x == -jnp.inf, jnp.nan, f * sin - g * cos)
    return _in_the_plane(x, -1, far)


@Tower
def _shichi(k: int, x: Array) -> tuple[Array, ...]:
    if plane.is_complex(x):
        if not k:
            return _in_the_plane(x, 1, _complex_shichi(x))
        sine, cosine = _integrands_nth(k - 1, plane.times_i(x))
        return plane.quarter_turned(sine, k - 1), plane.quarter_turned(cosine, k)
    size = abs(x)
    if k:
        decay = plane.exp(-2 * size)
        factor = quotient_nth([0.5 + 0.5 * (-1) ** j * decay for j in range(k)], size)
        cosine = jnp.where(size == jnp.inf, size, times_exp(factor, size))
        if k > CANCELS_FROM:
            cosine = jnp.where(size < k, _cosh_over_z_nth(k - 1, size), cosine)
        return sinhc_nth(k - 1, x), plane.sign_of(x) * cosine if k % 2 else cosine
    (shi, chi), far = _series(x, ASYMPTOTIC_FROM(x), 1), asymptotic_ei(size, 0.5)
    near = size < ASYMPTOTIC_FROM(x)
    return jnp.where(near, shi, plane.sign_of(x) * far), jnp.where(near, chi, far)


@elementwise(_sici, on_complex=True, results=2)
def sici(x: ArrayLike) -> tuple[Array, Array]:
    """Si(x) and Ci(x), the integrals of sin(x) / x and cos(x) / x, for real or complex x.

    For a real x < 0, Ci is its real part, Ci(-x). For a complex x its cut is the negative axis.

    >>> print(*(f"{y:.5f}" for y in sici(2.0)))
    1.60541 0.42298
    """
    return _sici(x)


@elementwise(_shichi, on_complex=True, results=2)
def shichi(x: ArrayLike) -> tuple[Array, Array]:
    """Shi(x) and Chi(x), the integrals of sinh(x) / x and cosh(x) / x, with the conventions of `sici`.

    >>> print(*(f"{y:.5f}" for y in shichi(2.0)))
    2.50157 2.45267
    """
    return _shichi(x)
