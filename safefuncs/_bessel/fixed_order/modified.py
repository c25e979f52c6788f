"""The modified Bessel functions I_0 and I_1, plain and scaled by exp(-|x|).

I_1 is the derivative of I_0, so the two share one sequence of derivatives, indexed by k:

    |x| < max(k, 1)    the Maclaurin series (DLMF 10.25.2), whose terms are all positive
    otherwise          the scaled functions of `scaled.py`, then Bessel's equation differentiated k - 2 times,
                       which is a stable recurrence for |x| > k
"""

from fractions import Fraction
from functools import cache, partial
from math import comb, factorial

import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from safefuncs._bessel.fixed_order.scaled import scaled_nth
from safefuncs._core.double_word import rounded
from safefuncs._core.elementwise import elementwise
from safefuncs._core.exponentials import scaled_exp
from safefuncs._core.series import Maclaurin
from safefuncs._core.tower import Tower


@cache
def _series(k: int, scale: int) -> Maclaurin:
    """The k-th derivative of I_0 in powers of x / scale, so that no coefficient underflows."""

    def coefficient(m: int) -> Fraction:
        n = m + k
        return Fraction(0 if n % 2 else comb(n, n // 2) * scale**m, 2**n * factorial(m))

    return Maclaurin(coefficient)


def i0_nth(k: int, x: Array) -> Array:
    """The k-th derivative of I_0."""
    size, radius = abs(x), max(k, 1)
    scaled = [scaled_nth(order, 0, size) for order in (0, 1)]
    for j in range(k - 1):
        scaled.append(scaled[j] - ((j + 1) * scaled[j + 1] - (j * scaled[j - 1] if j else 0)) / size)
    exponential, _, held_back = scaled_exp(size)  # exp(x) overflows before I_0(x) does
    far = rounded(scaled[k] * exponential) * held_back
    far = jnp.where(size == jnp.inf, size, far)
    scale = min(2 ** radius.bit_length() // 2, 64)
    near = _series(k, scale)(x * (1 / scale), radius / scale)
    return jnp.where(size < radius, near, jnp.copysign(far, x) if k % 2 else far)


def _scaled_on_the_line(order: int, k: int, x: Array) -> Array:
    value = scaled_nth(order, k, abs(x))
    return value * jnp.sign(x) if (order + k) % 2 else value


_i0, _i1 = Tower(i0_nth), Tower(lambda k, x: i0_nth(k + 1, x))
_i0e, _i1e = (Tower(partial(_scaled_on_the_line, order)) for order in (0, 1))


@elementwise(_i0)
def i0(x: ArrayLike) -> Array:
    """The modified Bessel function of the first kind of order 0, on the whole real line.

    >>> print(f"{i0(1.0):.5f} {jax.grad(jax.grad(i0))(0.0):.5f}")
    1.26607 0.50000
    """
    return _i0(x)


@elementwise(_i1)
def i1(x: ArrayLike) -> Array:
    """The modified Bessel function of the first kind of order 1, on the whole real line.

    >>> print(f"{i1(1.0):.5f} {jax.grad(i1)(0.0):.5f}")
    0.56516 0.50000
    """
    return _i1(x)


@elementwise(_i0e)
def i0e(x: ArrayLike) -> Array:
    """exp(-|x|) I_0(x), on the whole real line.

    It has a kink at 0, where its odd derivatives jump and are given as 0.

    >>> print(f"{i0e(1e6):.4e} {jax.grad(i0e)(1e6):.4e}")
    3.9894e-04 -1.9947e-10
    """
    return _i0e(x)


@elementwise(_i1e)
def i1e(x: ArrayLike) -> Array:
    """exp(-|x|) I_1(x), on the whole real line.

    At 0 its slope is 1/2, and its even derivatives jump and are given as 0.

    >>> print(f"{i1e(1e6):.4e} {jax.grad(i1e)(0.0):.4f}")
    3.9894e-04 0.5000
    """
    return _i1e(x)
