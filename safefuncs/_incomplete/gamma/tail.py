"""The tail of the gamma distribution that is computed directly. The other is 1 minus this one.

    a <= 1, small x     the Maclaurin series in x (DLMF 8.7.1). It gives P where x^a < 1/2, and otherwise Q / a,
                        with x^a - 1 and 1 / Gamma(1 + a) - 1 each divided by a by hand
    x near a large a    Temme's expansion (central.py)
    otherwise           a continued fraction (fraction.py)

The result is kept as exp(exponent) weight factor, so that neither it nor its log underflows on the way.
"""

from dataclasses import dataclass
from math import factorial, log

from jax import Array

from safefuncs._core import accurate
from safefuncs._core.exponentials import EXPREL_SERIES
from safefuncs._core.jet import Jet, polynomial, where
from safefuncs._core.series import ByPrecision
from safefuncs._incomplete.gamma.central import central_factor, is_central
from safefuncs._incomplete.gamma.fraction import scaled_fraction, upper_from
from safefuncs._incomplete.gamma.point import Point, stirling_remainder
from safefuncs._methods.reciprocal_gamma import reciprocal_gamma_secant
from safefuncs._methods.recurrences import hypergeometric_sum
from safefuncs._normal.gaussian import SQRT_TWO_PI

_SERIES_TERMS = ByPrecision(11, 22)
_EXPREL_REACH = 0.7


@dataclass(frozen=True)
class Tail:
    upper: Array  # whether this is Q
    exponent: Jet
    weight: Jet  # a for the upper tail of a small shape, otherwise 1
    factor: Jet
    hazard: Jet  # x times the density, over the tail

    def jet(self) -> Jet:
        size = accurate.exp(self.exponent.value)
        return where(size != 0, self.exponent.relative_exp() * self.factor * self.weight * size, 0.0)


def is_upper_series(a: Array, x: Array, log_x: Array, looped: bool) -> Array:
    return (a <= 1) & (x < upper_from(x, looped)) & (a * log_x > -log(2))


def series_sum(a: Jet, x: Jet, looped: bool) -> Jet:
    """The sum of (-x)^n / (n! (a + n)), from n = 1."""
    count = _SERIES_TERMS(x.value) + sum(a.support[-1])
    if looped:
        return hypergeometric_sum(lambda n: x * (-1 / n), lambda n: 1 / (a + n), a.support, count, a.value * x.value)
    return polynomial([(-1) ** n / factorial(n) / (a + float(n)) for n in range(1, count + 1)], x) * x


def direct_tail(
    point: Point, lower_series: bool = False, looped: bool = False, margin: float = 0.0, modest: bool = False
) -> Tail:
    """The smaller tail, roughly. With `lower_series` it is P wherever the Maclaurin series is used.

    The fraction gives Q from x = a - `margin`, which is at most 1.

    With `looped` the long sums are loops, which run slower, compile faster and lose fewer digits.

    `modest` promises that the shape `is_modest`. XLA then drops the other regions.
    """
    a, x, small = point.a, point.x, point.small & (not modest)
    in_series = small & (x.value < upper_from(x.value, looped))
    upper_series = is_upper_series(a.value, x.value, point.log_ratio.value, looped) & (not (lower_series or modest))
    least_deviation = -margin * point.root.value if margin else 0
    beyond = (small | (point.deviation.value >= least_deviation)) & (x.value >= upper_from(x.value, looped))
    upper = upper_series | beyond

    gamma_secant = reciprocal_gamma_secant(a)
    reciprocal = a * gamma_secant + 1  # 1 / Gamma(1 + a)
    # The exponent has the high derivatives in x already, where those of the log alone may overflow.
    in_x = {power: term for power, term in point.exponent.terms.items() if power[0] == 0 and power[1] > 1}
    log_power = a * point.log_ratio
    log_power = Jet(a.support, {**log_power.terms, **in_x}, log_power.depth)
    # (x^a - 1) / a
    power_secant = point.log_ratio * log_power.apply(lambda k, u: EXPREL_SERIES(u, _EXPREL_REACH, k))
    leading = (a * power_secant + 1) * reciprocal
    series = series_sum(a, x, looped)
    lower_sum, upper_sum = a * series + 1, -(power_secant * reciprocal + gamma_secant + leading * series)

    in_centre = is_central(point) & (not modest)
    fraction = where(in_centre, central_factor(point, beyond), 1 / scaled_fraction(point, beyond, looped, modest))
    rest = where(in_series, where(upper_series, upper_sum, lower_sum), fraction)
    scale = where(small, where(upper_series, a.constant(1.0), reciprocal), 1 / SQRT_TWO_PI)
    exponent = where(in_series, where(upper_series, a.constant(0.0), log_power), point.exponent)
    hazard = where(upper_series, leading, a) * (-x).relative_exp() * accurate.exp(-x.value)
    hazard = where(in_series, hazard, 1 / point.root) / rest
    return Tail(upper, exponent - stirling_remainder(a), where(small & upper, a, 1.0), scale * rest, hazard)
