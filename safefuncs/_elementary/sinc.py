"""sinc(x) = sin(pi x) / (pi x), and its derivatives.

With z = pi x, the k-th derivative of sin(z) / z is the integral of t^k cos(z t + k pi / 2) over [0, 1].

    k = 0              the Maclaurin series, in the offset of x from the nearest integer
    k <= 2, |z| < 2    the Maclaurin series, differentiated k times
    |z| < k + 1        for higher k, that series would lose exp(|z|). The integral is a Kummer function, and after
                       Kummer's transformation (DLMF 13.2.39) its Maclaurin series has shrinking terms
    otherwise          the recurrence from differentiating z f(z) = sin(z), which is stable for |z| > k
"""

from fractions import Fraction
from functools import cache
from math import factorial, perm, pi

import jax.numpy as jnp
from jax import Array, lax
from jax.typing import ArrayLike

from safefuncs._core.double_word import rounded
from safefuncs._core.elementwise import elementwise
from safefuncs._core.exponentials import expm1
from safefuncs._core.factors import times_constant
from safefuncs._core.series import Maclaurin
from safefuncs._core.tower import Tower
from safefuncs._core.trigonometry import PI, sin_cos_pi
from safefuncs._methods.split_exponentials import times_exp

_SINC = Maclaurin(lambda m: (-PI * PI) ** m / factorial(2 * m + 1))  # in powers of x^2
_SIN_OVER_Z = Maclaurin(lambda m: Fraction((-1) ** (m // 2) * (1 - m % 2), factorial(m + 1)))


@cache
def _kummer_part(k: int, parity: int) -> Maclaurin:
    """The even or odd part of 1F1(1; k + 2; i z), in powers of (z / (k + 1))^2 so that none overflows."""

    def coefficient(m: int) -> Fraction:
        power = 2 * m + parity
        return Fraction((-1) ** m * (k + 1) ** power, perm(k + 1 + power, power))

    return Maclaurin(coefficient)


def sin_over_z_nth(k: int, z: Array, sin: Array, cos: Array) -> Array:
    """The k-th derivative of sin(z) / z, for k > 0. For complex z it is linear in the given sin(z) and cos(z)."""
    sin_nth = (sin, cos, -sin, -cos)
    if k <= 2 and not jnp.iscomplexobj(z):
        radius, near = 2, _SIN_OVER_Z(z, 2, k)
    else:
        radius, scaled = k + 1, z * (1 / (k + 1))
        even, odd = (_kummer_part(k, parity)(scaled * scaled, 1) for parity in (0, 1))
        near = (sin_nth[(k + 1) % 4] * even + sin_nth[k % 4] * scaled * odd) * (1 / (k + 1))
    inverse = 1 / z
    far = sin * inverse
    for j in range(1, k + 1):
        far = (sin_nth[j % 4] - j * far) * inverse
    return jnp.where(abs(z) < radius, near, far)


def sinc_nth(k: int, x: Array) -> Array:
    if k == 0:
        x = abs(x)
        nearest = jnp.rint(x)
        offset = x - nearest
        signed = jnp.where(jnp.rint(0.5 * nearest) == 0.5 * nearest, offset, nearest - x)
        result = _SINC(offset * offset, 1 / 4) * jnp.where(nearest == 0, 1, signed / x)
    else:
        result = times_constant(sin_over_z_nth(k, rounded(pi * x), *sin_cos_pi(x)), PI**k)
    return jnp.where(jnp.isinf(x), 0, result)


def _complex_nth(k: int, x: Array) -> Array:
    # exp(pi |Im x|) is factored out and restored in two halves, so nothing overflows before the result.
    height = pi * abs(x.imag)
    decay = expm1(-2 * height)
    cosh, sinh = 1 + 0.5 * decay, -0.5 * decay * jnp.sign(x.imag)
    real_sin, real_cos = sin_cos_pi(x.real)
    sin, cos = lax.complex(real_sin * cosh, real_cos * sinh), lax.complex(real_cos * cosh, -real_sin * sinh)
    z = pi * x
    scaled = sin_over_z_nth(k, z, sin, cos) if k else sin / z
    real, imag = (times_exp(times_constant(part, PI**k), height) for part in (scaled.real, scaled.imag))
    result = jnp.where(jnp.isinf(x.real) & jnp.isfinite(x.imag), 0, lax.complex(real, imag))
    return result if k else jnp.where(abs(x) < 0.5, _SINC(x * x, 1 / 4), result)


@Tower
def _sinc(k: int, x: Array) -> Array:
    return _complex_nth(k, x) if jnp.iscomplexobj(x) else sinc_nth(k, x)


@elementwise(_sinc, on_complex=True)
def sinc(x: ArrayLike, /) -> Array:
    """The normalised sinc function, sin(pi x) / (pi x), for real or complex x.

    It is 1 at 0, and exactly 0 at the other integers and at the infinities.

    >>> print(f"{jax.grad(jax.grad(sinc))(0.0):.5f}")
    -3.28987
    """
    return _sinc(x)
