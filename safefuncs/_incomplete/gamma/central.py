"""Temme's uniform expansion (DLMF 8.12), for x within a few standard deviations of a large a.

Define eta by eta^2 / 2 = d - log(1 + d), with d = x / a - 1. The tail is the integral of exp(-a eta^2 / 2) f(eta),
where f = eta / d.
"""

from fractions import Fraction
from functools import cache

from jax import Array

from safefuncs._core.jet import Jet, where
from safefuncs._core.series import ByPrecision
from safefuncs._incomplete.gamma.point import Point, stirling_remainder
from safefuncs._methods.uniform_expansions import uniform_expansion
from safefuncs._normal.distribution import log_ndtr_nth
from safefuncs._normal.gaussian import mills_moment

# The continued fraction has converged for |x - a| >= _DEVIATIONS sqrt(a) - _MARGIN.
_DEVIATIONS = ByPrecision(2.35, 3.1)
_MARGIN = ByPrecision(5.0, 14.0)
_TERMS = ByPrecision(9, 20)
_TERMS_PER_ORDER = 2


def is_central(point: Point) -> Array:
    deviation = point.deviation.value
    return abs(deviation) < _DEVIATIONS(deviation) - _MARGIN(deviation) * point.root.value


@cache
def _distance_coefficient(n: int) -> Fraction:
    """The coefficient of eta^n in d, from d d' = eta (1 + d)."""
    if n < 2:
        return Fraction(n)
    cross = sum((j * _distance_coefficient(j) * _distance_coefficient(n + 1 - j) for j in range(2, n)), Fraction(0))
    return (_distance_coefficient(n - 1) - cross) / (n + 1)


@cache
def _f_coefficient(n: int) -> Fraction:
    return Fraction(n == 0) - sum(_distance_coefficient(j + 1) * _f_coefficient(n - j) for j in range(1, n + 1))


def _expansion(point: Point) -> tuple[Jet, Jet, Jet]:
    """eta sqrt(a), the weight of the normal tail, and what Q adds to that in units of the normal density."""
    root, inverse = point.root, point.root * point.root
    count = _TERMS(root.value) + _TERMS_PER_ORDER * sum(root.support[-1])
    standard = point.deviation * (point.curvature * 2.0).sqrt()
    weight, g = uniform_expansion([float(_f_coefficient(n + 1)) for n in range(count)], inverse, standard * root)
    return standard, weight, root * g


def central_factor(point: Point, upper: Array) -> Jet:
    """The tail on x's side of a, in the units of the reciprocal of `scaled_fraction`."""
    standard, weight, correction = _expansion(point)
    mills = where(upper, standard, -standard).apply(lambda k, t: (-1) ** k * mills_moment(k, t))
    return weight * mills + where(upper, correction, -correction)


def central_log_partial(point: Point, upper: bool) -> Array:
    """The highest partial of either log tail. The log of the normal tail stands apart, as its jet would cancel."""
    standard, weight, correction = _expansion(point)
    z, correction = (-standard, correction) if upper else (standard, -correction)
    rest = weight + correction * z.apply(lambda k, t: log_ndtr_nth(k + 1, t))
    return (z.apply(log_ndtr_nth) + rest.log(rest.value) - stirling_remainder(point.a)).partial()
