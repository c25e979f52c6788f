"""The sine and cosine of half turns and of radians, for use inside kernels. They give values only."""

from fractions import Fraction
from itertools import pairwise
from math import factorial, pi

import jax.numpy as jnp
from jax import Array

from safefuncs._core.double_word import rounded, split_constant, two_product, two_sum
from safefuncs._core.series import Maclaurin
from safefuncs._core.skipping import WORTH_COMPILING, by_shortcut, when_needed

PI = Fraction(314159265358979323846264338327950288419716939937510, 10**50)

_INVERSE_PI = float(1 / PI), float(1 / PI - Fraction(float(1 / PI)))
_SIN_PI_TAIL = Maclaurin(lambda m: -((-1) ** m) * PI ** (2 * m + 3) / factorial(2 * m + 3))
_SIN_TAIL = Maclaurin(lambda m: Fraction(-((-1) ** m), factorial(2 * m + 3)))
_HALF_PI_CUTS = [Fraction(0), *(Fraction(round(PI * 2**bits), 2 ** (bits + 1)) for bits in (30, 61, 92)), PI / 2]
_HALF_PI_PARTS = [float(b - a) for a, b in pairwise(_HALF_PI_CUTS)]  # the first three have exact multiples
_COS_PI = Maclaurin(lambda m: (-1) ** m * PI ** (2 * m) / factorial(2 * m))


def sin_cos_pi(x: Array, low: Array | None = None) -> tuple[Array, Array]:
    """sin(pi x) and cos(pi x), each with a small relative error. The reduction is exact, and then `low` joins x."""
    turn = x - 2 * jnp.rint(0.5 * x)  # in [-1, 1]
    quadrant = jnp.rint(2 * turn)
    r = turn - 0.5 * quadrant  # in [-1/4, 1/4]
    r = r if low is None else rounded(r) + low
    square = r * r
    sin = r * (pi + square * _SIN_PI_TAIL(square, 1 / 16))
    cos = _COS_PI(square, 1 / 16)
    swapped, sign = abs(quadrant) == 1, 1 - abs(quadrant)
    return jnp.where(swapped, quadrant * cos, sign * sin), jnp.where(swapped, -quadrant * sin, sign * cos)


def sin_cos(x: Array) -> tuple[Array, Array]:
    """sin(x) and cos(x) for |x| up to 4 / eps, and NaN beyond. XLA's own would keep a whole kernel from vectorising."""
    head, tail = split_constant(*_INVERSE_PI, x)
    high, low = two_product(jnp.where(abs(x) <= 4 / float(jnp.finfo(x.dtype).eps), x, jnp.nan), jnp.full_like(x, head))
    return sin_cos_pi(*two_sum(high - 2 * jnp.rint(0.5 * high), low + x * tail))


def sin_cos_anywhere(x: Array) -> tuple[Array, Array]:
    return sin_cos(within_reach(x))


def within_reach(angle: Array) -> Array:
    """The angle, less whole turns if it is over 1 / eps. That rare reduction is left to XLA."""
    beyond = abs(angle) > 1 / float(jnp.finfo(angle.dtype).eps)
    return jnp.where(beyond, when_needed(beyond, lambda: jnp.arctan2(jnp.sin(angle), jnp.cos(angle))), angle)


def sin_nth(k: int, x: Array) -> Array:
    """The k-th derivative of sin(x), for any x. In float64 a polynomial is faster than XLA's, where that is fused."""

    def general() -> Array:
        return sine_nth(k, jnp.sin(x), jnp.cos(x))

    def reduced() -> Array:  # Cody and Waite's method
        half_turns = jnp.rint(x * (1 / pi) + 0.5 * (k % 2))
        r = x
        for part in _HALF_PI_PARTS:
            r = rounded(r - (2 * half_turns - k % 2) * part)
        return parity(half_turns + k // 2) * (r + r * (r * r) * _SIN_TAIL(r * r, 2.5))

    return by_shortcut(abs(x) < 2**20, reduced, general, WORTH_COMPILING) if x.dtype == jnp.float64 else general()


def parity(n: Array) -> Array:
    """(-1)^n, for a whole n given as a float."""
    return 1 - 2 * abs(n - 2 * jnp.rint(0.5 * n))


def sine_nth(k: int, sin: Array, cos: Array) -> Array:
    """The k-th derivative of the sine, given the sine and the cosine."""
    return (sin, cos, -sin, -cos)[k % 4]
