"""Dawson's integral F (DLMF 7.2.5), and erfi, which is 2 exp(x^2) F / sqrt(pi).

k <= 2    F = x / (2 x^2 - 1 + S(x^2)), with one rational S on the whole half-line.
          F' = (S - 1) F / x and F'' = -2 S F then have no cancellation in the tail
k > 2     two expansions (expansions.py). Up to x^2 = 2 k the derivative oscillates inside a multiple of
          exp(-x^2 / 2), and from there it falls like a power

Complex arguments are in faddeeva.py.
"""

from functools import cache, partial
from math import ceil, exp, factorial, isqrt, lgamma, log, pi, sqrt

import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from safefuncs._core.double_word import rounded
from safefuncs._core.elementwise import elementwise
from safefuncs._core.series import ByPrecision, to_float
from safefuncs._core.strong_zero import times
from safefuncs._core.tower import Tower, by_dtype
from safefuncs._normal import faddeeva
from safefuncs._normal.expansions import Chebyshev, PowerTail, Precise, spare_digits
from safefuncs._normal.gaussian import exp_square, gaussian_nth
from safefuncs._normal.normal_tables import DAWSON_CORRECTION

_FIT_REACH = ByPrecision(1e4, 1e9)  # in x^2; beyond it two terms of the asymptotic series give S


def _precise_nth(k: int, x: Precise) -> Precise:
    """The k-th derivative, by differentiating F' = 1 - 2 x F."""
    previous = x * x.context.hyp1f1(1, 1.5, -x * x)
    current = 1 - 2 * x * previous
    for j in range(1, k):
        previous, current = current, -2 * (x * current + j * previous)
    return current


@cache
def _expansions(k: int) -> tuple[Chebyshev, int, PowerTail]:
    """The series in x^2 for the oscillating part, its amplitude, and the tail."""
    turn = ceil(4 * sqrt(2 * k)) / 4
    amplitude = isqrt(2 ** (k - 1) * factorial(k - 1))

    def levelled(u: Precise) -> Precise:
        x = turn * ((1 + u) / 2).sqrt()
        with spare_digits(k, x):
            return _precise_nth(k, x) * x.context.exp(x * x / 2) / (amplitude if k % 2 else amplitude * x)

    tail = PowerTail(partial(_precise_nth, k), turn, exp((lgamma(k + 1) - log(2)) / (k + 1)), 0, k + 1)
    return Chebyshev(levelled, k), amplitude, tail


def _high_order(k: int, x: Array) -> Array:
    series, amplitude, tail = _expansions(k)
    near = series(x * x * (2 / tail.start**2) - 1) * exp_square(x, -0.5)
    near, far = times(near if k % 2 else near * x, to_float(amplitude, x.dtype)), tail(abs(x))
    return jnp.where(abs(x) < tail.start, near, far if k % 2 else far * jnp.sign(x))


def _dawsn_nth(k: int, x: Array) -> Array:
    if k > 2:
        return _high_order(k, x)
    square = x * x
    correction = DAWSON_CORRECTION(x)(jnp.minimum(square, _FIT_REACH(x)))
    if k:
        correction = jnp.where(square < _FIT_REACH(x), correction, -(1 + 2.5 / square) / square)
    rest = rounded(correction - 1)
    value, slope = 1 / (2 * x + rest / x), rest / (2 * square + rest)
    return (value, slope, -2 * correction * value)[k]


def _erfi_nth(k: int, x: Array) -> Array:
    if k:
        return gaussian_nth(k - 1, x, 1, 2 / sqrt(pi))
    half = exp_square(x, 0.5)
    return jnp.where(jnp.isinf(half), x * jnp.inf, rounded(_dawsn_nth(0, x) * (2 / sqrt(pi)) * half) * half)


_dawsn, _erfi = Tower(by_dtype(_dawsn_nth, faddeeva.dawsn_nth)), Tower(by_dtype(_erfi_nth, faddeeva.erfi_nth))


@elementwise(_erfi, on_complex=True)
def erfi(x: ArrayLike) -> Array:
    """The imaginary error function, -i erf(i x), for real or complex x.

    >>> print(f"{erfi(2.0):.4f}")
    18.5648
    """
    return _erfi(x)


@elementwise(_dawsn, on_complex=True)
def dawsn(x: ArrayLike) -> Array:
    """Dawson's integral, exp(-x^2) times the integral of exp(t^2) from 0 to x, for real or complex x.

    >>> print(f"{jax.grad(dawsn)(1e4):.4e}")
    -5.0000e-09
    """
    return _dawsn(x)
