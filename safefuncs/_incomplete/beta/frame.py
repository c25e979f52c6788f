"""The variable v in which the equation of the beta quantile is expanded. At first order it is log(x / (1 - x)).

    both shapes over 1, x near the mean    x keeps its distance from the mean in standard deviations as the shapes
                                           change, and is linear in v
    otherwise                              v is that log, and x ignores the shapes

A quantile of large shapes nearly keeps that distance (DLMF 8.18.9), so its derivatives in them do not cancel.
"""

from functools import cached_property

import jax.numpy as jnp
from jax import Array

from safefuncs._core.jet import Jet, Support, where
from safefuncs._incomplete.beta.point import Point, ShapeSteps
from safefuncs._methods.log1pmx import log1p_curvature

_REACH = 0.5  # of t / (2 + t), for the relative offsets t of x and y from their means


def at_odds(support: Support, a: Array, b: Array, odds: Array, steps: ShapeSteps = ()) -> Point:
    """The point whose v is the log of the odds."""
    x, y = odds / (1 + odds), 1 / (1 + odds)
    change = _logistic_change(Jet.variable(support, 2, odds), x) * (x * y)
    return Point(a, b, change.with_value(x), y, steps)


def _logistic_change(log_odds: Jet, x: Array) -> Jet:
    rise = log_odds.relative_exp() - 1
    return rise / (rise * x + 1)


def is_near_mean(point: Point) -> Array:
    offsets = point.offset / (point.a.value + 1), -point.offset / (point.b.value + 1)
    is_near = [abs(t) < _REACH * (2 + t) for t in offsets]
    return is_near[0] & is_near[1] & (point.smaller.value > 1) & (point.a.value + point.b.value < jnp.inf)


class Frame(Point):
    """The point at these odds. Near the mean its gap is given, since that has digits which the odds cannot hold."""

    def __init__(self, support: Support, a: Array, b: Array, odds: Array, gap: Array, steps: ShapeSteps = ()) -> None:
        fixed = at_odds(support, a, b, odds, steps)
        x, y, v = fixed.x.value, fixed.y.value, Jet.variable(support, 2, jnp.zeros_like(odds))
        self._follows, self._total = is_near_mean(fixed), fixed.a + fixed.b
        # The standard deviations of the gap and of x, each over its value.
        of_gap = (fixed.size / fixed.size.value).with_value(jnp.ones_like(gap)).sqrt()
        self._spread = of_gap / (self._total / (a + b))
        # The change in x at v = 0, over x y.
        mean = fixed.smaller / (self._total * (x * y))
        self._drift = (where(fixed.a_is_smaller, mean, -mean) - self._spread * (gap / ((a + b) * x * y))).offset()
        moving = (self._drift + self._spread * v) * (x * y)
        super().__init__(a, b, where(self._follows, moving, fixed.x).with_value(x), y, steps)
        self.gap = where(self._follows, (of_gap * (gap - v * ((a + b) * x * y))).with_value(gap), fixed.gap)

    @cached_property
    def exponent(self) -> Jet:
        fixed, offset = super().exponent, (self.x - self.y - self.gap).constant_in(2)
        if len(fixed.terms) == 1:
            return fixed

        def part(shape: Jet, offset: Jet) -> Jet:
            t = offset / (shape + 1)
            return (t - offset) * t * log1p_curvature(t, _REACH) - t

        moving = part(self.a, offset) + part(self.b, -offset) + self.remainders
        return where(self._follows, moving, fixed).with_value(fixed.value)

    def log_odds_slope(self) -> Jet:
        """The derivative of the log of the odds in v."""
        relative = (self.x / self.x.value) * (self.y / self.y.value)
        return where(self._follows, self._spread / relative, 1.0).with_value(jnp.ones_like(self.x.value))

    def relative_change(self, v: Jet) -> Jet:
        """The change in x, over x y, for this change in v."""
        drift, spread = (Jet(v.support, jet.constant_in(2).terms) for jet in (self._drift, self._spread))
        return where(self._follows, drift + spread * v, _logistic_change(v, self.x.value))
