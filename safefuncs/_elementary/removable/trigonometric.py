"""sincu, cosm1 and the Stumpff functions.

The k-th derivative of the Stumpff function c_p, which is the sum of (-z)^m / (2 m + p)!:

    near 0, z < 0    the Maclaurin series, whose terms have one sign
    near 0, z > 0    the series alternates, less so at higher orders. It is summed at orders where it barely
                     does, and brought down by the recurrence that follows from the differential equation
                     4 z^2 c'' + (4 p + 2) z c' + (z + p (p - 1)) c = 1 / (p - 2)!
    further out      the even part of exp(w) / w^p, where z = -w^2, plus a polynomial in 1 / z
"""

from fractions import Fraction
from itertools import count
from math import comb, factorial, log, pi, sqrt
from typing import Any

import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from safefuncs._core import accurate
from safefuncs._core.arguments import static_integer
from safefuncs._core.double_word import rounded, two_product
from safefuncs._core.elementwise import elementwise
from safefuncs._core.exponentials import exp_over_power
from safefuncs._core.factors import times_constant, times_each
from safefuncs._core.tower import LongTower, Tower
from safefuncs._core.trigonometry import sin_cos_pi, sin_nth, sine_nth
from safefuncs._elementary.sinc import sin_over_z_nth
from safefuncs._methods.polynomials import derivatives, variables
from safefuncs._methods.recurrences import recur
from safefuncs._methods.removable_series import SeriesFamily, inverse_polynomial, rounds_away

_MILD_RATIO = 1.25  # of the first two terms of an alternating series, which then loses about a digit
_MOST_UNROLLED = 12  # steps; XLA compiles a longer chain too slowly


def _at_zero(p: int, k: int) -> Fraction:
    return Fraction((-1) ** k * factorial(k), factorial(2 * k + p))


@SeriesFamily
def _relative_stumpff(m: int, p: int, k: int) -> Fraction:
    """The k-th derivative of c_p over its value at 0."""
    return _at_zero(p, k + m) / (_at_zero(p, k) * factorial(m))


def _stumpff_near(p: int, k: int, z: Array, below: float, above: float) -> Array:
    def ratio(n: Any) -> Any:
        return -(n + 1) / ((2 * n + p + 1) * (2 * n + p + 2))

    def step_down(n: Any, state: list[Array]) -> list[Array]:
        first, second, third = state  # orders n, n + 1 and n + 2
        change = first + (8 * n + 4 * p + 2) * ratio(n) * second + 4 * ratio(n) * ratio(n + 1) * z * third
        return [first - ratio(n - 1) / n * z * change, first, second]

    series = _relative_stumpff(z, below, p, k)
    start = next(n for n in count(k) if -ratio(n) * above <= _MILD_RATIO)
    if start > k:
        state = [_relative_stumpff(z, above, p, start + i) for i in range(3)]
        state = recur(step_down, state, range(start, k, -1), z, looped=start - k > _MOST_UNROLLED)
        series = jnp.where(z > 0, state[0], series)
    return times_constant(series, _at_zero(p, k))


def _stumpff_far(p: int, k: int, z: Array, radius: float) -> Array:
    reciprocal, exp = variables(2)  # 1 / w and exp(w), whose slopes in z have the factor -1 / (2 w)
    form = derivatives(exp * reciprocal**p, Fraction(1, 2) * reciprocal**3, Fraction(-1, 2) * reciprocal * exp)(k)
    beside_exp = list(map(Fraction, form.coefficients(p + k)))
    n, x = p + k, rounded(jnp.sqrt(abs(z)))
    high, low = two_product(x, 0.5 * x)
    inverse, lost = 1 / x, (rounded(0.5 * abs(z) - high) - low) / x  # the root's rounding, which would count x times
    sin_lost, cos_lost = sin_cos_pi(lost * (1 / pi))
    sin, cos = jnp.sin(x) * cos_lost + jnp.cos(x) * sin_lost, jnp.cos(x) * cos_lost - jnp.sin(x) * sin_lost
    even, odd = (
        inverse_polynomial(part, -1 / z, radius) if any(part) else jnp.zeros_like(z)
        for part in (beside_exp[::2], beside_exp[1::2])
    )
    odd = odd * inverse
    wave = times_each(even * sine_nth(1 - n, sin, cos) + odd * sine_nth(-n, sin, cos), [1] * n, inverse)
    both = 0.5 * (even + odd + (-1) ** n * accurate.exp(-2 * x) * (even - odd))
    hyperbolic = exp_over_power(x, n, both * jnp.where(abs(lost) < 0.5, 1 + lost, 1))
    result = jnp.where(z < 0, hyperbolic, jnp.where(z == jnp.inf, 0, wave) if n else wave)
    if p < 2:
        return result
    alone = [Fraction((-1) ** j * comb(j + k, k) * factorial(p - 2), factorial(p - 2 - 2 * j)) for j in range(p // 2)]
    polynomial = times_each(inverse_polynomial(alone, 1 / z, radius) / z, range(-1, -k - 1, -1), 1 / z)
    return result + times_constant(polynomial, Fraction(1, factorial(p - 2)))


def _stumpff_nth(p: int, k: int, z: Array) -> Array:
    if p == 2 and k < 2:  # the half-angle form keeps the digits at its double zeros
        half = _stumpff_nth(1, 0, 0.25 * z)
        return rounded(0.25 * half) * _stumpff_nth(1, 1, 0.25 * z) if k else rounded(0.5 * half) * half
    # In sqrt|z|. The closed form cancels further out where it grows than where it oscillates.
    oscillating = max(1.0, 0.8 * p * sqrt(k + 1) + 1.5 * k - 1, p)
    growing = max(oscillating, min(oscillating + k * (k + 2 * p) / 4, -0.9 * log(jnp.finfo(z.dtype).tiny)))
    below, above = growing**2, oscillating**2
    near = _stumpff_near(p, k, z, below, above)
    return jnp.where((z > -below) & (z < above), near, _stumpff_far(p, k, z, above))


_stumpff = LongTower(lambda orders, p, z: _stumpff_nth(p, orders[1], z))


@Tower
def _sincu(k: int, x: Array) -> Array:
    result = sin_over_z_nth(k, x, jnp.sin(x), jnp.cos(x)) if k else jnp.where(rounds_away(x * x), 1, jnp.sin(x) / x)
    return jnp.where(jnp.isinf(x), 0, result)


@Tower
def _cosm1(k: int, x: Array) -> Array:
    if k:
        return sin_nth(k + 1, x)
    half = jnp.sin(0.5 * x)
    return rounded(-2 * half) * half


@elementwise(_sincu)
def sincu(x: ArrayLike) -> Array:
    """The unnormalised sinc function, sin(x) / x. It is 1 at 0, and 0 at the infinities.

    >>> print(f"{jax.grad(jax.grad(sincu))(0.0):.5f}")
    -0.33333
    """
    return _sincu(x)


@elementwise(_cosm1)
def cosm1(x: ArrayLike) -> Array:
    """cos(x) - 1, with full precision near its zeros. It is NaN at the infinities.

    >>> print(f"{cosm1(1e-5):.4e}")
    -5.0000e-11
    """
    return _cosm1(x)


@elementwise(_stumpff, checks={"k": static_integer(0, 170)})
def stumpff(k: int, z: ArrayLike) -> Array:
    """The sum of (-z)^m / (2 m + k)! over m >= 0, for any real z and a static integer k from 0 to 170.

    With z = x^2, orders 0 to 3 are cos(x), sin(x) / x, (1 - cos(x)) / x^2 and (x - sin(x)) / x^3; negative
    z gives their hyperbolic forms. They take the squared angle, so a rotation is smooth at the identity.

    >>> print(f"{jax.hessian(lambda v: stumpff(1, v @ v))(jnp.zeros(3))[0, 0]:.5f}")
    -0.33333
    """
    return _stumpff(k, z)
