"""The derivatives of the logistic function s(x) = 1 / (1 + exp(-x)), which also give those of tanh and softplus.

With w = s (1 - s) and t = tanh(x / 2), the k-th derivative of s is w (-t)^(k even) times a polynomial in w
whose roots are all real: they are those of an Eulerian polynomial (DLMF 26.14). Summing its terms would lose a factor
(pi / 2)^k, so it is evaluated as a product over the roots, each factor in whichever of w and t^2 = 1 - 4 w
is the smaller there.
"""

from functools import cache
from itertools import pairwise
from math import exp, pi, tan

import jax.numpy as jnp
from jax import Array, lax

from safefuncs._core.decay import exp_and_expm1_negative, exp_in_range
from safefuncs._core.double_word import rounded
from safefuncs._core.series import to_float
from safefuncs._methods.polynomials import Polynomial, variables

SATURATES = 1e3  # the gate of every activation is 0 or 1 from here
_MOST_STRETCH = 3 * SATURATES  # u is at most a cubic
# A gate underflows before x times it does, so far to the left some of its exponent comes last.
FAR, HELD_BACK = -86.0, 46.0


@cache
def _polynomial_in_w(k: int) -> Polynomial:
    """P, with s^(k) = w P(w) for odd k and -t w P(w) for even k. The slopes are w' = -t w and t' = 2 w."""
    (w,) = variables(1)
    if k == 1:
        return w**0
    slope = (w * _polynomial_in_w(k - 1)).derivative(1)
    return slope - 4 * w * slope - 2 * w * _polynomial_in_w(k - 1) if k % 2 else slope


@cache
def _roots_in_w(k: int) -> tuple[float, ...]:
    """The roots of that polynomial, ascending.

    The term of the poles at x = i pi and -i pi peaks at pi cot(j pi / (k + 1)), and those points separate the roots.
    """
    if k < 3:
        return ()
    coefficients = _polynomial_in_w(k).coefficients()

    def is_positive(w: float) -> bool:
        top, bottom = w.as_integer_ratio()
        total = 0
        for j, coefficient in enumerate(reversed(coefficients)):
            total = total * top + coefficient * bottom**j
        return total > 0

    def bisect(low: float, high: float) -> float:
        starts_positive = is_positive(low)
        while low < (middle := (low + high) / 2) < high:
            low, high = (middle, high) if is_positive(middle) == starts_positive else (low, middle)
        return low

    peaks = (pi / tan(j * pi / (k + 1)) for j in range(1, (k + 1) // 2 + 1))
    return tuple(bisect(*ends) for ends in pairwise(exp(-x) / (1 + exp(-x)) ** 2 for x in peaks))


def decay(x: Array) -> Array:
    """exp(-|x|)."""
    return exp_in_range(-abs(x))


def tanh_half(x: Array) -> Array:
    size = abs(exp_and_expm1_negative(-abs(x))[1]) * (1 / (1 + decay(x)))
    return jnp.where(x < 0, -size, size)


def _lesser_share(u: Array) -> Array:
    """s(-|u|), or -s(u + HELD_BACK) where u is far to the left. It is a quotient, which XLA stores for all its uses.

    XLA may work u out again with other roundings, so those uses read the region off the sign.
    """
    is_far = u < FAR
    odds = exp_in_range(lax.select(is_far, u + HELD_BACK, -abs(u)))
    return odds / jnp.where(is_far, -1.0, 1.0 + odds)


def _released(product: Array, share: Array) -> Array:
    """A multiple of the share, with the exponent that was held back."""
    return lax.select(share < 0.0, product * -exp(-HELD_BACK), product)


def gated(x: Array, u: Array) -> Array:
    """x s(u), for a u that has the sign of x and is at least as large."""
    share = _lesser_share(u)
    return _released(jnp.maximum(x, -SATURATES) * lax.select(x < 0.0, share, 1.0 - share), share)


def gated_slope(x: Array, u: Array, stretch: Array) -> Array:
    """The slope of x s(u), for `stretch` = x du/dx."""
    share, stretch = _lesser_share(u), jnp.clip(stretch, -_MOST_STRETCH, _MOST_STRETCH)
    rest = 1.0 - share
    return _released(lax.select(x < 0.0, share, rest) + stretch * (share * rest), share)


def logistic_nth(k: int, x: Array) -> Array:
    """The k-th derivative of the logistic function."""
    odds = decay(x)
    if k == 0:
        return jnp.where(x < 0, odds, 1) * (1 / (1 + odds))
    return logistic_from(k, odds * jnp.square(1 / (1 + odds)), tanh_half(x))


def logistic_from(k: int, w: Array, t: Array) -> Array:
    """The k-th derivative of the logistic function, for k > 0, from w and t."""
    result = w if k % 2 else -t * w
    # The large factors come last, so that no partial product overflows before the result.
    for root in reversed(_roots_in_w(k)):
        factor = 1 - w * to_float(1 / root, w.dtype) if root < 1 / 8 else (t * t - (1 - 4 * root)) * (0.25 / root)
        result = rounded(result * factor)
    return result
