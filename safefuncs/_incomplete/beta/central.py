"""Temme's uniform expansion (DLMF 8.18.9), for two large shapes and x near the mean.

Let p = a / (a + b), q = 1 - p, size = a q and theta = (x - p) / (p q). With z defined by
x^a y^b = p^a q^b exp(-size z^2 / 2), the integrand is that Gaussian times f(z) = z / theta, where

    theta theta' = z (1 + q theta) (1 - p theta).

The coefficients of f are polynomials in q - p that stay bounded however unequal the shapes are.
"""

from collections.abc import Sequence
from fractions import Fraction
from functools import cache, partial
from math import prod
from typing import Any

import jax.numpy as jnp
import numpy as np
from jax import Array

from safefuncs._core.jet import Jet, Number, polynomial
from safefuncs._core.series import ByPrecision, Maclaurin
from safefuncs._methods.log1pmx import log1p_curvature
from safefuncs._methods.uniform_expansions import looped_expansion, uniform_expansion
from safefuncs._normal.gaussian import mills, mills_moment, mills_moments

Exact = Any  # a polynomial, as an array of fractions in ascending powers

_SMALLEST_SHAPE = ByPrecision(25.0, 120.0)
_DEVIATIONS = ByPrecision(2.5, 3.0)
_TERMS = ByPrecision(8, 15)
_MIRROR = Maclaurin(lambda m: Fraction(2, prod(range(1, 2 * m + 2, 2))))  # (M(-w) - M(w)) / w in w^2 (DLMF 7.6.2)


def is_central(smaller: Array, size: Array, gap: Array) -> Array:
    return (smaller >= _SMALLEST_SHAPE(gap)) & (abs(gap) < _DEVIATIONS(gap) * jnp.sqrt(size))


def central_hazard(size: Jet, skew: Jet, gap: Jet) -> Jet:
    """x^a y^b / (B(a, b) I_x(a, b)), for skew = q - p and gap = a y - b x."""
    theta, p, q = -gap / size, 0.5 - 0.5 * skew, 0.5 + 0.5 * skew
    reach = _DEVIATIONS(gap.value) / _SMALLEST_SHAPE(gap.value) ** 0.5  # of theta
    of_a, of_b = (log1p_curvature(t, reach / (2 - reach)) for t in (q * theta, -p * theta))
    z = theta * (2 * (q * of_a + p * of_b)).sqrt()
    root = size.sqrt()
    weight, g = _expansion(skew, 1 / size, z)
    return size / (weight * root * (-z * root).apply_costly(partial(_mills_nth, sum(z.support[-1]) > 1)) - g)


def _expansion(skew: Jet, inverse_size: Jet, z: Jet) -> tuple[Jet, Jet]:
    order, square = sum(z.support[-1]), skew * skew
    count = _TERMS(z.value) + order
    if order < 2:
        f = [polynomial(_integrand_coefficient(n), square) for n in range(1, count + 1)]
        f[::2] = [skew * odd for odd in f[::2]]
        return uniform_expansion(f, inverse_size, z)

    # Unrolled, these would be a third of the time that a Hessian takes to compile.
    width = count // 2 + 1
    table = np.zeros((-(-count // 2), 2, width))
    for n in range(count):
        table[n // 2, n % 2, : (n + 3) // 2] = _integrand_coefficient(n + 1)

    def pair(row: Sequence[Number]) -> tuple[Jet, Jet]:
        return skew * polynomial(row[:width], square), polynomial(row[width:], square)

    return looped_expansion(pair, table.reshape(-1, 2 * width).tolist(), inverse_size, z)


def _mills_nth(high_order: bool, k: int, w: Array) -> Array:
    """The k-th derivative of the Mills ratio M, for w from -1/4 to 7/2. The recurrence loses digits with each step."""
    moment = mills_moments(k, w, mills(abs(w)) - jnp.minimum(w, 0) * _MIRROR(w * w, 1 / 16))[k]
    return (-1) ** k * (jnp.where(w > 0, mills_moment(k, w), moment) if k and high_order else moment)


@cache
def _integrand_coefficient(n: int) -> tuple[float, ...]:
    """The coefficient of z^n in f, in powers of (q - p)^2, less a factor q - p for odd n."""
    return tuple(map(float, _integrand(n)[n % 2 :: 2]))


@cache
def _integrand(n: int) -> Exact:
    return -sum(np.convolve(_theta(k + 1), _integrand(n - k)) for k in range(1, n + 1)) if n else _theta(1)


@cache
def _theta(n: int) -> Exact:
    """The coefficient of z^n in theta, as an exact polynomial of degree n - 1 in q - p."""
    if n == 1:
        return np.array([Fraction(1)])

    def square(power: int, skip: int) -> Exact:
        return sum(np.convolve(_theta(k), _theta(power - k)) for k in range(1 + skip, power - skip))

    slope: Exact = np.convolve([0, 1], _theta(n - 1))
    if n > 2:
        slope = slope + np.convolve([-1, 0, 1], square(n - 1, 0)) / 4
    return slope * Fraction(1, n + 1) - square(n + 1, 1) * Fraction(1, 2)
