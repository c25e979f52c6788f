"""langevin and inv_exprel, whose series have Bernoulli numbers for coefficients.

langevin(x) is the sum of 2 x / (x^2 + (n pi)^2) over n >= 1 (DLMF 4.36.3), and with h = x / 2,
inv_exprel(x) = 1 - h + h langevin(h).

    near 0         the first poles of that sum in closed form, and the Maclaurin series of the rest. Higher
                   orders take out more poles, so that the series reaches further
    further out    polynomials in 1 / (exp|x| - 1), whose terms have one sign
"""

from fractions import Fraction
from math import factorial, hypot, perm, pi, sqrt

import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from safefuncs._core.decay import exp_and_expm1_negative
from safefuncs._core.double_word import rounded
from safefuncs._core.elementwise import elementwise
from safefuncs._core.exponentials import scaled_exp
from safefuncs._core.factors import binary_form, times_constant, times_each
from safefuncs._core.series import bernoulli
from safefuncs._core.strong_zero import times_right_zero
from safefuncs._core.tower import Tower
from safefuncs._core.trigonometry import PI
from safefuncs._elementary.polar import power_parts
from safefuncs._methods.polynomials import inverse_expm1_nth
from safefuncs._methods.removable_series import SeriesFamily, rounds_away

_SUMMED_POLES = 64  # after these, six Euler-Maclaurin terms give the rest of the sum to float64


@SeriesFamily
def _distant_poles(m: int, first: int) -> Fraction:
    """The sum for langevin from n = first onwards, in powers of x."""
    if m % 2 == 0:
        return Fraction(0)
    s, last = m + 1, first + _SUMMED_POLES
    # The zeta function of s from `first`, times first^s (DLMF 25.11.5).
    tail = Fraction(last, s - 1) + Fraction(1, 2)
    tail += sum(bernoulli(j) * perm(s + j - 2, j - 1) / (factorial(j) * last ** (j - 1)) for j in range(2, 14, 2))
    zeta = sum(Fraction((first**s << 80) // n**s, 1 << 80) for n in range(first, last)) + tail * first**s / last**s
    return 2 * (-1) ** (m // 2) * zeta / (first * PI) ** s


def _radius(k: int) -> float:
    return 1.5 * sqrt(k + 1)


def _langevin_near(k: int, x: Array, radius: float) -> Array:
    # Enough that the first pole left in the series is further from the edge than the nearest one is.
    poles = int((radius + hypot(radius, pi)) / pi) if k else int(radius / 1.6)
    total = _distant_poles(x, radius, poles + 1, order=k)
    scale = 4 if k > 3 else 1  # keeps the power from underflowing before the factorial restores it
    for n in range(poles, 0, -1):
        inverse = scale / (x * x + (n * pi) ** 2)
        real, _ = power_parts(k + 1, x * inverse, n * pi * inverse)
        total = total + times_constant(real, Fraction(2 * (-1) ** k * factorial(k), scale ** (k + 1)))
    return total


def _occupation_nth(k: int, a: Array) -> Array:
    """The k-th derivative of m = 1 / (exp(a) - 1) for a > 0, from m' = -m (1 + m)."""
    decay, change = exp_and_expm1_negative(-a)
    m = -decay / change
    return m * binary_form(inverse_expm1_nth(k).coefficients(1), m, jnp.ones_like(m))


def langevin_nth(k: int, x: Array) -> Array:
    inverse = 1 / abs(x)
    pole = times_each(inverse, range(-1, -k - 1, -1), inverse)
    far = times_constant(_occupation_nth(k, 2 * abs(x)), 2 ** (k + 1)) + (-pole if k else 1 - pole)
    near = _langevin_near(k, x, _radius(k))
    return jnp.where(abs(x) < _radius(k), near, far if k % 2 else jnp.where(x < 0, -far, far))


_langevin = Tower(langevin_nth)


def inv_exprel_nth(k: int, x: Array) -> Array:
    if k == 0:
        _, expm1, held_back = scaled_exp(x)
        return jnp.where(rounds_away(x), 1, times_right_zero(rounded(x / expm1), 1 / held_back))
    half, radius = 0.5 * x, _radius(k)
    near = half * _langevin_near(k, half, radius) + k * _langevin_near(k - 1, half, radius)
    near = times_constant(near - 1 if k == 1 else near, Fraction(1, 2**k))
    far = times_right_zero(abs(x), _occupation_nth(k, abs(x))) + k * _occupation_nth(k - 1, abs(x))
    mirrored = -1 - far if k == 1 else (-1) ** k * far  # f(-x) = f(x) + x
    return jnp.where(abs(half) < radius, near, jnp.where(x < 0, mirrored, far))


_inv_exprel = Tower(inv_exprel_nth)


@elementwise(_langevin)
def langevin(x: ArrayLike) -> Array:
    """The Langevin function, coth(x) - 1 / x. It is 0 at 0, and 1 and -1 at the infinities.

    >>> print(f"{jax.grad(langevin)(0.0):.5f}")
    0.33333
    """
    return _langevin(x)


@elementwise(_inv_exprel)
def inv_exprel(x: ArrayLike) -> Array:
    """x / (exp(x) - 1), the reciprocal of `exprel`. It is inf at -inf, 1 at 0 and 0 at inf.

    Its derivatives at 0 are the Bernoulli numbers.

    >>> print(f"{derivative(inv_exprel, 4)(0.0):.5f}")
    -0.03333
    """
    return _inv_exprel(x)
