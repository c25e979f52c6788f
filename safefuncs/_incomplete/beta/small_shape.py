"""The power series, for a shape s < 1 at the end of the interval that it governs.

    I_x(s, b) = x^s Gamma(b + s) / (Gamma(b) Gamma(1 + s)) (1 + s sum over n >= 1 of (1 - b)_n x^n / (n! (s + n)))

Nearly all the mass can lie below x, so each factor is held as 1 plus something proportional to s. That keeps
the relative accuracy of the other tail, and of the derivatives in b. The ratio of gamma functions is shifted
up, and then expanded about its midpoint, where the odd powers vanish (DLMF 5.11.8).
"""

from fractions import Fraction
from functools import cache, reduce
from math import comb
from typing import NamedTuple

import jax.numpy as jnp
from jax import Array

from safefuncs._core.jet import Jet, Number, polynomial
from safefuncs._core.logarithms import log_positive
from safefuncs._core.series import ByPrecision, bernoulli
from safefuncs._incomplete.beta.fraction import EDGE
from safefuncs._methods import reciprocal_gamma
from safefuncs._methods.recurrences import hypergeometric_sum

_MARGIN = ByPrecision(8.0, 12.0)  # keeps x small when b is
_TERMS = ByPrecision(10, 22)
_SHIFT = ByPrecision(4, 10)
_MIDPOINT_TERMS = ByPrecision(4, 7)


class Leading(NamedTuple):
    """x^s / (s B(s, b)) = exp(s log_base) (1 + s correction) b / (s + b). A zero x counts as 1."""

    log_base: Jet
    correction: Jet
    gamma_factor: Jet  # 1 / Gamma(1 + s)
    shift_factor: Jet  # which divides that to give 1 + s correction


def is_near_end(b: Array, x: Array, reach: float = 1) -> Array:
    """Whether x is too near 0 for the fraction of the upper tail."""
    return x * (b + _MARGIN(x)) <= reach * EDGE(x)


def in_series(s: Array, b: Array, x: Array, reach: float = 1) -> Array:
    return (s < 1) & is_near_end(b, x, reach)


def leading_term(s: Jet, b: Jet, x: Array) -> Leading:
    shift = _SHIFT(x) + sum(s.support[-1])
    loss = 1 / (b + 1)  # 1 + s loss is the product of the factors 1 + s / (b + j)
    for j in range(2, shift):
        step = 1 / (b + j)
        loss = loss * (step * s + 1) + step
    midpoint = b + (0.5 * s + (shift - 0.5))
    inverse = 1 / midpoint
    square = inverse * inverse
    coefficients = [polynomial(_midpoint_coefficient(2 * k + 3), s * s) for k in range(_MIDPOINT_TERMS(x))]
    log_base = polynomial(coefficients, square) * square
    log_base = (log_base + midpoint.log(log_positive(jnp.where(x == 0, 1, x) * midpoint.value))).stored()
    secant, shift_factor = s.apply(lambda k, value: reciprocal_gamma.SECANT(value, 1, k)), loss * s + 1
    return Leading(log_base, (secant - loss) / shift_factor, secant * s + 1, shift_factor)


def series_sum(s: Jet, b: Jet, x: Jet) -> Jet:
    """The sum over n."""
    count, like = _TERMS(x.value) + sum(x.support[-1]) + 1, s.value * b.value * x.value
    return hypergeometric_sum(lambda n: (b * (-1 / n) + 1) * x, lambda n: 1 / (s + n), x.support, count, like)


def density_series(m: int, s: Jet, b: Jet, x: Jet) -> Jet:
    """The m-th derivative of x^(s-1) (1 - x)^(b-1), over x^(s-1-m). Its terms 1 to m hold s as an exact factor."""

    def falling(n: Number) -> Jet:
        return reduce(Jet.__mul__, (s + (n - j) for j in range(1, m + 1)))

    bx, count = b * x, _TERMS(x.value) + sum(x.support[-1]) + 2 * m
    return falling(0.0) + hypergeometric_sum(lambda n: bx * (-1 / n) + x, falling, x.support, count, x.value)


@cache
def _midpoint_coefficient(k: int) -> tuple[float, ...]:
    """-2 B_k((1 + s) / 2) / (k (k - 1) s) in powers of s^2, for odd k."""
    at_half = [(Fraction(2, 2**j) - 1) * bernoulli(j) for j in range(k)]
    return tuple(float(-2 * comb(k, j) * at_half[k - j] / (2**j * k * (k - 1))) for j in range(1, k + 1, 2))
