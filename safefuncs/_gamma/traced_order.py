"""Values of polygamma(n, x) for a traced n >= 1, from the Hurwitz sums of `hurwitz` with s = n + 1.

`pow` does not vectorise, so each sum is its first term, Gamma(s) / x^s, times a sum of ratios to that term.

    the first term                   Stirling's formula (DLMF 5.11.3), with the binary exponent kept apart
    a ratio that can be near 1       exp and log
    a ratio of at most 1/3           repeated squaring, for the few s at which it counts
"""

from math import e, factorial, log, pi

import jax.numpy as jnp
from jax import Array

from safefuncs._core.compiling import stored
from safefuncs._core.double_word import rounded
from safefuncs._core.exponentials import exp_negative, times_power_of_two
from safefuncs._core.logarithms import arctanh_less_linear, log_positive, split_binade
from safefuncs._core.series import ByPrecision, bernoulli
from safefuncs._gamma.hurwitz import polygamma_of_sums
from safefuncs._gamma.stirling import stirling_remainder_nth_from_half

# A direct term costs far more here than a term of the tail, so the tail starts early.
_DIRECT_TERMS = ByPrecision(3, 6)
_TAIL_TERMS = ByPrecision(5, 13)
_SQUARINGS = ByPrecision(4, 6)  # 3^-s is below the rounding error once s has more bits than this


def polygamma_traced(n: Array, x: Array) -> Array:
    """`polygamma_real` for an array of orders."""
    s, sign = n + 1, jnp.where(n == 2 * jnp.rint(0.5 * n), -jnp.ones_like(x), 1)
    offset = x - jnp.rint(x)
    periodic = _over_all_poles(s, sign, abs(offset))
    mirrored = _hurwitz(s, jnp.where(x < 0, 1 - x, abs(x)))
    return polygamma_of_sums(sign, x, jnp.where((sign < 0) & (offset > 0), -periodic, periodic), mirrored)


def _hurwitz(s: Array, x: Array) -> Array:
    """Gamma(s) times the sum over j >= 0 of (x + j)^-s, for x >= 0."""
    inverse, count = rounded(1 / x), _DIRECT_TERMS(x)
    total = _ratio(s, count * inverse) * _tail(s, x + count)
    for j in reversed(range(1, count)):
        total = total + _ratio(s, j * inverse)
    return jnp.where(x == jnp.inf, 0, _times_first_term(1 + total, s, x))


def _over_all_poles(s: Array, sign: Array, t: Array) -> Array:
    """Gamma(s) times the sum over all integers j of (t + j)^-s, for 0 <= t <= 1/2 and sign = (-1)^s."""
    count = _DIRECT_TERMS(t)

    def from_second_pole(first: Array) -> Array:
        total = _small_power(t / (first + count), s) * _tail(s, first + count)
        for j in reversed(range(1, count)):
            total = total + _small_power(t / (first + j), s)
        return total

    rest = jnp.where(s < 2 ** _SQUARINGS(t), from_second_pole(t) + sign * from_second_pole(1 - t), 0)
    total = rounded(1 + sign * _ratio(s, (1 - 2 * t) / t)) + rest
    return jnp.where((sign < 0) & (t == 0.5), 0, _times_first_term(total, s, t))


def _ratio(s: Array, gap: Array) -> Array:
    """(1 + gap)^-s."""
    return exp_negative(-s * log_positive(1 + gap))


def _small_power(base: Array, s: Array) -> Array:
    """base^s, for s below 2^_SQUARINGS."""
    result = jnp.ones_like(base)
    for bit in reversed(range(_SQUARINGS(base))):
        is_set = s >= 2**bit
        s, result = jnp.where(is_set, s - 2**bit, s), result * result
        result = jnp.where(is_set, result * base, result)
    return result


def _tail(s: Array, x: Array) -> Array:
    """The sum over j >= 0 of (x + j)^-s, over its first term. It diverges only where that term is negligible."""
    inverse = rounded(1 / x)
    series = jnp.zeros_like(x)
    for j in range(_TAIL_TERMS(x), 0, -1):
        step = (s + (2 * j - 1)) * (s + 2 * j) * (inverse * inverse)
        series = series * step + float(bernoulli(2 * j) / factorial(2 * j))
    return x / (s - 1) + jnp.clip(0.5 + s * inverse * series, -1e30, 1e30)


def _times_first_term(factor: Array, s: Array, x: Array) -> Array:
    """factor Gamma(s) / x^s, which overflows or underflows only when the result does."""
    # The exponent and the mantissa go to different passes, which must read the same x.
    (top_binade, top), (binade, bottom) = split_binade(s * (1 / e)), split_binade(stored(x))
    u = (top - bottom) / (0.5 * (top + bottom))
    bits = rounded((s * (u + arctanh_less_linear(u)) + stirling_remainder_nth_from_half(0, s)) * (1 / log(2)))
    whole = jnp.ceil(bits)
    leading = jnp.sqrt(0.5 * pi / s) * exp_negative((bits - whole) * log(2))
    return times_power_of_two(factor * leading, whole + 1 + s * (top_binade - binade))
