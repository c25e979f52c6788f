"""log_ndtr_diff(a, b): the log of the normal mass Z between a and b.

The interval is first mirrored so that |a| <= b. With m its midpoint and w its half-width:

    w (m + 1) < 1/2     Z = 2 w phi(m) times the sum of He_2j(m) w^2j / (2j + 1)! (DLMF 18.12.16)
    a >= 0              Z = phi(a) (M(a) - M(b) phi(b) / phi(a)), for the Mills ratio M
    a < 0               Z = 1 - Q(-a) - Q(b)

For derivatives, log Z = log Q(a) + f(D), where f(D) = log(1 - exp(-D)) and D = log Q(a) - log Q(b). The derivatives
of f are polynomials in the odds Q(b) / Z, and those of D are log_ndtr's, so nothing cancels in a far tail.
"""

from math import factorial, log

import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from safefuncs._core import accurate
from safefuncs._core.chain_rule import bell_polynomials, total
from safefuncs._core.double_word import midpoint, rounded
from safefuncs._core.elementwise import elementwise
from safefuncs._core.logarithms import log1p_where
from safefuncs._core.series import ByPrecision, horner, to_float
from safefuncs._core.strong_zero import times
from safefuncs._core.tower import LongTower, Orders
from safefuncs._methods.polynomials import inverse_expm1_nth
from safefuncs._normal.distribution import log_ndtr_nth
from safefuncs._normal.gaussian import SQRT_TWO_PI, exp_square, tail_divisor

_NARROW = 0.5
UNBOUNDED = 1e18  # Q(b) is negligible beside the tail of any smaller float
_NARROW_TERMS = ByPrecision(5, 10)


def _mean_density_ratio(middle: Array, half: Array) -> Array:
    """The mean of phi over a narrow interval, over phi at its middle."""
    product, square = middle * half, half * half
    scaled = [jnp.ones_like(product), product]  # He_n(middle) half^n
    for n in range(1, 2 * _NARROW_TERMS(half)):
        scaled.append(product * scaled[n] - n * square * scaled[n - 1])
    return total([scaled[n] * (1 / factorial(n + 1)) for n in range(len(scaled) - 1, -1, -2)])


def _log_mass_and_odds(a: Array, b: Array) -> tuple[Array, Array]:
    """log Z + max(a, 0)^2 / 2, and Q(b) / Z, for |a| <= b and a < b."""
    middle, half = midpoint(a, b), 0.5 * (b - a)
    narrow = half * (middle + 1) < _NARROW
    # Each mass is scaled by exp(x^2 / 2), at the middle of a narrow interval and otherwise at a.
    beyond = jnp.where(b > UNBOUNDED, 0, accurate.exp(-half * jnp.where(narrow, middle + 0.5 * half, 2 * middle)))
    beyond = beyond / tail_divisor(b)
    before = 1 / tail_divisor(abs(a))
    scaled = jnp.where(narrow, (b - a) * _mean_density_ratio(middle, half) * (1 / SQRT_TWO_PI), before - beyond)
    straddles = (a < 0) & ~narrow
    height = exp_square(a, -0.5)
    outside = height * (before + beyond)
    inside = rounded(1 - outside)
    logs = log1p_where(straddles, -outside, jnp.where(a > UNBOUNDED, a, scaled))
    logs = jnp.where(a > UNBOUNDED, -logs - log(SQRT_TWO_PI), logs)  # `scaled` may have underflowed
    moved = jnp.where(a < 0, 0.5 * middle * middle, half * (a + 0.5 * half))
    odds = jnp.where(beyond == 0, 0, beyond / jnp.where(straddles, inside / height, scaled))
    return jnp.where(narrow, logs - moved, logs), odds


def _partial(in_a: int, in_b: int, a: Array, b: Array, odds: Array) -> Array:
    """A partial derivative of log Z, for |a| <= b and a < b."""
    at_a = [(-1) ** k * log_ndtr_nth(k, -a) for k in range(1, in_a + 1)]
    at_b = [-((-1) ** k) * log_ndtr_nth(k, -b) for k in range(1, in_b + 1)]
    left, right = (list(enumerate(bell_polynomials(at), 1)) if at else [(0, jnp.ones_like(a))] for at in (at_a, at_b))
    terms = [] if in_b else [at_a[-1]]
    for m, from_a in left:
        for n, from_b in right:
            outer = odds * horner([to_float(c, a.dtype) for c in inverse_expm1_nth(m + n - 1).coefficients(1)], odds)
            terms.append(times(times(outer, from_a), from_b))
    return total(terms)


def log_mass_over_peak(a: Array, b: Array) -> tuple[Array, Array]:
    """log Z + m^2 / 2 and m, the distance from 0 to the interval. In a far tail the two terms would cancel."""
    low = jnp.where(-a > b, -b, a)
    scaled = _log_mass_and_odds(low, jnp.maximum(b, -a))[0]
    return jnp.where(a == b, -jnp.inf, jnp.where(a < b, scaled, jnp.nan)), jnp.maximum(low, 0)


def log_ndtr_diff_nth(orders: Orders, a: Array, b: Array) -> Array:
    """A partial derivative of log_ndtr_diff."""
    in_a, in_b = orders
    if in_a + in_b == 0:
        scaled, mode = log_mass_over_peak(a, b)
        return scaled - 0.5 * mode * mode
    mirrored = -a > b
    low, high = jnp.where(mirrored, -b, a), jnp.maximum(b, -a)
    odds = _log_mass_and_odds(low, high)[1]
    flipped = (-1) ** (in_a + in_b) * _partial(in_b, in_a, low, high, odds)
    result = jnp.where(mirrored, flipped, _partial(in_a, in_b, low, high, odds))
    # As the interval closes, every derivative follows that of log(b - a).
    closed = jnp.inf if in_b % 2 else -jnp.inf
    closing = (a == b) | ((a < b) & jnp.isnan(result))
    return jnp.where(closing, closed, jnp.where(a < b, result, jnp.nan))


interval_log_mass = LongTower(log_ndtr_diff_nth)


@elementwise(interval_log_mass, highest=32)
def log_ndtr_diff(a: ArrayLike, b: ArrayLike) -> Array:
    """log(ndtr(b) - ndtr(a)), the log of the standard normal mass between a and b, for a <= b.

    Either bound may be infinite, and the derivatives in that bound are then 0. It is -inf at a = b, where the
    derivatives are the infinite limits of those of log(b - a), and NaN for a > b.

    >>> print(f"{log_ndtr_diff(40.0, jnp.inf):.3f}")
    -804.608
    """
    return interval_log_mass(a, b)
