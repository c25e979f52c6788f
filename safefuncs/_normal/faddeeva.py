"""The Faddeeva function w(z) = exp(-z^2) erfc(-i z), and the error functions of a complex argument (DLMF 7.2, 7.5).

For Im z >= 0, w is the integral of (i / pi) exp(-t^2) / (z - t), by the trapezoid rule with a correction for the pole
(Matta and Reichel, 1971). The nodes are whole or half-whole multiples of the step, whichever stay further from z (Al
Azah and Chandler-Wilde, 2021). They are taken in pairs, so that the real part keeps its digits beside either axis.

    derivatives, close to the Gaussian's bulk    the same rule, for the derivative of exp(-t^2)
    derivatives, elsewhere                       the rule differentiated term by term
    from order 9, for a modest z                 the rule on a line through the saddle point, with no correction
    Im z < 0                                     2 exp(-z^2) - w(-z)
    erf and Dawson's integral for |z| < 1        their Maclaurin series

The recurrence from w' = 2 i / sqrt(pi) - 2 z w would lose a factor |z|^2 with each order.
"""

from fractions import Fraction
from functools import cache
from math import comb, exp, factorial, floor, lgamma, log, pi, prod, sqrt
from typing import Any

import jax.numpy as jnp
import numpy as np
from jax import Array

from safefuncs._core import accurate, complex_plane as plane
from safefuncs._core.factors import times_constant
from safefuncs._core.jet import Number
from safefuncs._core.series import horner
from safefuncs._methods.polynomials import derivatives, variables
from safefuncs._methods.recurrences import recur
from safefuncs._methods.removable_series import SeriesFamily
from safefuncs._methods.scaled_jet import per_unit, times_exp_per_unit
from safefuncs._methods.split_exponentials import times_exp

_TWO_OVER_SQRT_PI = 2 / sqrt(pi)
_ERF = SeriesFamily(lambda m: Fraction((-1) ** (m // 2) * (m % 2), factorial(m // 2) * max(m, 1)))
_DAWSON = SeriesFamily(lambda m: Fraction((-2) ** (m // 2) * (m % 2), prod(range(m, 0, -2))))
_SADDLE_FROM, _HIGHEST = 9, 32
(_M,) = variables(1)
_logistic_form = derivatives(_M, _M - _M**2)


def _hermite(k: int, z: Any) -> list[Any]:
    """exp(z^2) times the derivatives of exp(-z^2), through order k (DLMF 18.9.1)."""
    found = [1.0, -2 * z]
    for j in range(1, k):
        found.append(-2 * (z * found[j] + j * found[j - 1]))
    return found[: k + 1]


def _minus_square(z: Array) -> Array:
    return plane.complex_of((z.imag - z.real) * (z.imag + z.real), -2 * z.real * z.imag)


def gaussian_nth(k: int, z: Array, scale: complex = 1.0) -> Array:
    """The k-th derivative of scale exp(-z^2)."""
    return times_exp(_hermite(k, z)[k] * jnp.full_like(z, scale), _minus_square(z))


@cache
def _rule(k: int, dtype: np.dtype) -> tuple[float, list[list[float]]]:
    """The step, and for each node of the two grids: itself, its weight, and that for the k-th derivative."""
    reach = 2.0  # both pi / step and the last node: each error is about exp(-reach^2) of w
    while reach**2 - k * log(2 * reach**2) + lgamma(k + 1) < log(4 / float(jnp.finfo(dtype).eps)):
        reach += 0.01
    reach = max(reach, sqrt(2 * k) + 3)
    step = floor(128 * pi / reach) / 128
    nodes = step * (np.arange(floor(reach / step + 1.25))[::-1, None] + np.array([0, 0.5]))
    weights = np.exp(-(nodes**2)) * np.where(nodes, step / pi, step / (2 * pi))
    return step, np.hstack([nodes, weights, weights * _hermite(k, nodes)[k]]).tolist()


def widened_nth(k: int, z: Array, width: Array | None = None) -> Array:
    """The k-th derivative of w(z / width) / width, for Im z >= 0 and a width >= 0 that defaults to 1."""
    if k > _HIGHEST:
        return jnp.full_like(z, jnp.nan)
    step, rows = _rule(k, z.dtype)
    unit = jnp.maximum(plane.larger_part(z), 1 if width is None else width)
    point, spread = plane.by_parts(lambda part: part / unit, z), (1 if width is None else width) / unit
    standard = z if width is None else plane.by_parts(lambda part: part / width, z)
    x, y = standard.real, standard.imag
    position = x * (1 / step)
    on_halves = ~(abs(position - jnp.rint(position)) > 0.25)
    in_bulk = (y < 0.75 + k / 10) & (x * x < 12 + 2 * k) & (k < _SADDLE_FROM)
    square = -_minus_square(point)

    def add(row: Number, total: Array) -> Array:
        node, weight, bulk_weight = (jnp.where(on_halves, row[i + 1], jnp.full_like(x, row[i])) for i in (0, 2, 4))
        node = node * spread
        product = plane.moderate_inverse(square - node * node)  # of the 1 / (z - t) and 1 / (z + t) of a pair
        if k == 0:
            return total + plane.stretched(product, 2 * weight)
        first = 2 * point * product
        below, powers = jnp.full_like(first, 2), first  # the sums of their powers
        for _ in range(k):
            below, powers = powers, first * powers - product * below
        in_the_bulk = plane.stretched(product, 2 * node * bulk_weight) if k % 2 else plane.stretched(first, bulk_weight)
        return total + jnp.where(in_bulk, in_the_bulk, plane.stretched(powers, weight))

    total = recur(add, jnp.zeros_like(point), rows, x, looped=k > 0)
    if k:
        termwise = plane.by_parts(lambda part: times_constant(part, (-1) ** k * factorial(k)), total)
        total = jnp.where(in_bulk, plane.stretched(total, spread**-k), termwise)
    total = plane.by_parts(lambda part: per_unit(part, [(unit, k + 1)]), plane.times_i(total if k else total * point))
    factor, exponent = _pole_correction(k, standard, step, on_halves, in_bulk)
    steps = [] if width is None else [(width, k + 1)]
    total = total + jnp.where((y < pi / step) & (abs(x) < 64), times_exp_per_unit(factor, exponent, steps), 0)
    if k >= _SADDLE_FROM:
        total = jnp.where(
            is_by_modulus(k, standard), times_exp_per_unit(*_through_the_saddle(k, standard), steps), total
        )
    return jnp.where(jnp.isinf(unit), 0, total)


def is_by_modulus(k: int, z: Array) -> Array:
    """Where the nodes are not in pairs, so that the smaller part of a derivative has no digits of its own."""
    return (plane.squared_modulus(z) < 12 + 5 * k) & (k >= _SADDLE_FROM)


def _through_the_saddle(k: int, z: Array) -> tuple[Array, Array]:
    """The integral of (i / pi) (-1)^k k! exp(-t^2) / (z - t)^(k + 1), as a factor and a real exponent."""
    depth = 2 - log(jnp.finfo(z.dtype).eps)
    saddle = 0.5 * (z - plane.sqrt(z - sqrt(2 * k + 2)) * plane.sqrt(z + sqrt(2 * k + 2)))
    centre = plane.complex_of(saddle.real, jnp.minimum(saddle.imag, -1.25))
    step, inverse = 2 * pi / (depth + 1.5 * k), plane.moderate_inverse(z - centre)

    def add(j: Number, total: Array) -> Array:
        t = j * step
        return total + plane.exp(-t * (2 * centre + t) - (k + 1) * plane.log1p(-t * inverse))

    reach = floor((sqrt(depth) + 3) / step)
    total = recur(add, jnp.zeros_like(z), range(-reach, reach + 1), z)
    exponent = _minus_square(centre) + (k + 1) * plane.log(inverse * exp(lgamma(k + 1) / (k + 1)))
    return total * plane.turn(exponent.imag) * (1j * (-1) ** k * step / pi), exponent.real


def _pole_correction(k: int, z: Array, step: float, on_halves: Array, in_bulk: Array) -> tuple[Array, Array]:
    """A derivative of 2 exp(-z^2) / (1 -+ exp(-2 pi i z / step)), as a factor and a real exponent."""
    rate, hermite, exponent = 2 * pi / step, _hermite(k, z), _minus_square(z)
    wave = plane.stretched(plane.turn_pi(z.real * (2 / step)), accurate.exp(-rate * z.imag))
    share = wave * plane.moderate_inverse(wave + jnp.where(on_halves, 1, -jnp.ones_like(z.real)))
    factor = share * hermite[k]
    for j in range(1, k + 1):
        slope = horner([float(c) for c in _logistic_form(j).coefficients()], share) * (comb(k, j) * (1j * rate) ** j)
        factor = factor + jnp.where(in_bulk, 0, slope * hermite[k - j])
    return 2 * factor * plane.turn(exponent.imag), exponent.real


def wofz_nth(k: int, z: Array) -> Array:
    below = z.imag < 0
    upper = widened_nth(k, jnp.where(below, -z, z))
    return jnp.where(below, gaussian_nth(k, z, 2) - plane.quarter_turned(upper, 2 * k), upper)


def erfcx_nth(k: int, z: Array) -> Array:
    return plane.quarter_turned(wofz_nth(k, plane.times_i(z)), k)


def _tail(z: Array) -> Array:
    """erfc of whichever of z and -z is on the right."""
    tail = times_exp(widened_nth(0, plane.times_i(z, plane.sign_of(z.real))), _minus_square(z))
    return jnp.where(z.real == 0, plane.complex_of(jnp.ones_like(z.real), tail.imag), tail)


def erfc_nth(k: int, z: Array) -> Array:
    if k:
        return gaussian_nth(k - 1, z, -_TWO_OVER_SQRT_PI)
    return jnp.where(jnp.signbit(z.real), 2 - _tail(z), _tail(z))


def erf_nth(k: int, z: Array) -> Array:
    if k:
        return gaussian_nth(k - 1, z, _TWO_OVER_SQRT_PI)
    far = plane.stretched(1 - _tail(z), plane.sign_of(z.real))
    return jnp.where(plane.squared_modulus(z) < 1, plane.stretched(_ERF(z, 1), _TWO_OVER_SQRT_PI), far)


def erfi_nth(k: int, z: Array) -> Array:
    return plane.quarter_turned(erf_nth(k, plane.times_i(z)), k - 1)


def ndtr_nth(k: int, z: Array) -> Array:
    return plane.stretched(erfc_nth(k, plane.stretched(z, -sqrt(0.5))), 0.5 * (-sqrt(0.5)) ** k)


def dawsn_nth(k: int, z: Array) -> Array:
    side = plane.sign_of(z.imag)
    z = plane.mirrored(z, side)
    far = plane.times_i(gaussian_nth(k, z) - widened_nth(k, z), sqrt(pi) / 2)
    far = plane.complex_of(far.real, jnp.where(z.imag == 0, 0, far.imag))
    radius = min(1, 2 / sqrt(k + 1))
    return plane.mirrored(jnp.where(plane.squared_modulus(z) < radius**2, _DAWSON(z, radius, order=k), far), side)
