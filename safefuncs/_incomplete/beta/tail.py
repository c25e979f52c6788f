"""One tail of the beta distribution, computed directly, from which the other follows without cancellation.

An upper tail is a lower one with the shapes, and x and y = 1 - x, exchanged (DLMF 8.17.4). With s the smaller
shape, l the larger, and `near` the distance from x to the end that s governs:

    s < 1, near (l + 8) <= 1.5       the hypergeometric series (DLMF 8.17(ii))        small_shape.py
    s >= 25, x within 2.5            Temme's uniform expansion (DLMF 8.18.9)          central.py
      deviations of the mean
    otherwise                        a continued fraction (DLMF 8.17.22)              fraction.py

Those limits are float32's; the files have float64's. The series takes the tail at the end that s governs. The
other two take the tail on the far side of x from (a + 1) / (a + b + 2), or for s < 1/2 the tail at the end that
l governs. Every element does the work of all three, unless one pair of shapes needs only the last.

A tail's hazard is nearly linear in the other tail's shape, and its derivatives cancel if it is found from the
complement. So a tail that is `wanted` takes the fraction wherever that converges.

The tail is held as exp(exponent) factor, so that its log survives an underflow. With a its own shape:

    in the series    exponent = s log_base, and factor = (1 + s correction) l / (s + l), which is held less 1
    elsewhere        tail = x^a y^b (a + 1) / (a B(a, b) divisor), where point.py splits x^a y^b / B(a, b)
"""

from functools import cached_property
from typing import NamedTuple

import jax.numpy as jnp
from jax import Array

from safefuncs._core import accurate
from safefuncs._core.exponentials import expm1
from safefuncs._core.jet import Jet, where
from safefuncs._core.logarithms import log1p, log_any
from safefuncs._elementary.removable.bernoulli import inv_exprel_nth, langevin_nth
from safefuncs._elementary.removable.logarithmic import log1p_ratio_nth
from safefuncs._incomplete.beta.central import central_hazard, is_central
from safefuncs._incomplete.beta.fraction import fraction_rest
from safefuncs._incomplete.beta.point import Point
from safefuncs._incomplete.beta.small_shape import is_near_end, series_sum

LARGEST_POWER = 8.0  # of -s log(near), for `complement_hazard`


def _log(jet: Jet) -> Jet:
    return jet.log(log_any(jet.value))


def _log_exprel_of_minus_nth(k: int, u: Array) -> Array:
    """The k-th derivative of log(exprel(-u)), whose slope is (langevin(u / 2) - 1) / 2."""
    if k == 0:
        return -log_any(inv_exprel_nth(0, -u))
    return (langevin_nth(k - 1, 0.5 * u) - float(k == 1)) * 0.5**k


class ComplementForm(NamedTuple):
    """In the series, the complement is s exprel(-power) rest. In this form its third derivatives do not cancel.

    With exp(s L) = s B(s, l) / near^s, power = s L and rest = L - damping sum. Where l is small, the factor 1 + s / l
    of exp(s L) stays apart, and `rest` is s + l times too large.
    """

    power: Jet
    damping: Jet  # power / expm1(power)
    rest: Jet
    is_apart: Array


class Tail:
    """The lower tail where `is_lower`, and the upper one elsewhere. Its jets are in a, b and x, in that order."""

    def __init__(self, point: Point, wanted: bool | Array | None = None) -> None:
        self.point = point
        smaller, series = point.smaller, point.in_series
        by_shape = series | ((smaller.value < 0.5) & (not point.by_fraction))
        lower = jnp.where(by_shape, point.a_is_smaller == series, point.offset <= 0)
        in_centre = is_central(smaller.value, point.size.value, point.gap.value) & (not point.by_fraction)
        if wanted is not None:
            own, far = where(wanted, point.a, point.b), where(wanted, point.y, point.x)
            gap = where(wanted, point.gap, -point.gap)
            converges = (gap.value > -1) & ~is_near_end(own.value, far.value, point.reach)
            lower = jnp.where(converges & ~series & ~in_centre, wanted, lower)
        self.is_lower = lower

        # From here on, the arguments are exchanged so that the tail is a lower one.
        a = where(lower, point.a, point.b)
        x, y = where(lower, point.x, point.y), jnp.where(lower, point.y.value, point.x.value)
        gap = where(lower, point.gap, -point.gap)
        self._own_shape, self.is_empty = a, x.value == 0

        # The divisor, from the fraction or from the uniform expansion.
        own, other, exchange = point.in_order(lower)
        own_x, own_gap = exchange(x), exchange(gap)
        rest = fraction_rest(1 / (own + 1), own_x, y, other * own_x, own_gap, point.reach)
        self.rest, fraction = exchange(rest), exchange(own_gap + 1 + (other - 1) * own_x * rest)
        skew = (1 - point.ratio) / (1 + point.ratio)  # (l - s) / (l + s)
        central = central_hazard(point.size, where(lower == point.a_is_smaller, skew, -skew), gap)
        self._divisor = where(in_centre, central * (1 / a + 1), fraction)
        self._scale = (smaller + smaller / a) / (point.ratio + 1)  # b (a + 1) / (a + b)

        # The series. 1 + s correction is the leading term's own such factor, times 1 + s sum.
        leading = point.leading
        small, large, exchange = point.by_size
        self._sum = exchange(series_sum(small, large, exchange(point.near)))
        self._correction = leading.correction + self._sum * (leading.correction * smaller + 1)
        self._factor_less_one = (self._correction.constant_in(2) * smaller - point.ratio) / (point.ratio + 1)

        self._exponent = where(series, leading.log_base * smaller, point.exponent)

    @cached_property
    def mass(self) -> Jet:
        """The tail, as a jet in the shapes alone."""
        point = self.point
        factor = where(
            point.in_series, self._factor_less_one + 1, self._scale * point.norm / self._divisor.constant_in(2)
        )
        exponent = self._exponent
        if sum(factor.orders) > 1:  # each term then has several uses
            exponent, factor = exponent.stored(), factor.stored()
        power = jnp.where(self.is_empty, 0, accurate.exp(exponent.value))
        return (exponent.relative_exp() * factor).map(lambda term: jnp.where(power == 0, 0, term * power))

    @cached_property
    def complement(self) -> Jet:
        """1 - `mass`. In the series the mass can be nearly 1, so the 1 is cancelled by hand."""
        exponent = self._exponent.value
        small = -(expm1(exponent) + self._factor_less_one.value * accurate.exp(exponent))
        return (-self.mass).with_value(jnp.where(self.point.in_series & ~self.is_empty, small, 1 - self.mass.value))

    @cached_property
    def log_mass(self) -> Jet:
        """The log of `mass`. Where the tail is empty it lacks the infinite term, shape times log(0)."""
        point, leading = self.point, self.point.leading
        # The factor in s alone gets its own log, or the mixed partials would cancel.
        rest = (self._sum.constant_in(2) * point.smaller + 1) / (leading.shift_factor * (point.ratio + 1))
        series = (_log(leading.gamma_factor) + _log(rest)).with_value(log1p(self._factor_less_one.value))
        other = self._log_scale() - _log(self._divisor.constant_in(2))
        return self._exponent + where(point.in_series, series, other)

    def _log_scale(self) -> Jet:
        """log(norm size (own + 1) / own). A tiny shape gets its own log, or the mixed partials would cancel."""
        point, own = self.point, self._own_shape
        factor, size = point.norm / (point.ratio + 1), point.smaller.value
        logs = _log(factor) + _log(point.smaller) + _log(own + 1) - _log(own)
        return logs.with_value(log_any((size + size / own.value) * factor.value))

    @cached_property
    def _log_base(self) -> Jet:
        """`log_base`, with its derivatives in x."""
        return self.point.leading.log_base + self.point.near.log(jnp.zeros_like(self.point.near.value))

    @cached_property
    def has_complement_hazard(self) -> Array:
        return self.point.in_series & ~self.is_empty & (self._exponent.value > -LARGEST_POWER)

    @cached_property
    def _complement_form(self) -> ComplementForm:
        s, larger, correction = self.point.smaller, self.point.larger, self.point.leading.correction
        is_apart = larger.value < 0.25
        length = -(self._log_base + correction * (correction * s).apply(log1p_ratio_nth))
        length = length + where(~is_apart, (s / larger).apply(log1p_ratio_nth) / larger, 0.0)
        damping, weight = (s * length).apply(inv_exprel_nth), where(is_apart, larger, 1.0)
        rest = (length - self._sum * damping) * weight + where(is_apart, damping + s * length, 0.0)
        return ComplementForm(s * length, damping, rest, is_apart)

    @cached_property
    def complement_hazard(self) -> Jet:
        """`hazard` for the complement, in the series."""
        form = self._complement_form
        return self._decay * form.damping * where(form.is_apart, self.point.larger, 1.0) / form.rest

    @cached_property
    def _decay(self) -> Jet:
        """(1 - near)^l, in the series."""
        return self.point.series_decay.relative_exp() * accurate.exp(self.point.series_decay.value)

    @cached_property
    def log_complement(self) -> Jet:
        mass, complement = self.mass.value, self.complement.value
        value = jnp.where(mass < 0.5, log1p(-mass), log_any(complement))
        s, form = self.point.smaller, self._complement_form
        small = _log(s) + form.power.apply(_log_exprel_of_minus_nth) + _log(form.rest)
        small = small - where(form.is_apart, _log(s + self.point.larger), 0.0)
        return where(self.point.in_series & (mass > 0.5), small, self.complement.log(value)).with_value(value)

    @cached_property
    def hazard(self) -> Jet:
        """x^a y^b / B(a, b) over the tail, which is the slope of its log against log(x / y), up to sign."""
        smaller, own = self.point.smaller, self._own_shape
        series = smaller * self._decay / (self._sum * smaller + 1)
        share = (-1 / (own + 1)).with_value(own.value / (own.value + 1))
        return where(self.point.in_series, series, share * self._divisor)

    def side(self, lower: bool | Array) -> Jet:
        return where(self.is_lower == lower, self.mass, self.complement)

    def log_side(self, lower: bool | Array) -> Jet:
        return where(self.is_lower == lower, self.log_mass, self.log_complement)
