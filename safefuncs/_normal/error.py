"""erf, erfc and erfcx.

    erfcx   x >= 0    1 / (sqrt(pi) x + R(x)), with one rational R on the whole half-line
            x < 0     2 exp(x^2) - erfcx(-x)
    erfc              exp(-x^2) erfcx(|x|), taken from 2 for x < 0
    erf               z / sqrt(1 + z^2) for z = x R(x^2), which damps the errors of z and never passes 1

The derivatives of erf are Hermite functions (DLMF 7.10.1), and those of erfcx are moments of the Mills ratio.
Complex arguments are in faddeeva.py.
"""

import jax.numpy as jnp
from jax import Array, lax
from jax.typing import ArrayLike

from safefuncs._core.double_word import rounded
from safefuncs._core.elementwise import elementwise
from safefuncs._core.tower import Tower, by_dtype
from safefuncs._normal import faddeeva
from safefuncs._normal.gaussian import (
    decaying_fit,
    exp_square,
    gaussian_nth,
    moment_tail,
    relative_decaying_fit,
)
from safefuncs._normal.normal_tables import ERF_SATURATES, ERF_TANGENT, ERFCX_CORRECTION

SQRT_PI = 1.772453850905516
_TWO_OVER_SQRT_PI = 1.1283791670955126


def erfcx_divisor(x: Array) -> Array:
    """1 / erfcx(x), for x >= 0."""
    return SQRT_PI * x + decaying_fit(ERFCX_CORRECTION, x)


def erfcx_nth(k: int, x: Array) -> Array:
    """The k-th derivative of erfcx."""
    size = abs(x)
    if k == 0:
        falling = 1 / erfcx_divisor(size)
    elif k == 1:
        rest = relative_decaying_fit(ERFCX_CORRECTION, size)
        falling = _TWO_OVER_SQRT_PI * rest / (SQRT_PI * size + rest)
    else:
        falling = moment_tail(k, True)(size)
    return jnp.where(x < 0, gaussian_nth(k, x, 1, 2.0) - falling, -falling if k % 2 else falling)


def erfc_nth(k: int, x: Array) -> Array:
    """The k-th derivative of erfc."""
    if k:
        return gaussian_nth(k - 1, x, -1, -_TWO_OVER_SQRT_PI)
    tail = exp_square(x, -1) / erfcx_divisor(abs(x))
    return jnp.where(x < 0, 2 - tail, tail)


def erf_nth(k: int, x: Array) -> Array:
    """The k-th derivative of erf."""
    if k:
        return gaussian_nth(k - 1, x, -1, _TWO_OVER_SQRT_PI)
    x = jnp.clip(x, -ERF_SATURATES(x), ERF_SATURATES(x))
    z = x * ERF_TANGENT(x)(x * x)
    return lax.platform_dependent(x, z / rounded(jnp.sqrt(1 + z * z)), cpu=lambda _, erf: erf, default=_held_to_one)


def _held_to_one(x: Array, erf: Array) -> Array:
    """Unless division is correctly rounded, z / z can fall on either side of 1."""
    return jnp.clip(jnp.where(abs(x) == ERF_SATURATES(x), x, erf), -1, 1)


_erf = Tower(by_dtype(erf_nth, faddeeva.erf_nth))
_erfc = Tower(by_dtype(erfc_nth, faddeeva.erfc_nth))
_erfcx = Tower(by_dtype(erfcx_nth, faddeeva.erfcx_nth))


@elementwise(_erf, on_complex=True)
def erf(x: ArrayLike) -> Array:
    """The error function, 2 / sqrt(pi) times the integral of exp(-t^2) from 0 to x, for real or complex x.

    >>> print(f"{erf(0.5):.6f}")
    0.520500
    """
    return _erf(x)


@elementwise(_erfc, on_complex=True)
def erfc(x: ArrayLike) -> Array:
    """1 - erf(x), for real or complex x, with a small relative error until it underflows.

    >>> print(f"{erfc(9.0):.5e}")
    4.13703e-37
    """
    return _erfc(x)


@elementwise(_erfcx, on_complex=True)
def erfcx(x: ArrayLike) -> Array:
    """exp(x^2) erfc(x), for real or complex x. It is +inf at -inf, and falls to 0 like 1 / (sqrt(pi) x).

    >>> print(f"{jax.grad(erfcx)(1e4):.4e}")
    -5.6419e-09
    """
    return _erfcx(x)
