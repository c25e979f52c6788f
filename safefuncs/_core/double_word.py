"""Error-free sums and products, in forms that XLA's rewrites leave intact.

XLA reassociates constants and contracts a product and a sum into an FMA. `rounded` stops the first.
Nothing stops the second, so products are formed from halves whose products are exact either way.
"""

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from safefuncs._core.bits import from_bits, to_bits

Pair = tuple[Array, Array]  # an unevaluated sum, high part first


def rounded(x: Array) -> Array:
    """x, hidden from algebraic simplification at no cost. XLA leaves complex arithmetic as it is."""
    if x.dtype.kind == "c":
        return x
    info = jnp.finfo(x.dtype)
    # A GPU's compiler removes a reduction to x's own format. One to a wider format stays, and changes nothing.
    return lax.reduce_precision(x, info.nexp + 1, info.nmant)


def unrepeated(x: Array) -> Array:
    """x, which XLA stores if it has several uses. That is so of a quotient, and LLVM drops this division by 1.

    XLA would otherwise store a quotient further up, and repeat the rest from its own copy of the argument. That copy
    can have other roundings, and so another exponent or region than the quotient had.
    """
    return rounded(x / jnp.where(x > x, x, 1.0))


def midpoint(a: Array, b: Array) -> Array:
    """(a + b) / 2, in a form that XLA cannot turn into a sum that overflows."""
    return rounded(0.5 * a) + 0.5 * b


def split_constant(high: float, low: float, like: Array) -> tuple[float, float]:
    """The constant high + low as two floats, the first of them exact in the dtype of `like`."""
    head = float(np.asarray(high, like.dtype))
    return head, (high - head) + low


def minus_constant(x: Array, high: float, low: float) -> Array:
    """x - (high + low), with a small relative error however close x is to the constant."""
    head, tail = split_constant(high, low, x)
    return rounded(x - head) - tail


def two_sum(a: Array, b: Array) -> Pair:
    """a + b and its rounding error (Knuth). An operand that is a bare product may be taken unrounded."""
    total = rounded(a + b)
    b_part = rounded(total - a)
    return total, rounded(a - rounded(total - b_part)) + rounded(b - b_part)


def without_low_bits(x: Array, count: int) -> Array:
    """x, truncated. Unlike a rounding, this cannot be undone by contracting x into the next sum."""
    return from_bits(to_bits(x) & -(1 << count))


def leading_power(x: Array) -> Array:
    """The power of two at or below x > 0, or the smallest normal one. Dividing by it is exact."""
    info = jnp.finfo(x.dtype)
    return jnp.maximum(without_low_bits(x, info.nmant), info.tiny)


def halves(x: Array) -> Pair:
    """x as two floats of half its precision each."""
    high = without_low_bits(x, (jnp.finfo(x.dtype).nmant + 2) // 2)
    return high, x - high


def minus_product(a: Array, b: Array, c: Array) -> Array:
    """a - b c, with the product good to one and a half times the precision."""
    (b_high, b_low), (c_high, c_low) = halves(b), halves(c)
    return rounded(a - b_high * c_high) - (b_high * c_low + b_low * c)


def difference_of_products(a: Array, b: Array, c: Array, d: Array) -> Array:
    """a b - c d, with both products good to one and a half times the precision."""
    (a_high, a_low), (b_high, b_low) = halves(a), halves(b)
    return minus_product(a_high * b_high, c, d) + (a_high * b_low + a_low * b)


def two_product(a: Array, b: Array) -> Pair:
    """a * b to twice the precision, barring overflow and underflow (Dekker)."""
    (a_high, a_low), (b_high, b_low) = halves(a), halves(b)
    middle, middle_error = two_sum(a_high * b_low, a_low * b_high)
    total, error = two_sum(a_high * b_high, middle)
    return total, error + (middle_error + a_low * b_low)


def quotient(a: Array, b: Array) -> Array:
    """a / b, for a comparison or a whole result to rest on: if the true quotient is a float, this is that float.

    Plain division is not so. XLA multiplies by the reciprocal of a scalar b, and on CUDA float32 is good to 2 ulp.
    Other quotients are rounded to nearest, except beside a tie. One near underflow is left as the back end gives it.
    """
    info = jnp.finfo(jnp.result_type(a, b))
    lift = 2.0 ** (2 * info.nmant + 2)
    least, most = float(info.tiny) * lift, float(info.max) / 16
    # A common power of two keeps the remainder, and the reciprocal of b, normal numbers.
    unit = jnp.where(jnp.maximum(abs(a), abs(b)) > most, 1 / 16, jnp.ones((), info.dtype))
    unit = jnp.where(jnp.minimum(abs(a), abs(b)) < least, lift, unit)
    top, bottom = rounded(a * unit), rounded(b * unit)
    head, (high, low) = halves(top / bottom)[0], halves(bottom)
    refined = head + (rounded(top - head * high) - head * low) / bottom
    return jnp.where((abs(head) > least) & (abs(head) < jnp.inf), refined, a / b)


def over_small_integer(a: Array, n: int) -> Array:
    """`quotient(a, n)` with no division, for a finite a far from underflow."""
    head = without_low_bits(a * (1 / n), n.bit_length())  # so its product with n is exact
    return head + rounded(a - head * n) * (1 / n)
