"""exp and expm1 from one polynomial, for use inside kernels.

With t = n log(2) + r and |r| <= log(2) / 2, exp(t) = 2^n (1 + expm1(r)). Part of a large 2^n is handed back
separately, so that a caller can divide before anything overflows.
"""

from fractions import Fraction
from math import factorial, log, sqrt
from typing import NamedTuple

import jax.numpy as jnp
from jax import Array

from safefuncs._core import accurate
from safefuncs._core.bits import binade, from_bits, mantissa, normalised_bits, to_bits
from safefuncs._core.compiling import always_jit, inlined, stored
from safefuncs._core.double_word import Pair, halves, rounded
from safefuncs._core.factors import times_each
from safefuncs._core.kernel_tables import EXPM1_TAIL
from safefuncs._core.series import Maclaurin, split_horner

_EXPM1_SERIES = Maclaurin(lambda m: Fraction(1, factorial(m + 2)))
EXPREL_SERIES = Maclaurin(lambda m: Fraction(1, factorial(m + 1)))  # expm1(x) / x
LOG2_HEAD = 45426 / 2**16  # short enough that its products with an exponent are exact
LOG2_TAIL = 1.4286068203094173e-06


class ScaledExp(NamedTuple):
    """exp(t) = exp * held_back and exp(t) - 1 = expm1 * held_back.

    `held_back` is 1 until exp(t) reaches the 3/4 power of the largest float, and is inf from its 7/4 power.
    """

    exp: Array
    expm1: Array
    held_back: Array


def expm1_near(x: Array) -> Array:
    """exp(x) - 1, for |x| <= 0.7."""
    return x + x * x * _EXPM1_SERIES(x, 0.7)


def expm1(x: Array) -> Array:
    """exp(x) - 1."""
    return jnp.where(abs(x) < 0.7, jnp.where(x == 0, x, expm1_near(x)), accurate.exp(x) - 1)


def expm1_reduced(r: Array) -> Array:
    """exp(r) - 1, for |r| <= log(2) / 2."""
    return r + r * r * split_horner(EXPM1_TAIL(r).numerator, r)


def _lowest(like: Array) -> float:
    return (1 - jnp.finfo(like.dtype).maxexp) * log(2)


def _reduce(t: Array, parts: Pair | None = None) -> tuple[Array, Array]:
    """The exponent field of 2^n, which is 0 where that underflows, and expm1(r).

    `parts` give t more exactly, and it must not be below `_lowest` then.
    """
    info = jnp.finfo(t.dtype)
    bias = info.maxexp - 1
    t = t if parts else jnp.where(t < _lowest(t), _lowest(t), t)
    # The sum rounds n to an integer and leaves it in the low bits, with no slow conversion.
    offset = float(2**info.nmant + bias)
    shifted = rounded(t * (1 / log(2)) + offset)
    n = rounded(shifted - offset)
    if parts:
        r = rounded(parts[0] - n * LOG2_HEAD) + rounded(parts[1] - n * LOG2_TAIL)
    else:
        r = rounded(t - n * LOG2_HEAD) - n * LOG2_TAIL
    return mantissa(to_bits(shifted)), expm1_reduced(r)


def _power_of_two(field: Array, like: Array) -> Array:
    return from_bits(field << jnp.finfo(like.dtype).nmant)


def _assemble(field: Array, change: Array) -> tuple[Array, Array]:
    scale = _power_of_two(field, change)
    # Unless it is fused with a sum, scale * change can underflow where the exponential does not.
    return scale * rounded(1 + change), scale * change + rounded(scale - 1)


@always_jit  # a kernel may ask several times, and it is then traced once
@inlined
def exp_and_expm1_by_polynomial(t: Array) -> tuple[Array, Array]:
    """exp(t) and exp(t) - 1, for a t at which they are at most half the largest float."""
    return _assemble(*_reduce(t))


def exp_negative(t: Array) -> Array:
    """exp(t), for t <= 0."""
    return exp_and_expm1_by_polynomial(t)[0]


def exp_negative_square(x: Array, factor: float) -> Array:
    """exp(factor x^2), for a factor that is minus a power of two. The square is held in two floats."""
    limit = sqrt(_lowest(x) / factor)
    x = jnp.where(abs(x) > limit, limit, abs(x))
    high, low = halves(x)
    return _assemble(*_reduce(factor * x * x, (factor * high * high, factor * low * (x + high))))[0]


def binary_exponent(size: Array) -> Array:
    """floor(log2(size)) as a float, cut so that 2 to that power and to its negative are both normal. It is 0 at 0.

    It is stored. Worked out again with other roundings, a size beside a power of two would give its users other units.
    """
    tiny = float(jnp.finfo(size.dtype).tiny)
    return stored(jnp.where(size > 0, rounded(binade(normalised_bits(jnp.clip(size, tiny, 1 / tiny)))), 0))


def power_of_two(exponent: Array) -> Array:
    """2^exponent for a whole exponent, given as a float. It underflows to 0, and stops short of overflow."""
    info = jnp.finfo(exponent.dtype)
    bias = info.maxexp - 1
    return _power_of_two(mantissa(to_bits(jnp.clip(exponent, -bias, bias) + float(2**info.nmant + bias))), exponent)


def times_power_of_two(x: Array, exponent: Array) -> Array:
    """x 2^exponent for a whole exponent of any size, given as a float. Unlike `jnp.ldexp` it takes no `pow`."""
    info = jnp.finfo(x.dtype)
    limit = 3 * (info.maxexp - 4)  # more than the ratio of any two floats
    exponent = jnp.clip(exponent, -limit, limit)
    third = jnp.trunc(exponent * (1 / 3))
    for part in (third, third, exponent - 2 * third):
        field = mantissa(to_bits(part + float(2**info.nmant + info.maxexp - 1)))
        x = rounded(x * _power_of_two(field, x))
    return x


def scaled_exp(t: Array) -> ScaledExp:
    """exp(t) and exp(t) - 1, for any real t."""
    top = jnp.finfo(t.dtype).maxexp
    kept = 3 * top // 4
    field, change = _reduce(jnp.where(t > (kept + top) * log(2), (kept + top) * log(2), t))
    head = jnp.minimum(field, kept + top - 1)
    return ScaledExp(*_assemble(head, change), _power_of_two(field - head + (top - 1), t))


def exp_over_power(t: Array, n: int, factor: Array) -> Array:
    """factor exp(t) / t^n for |t| >= 1, which overflows only when the result does."""
    pieces = 2 ** (n // 12).bit_length()  # the n-th power then fits within what each holds back
    piece, inverse = scaled_exp(t * (1 / pieces)), 1 / t
    root = times_each(piece.exp, [1] * (n // pieces), inverse)
    result = times_each(root * factor, [1] * (n % pieces), inverse)
    for _ in range(pieces - 1):
        result = result * rounded(root * piece.held_back)
    return jnp.where(jnp.isinf(piece.held_back), factor, result) * piece.held_back
