"""Tricomi's function U(a, b, x), for real a and b and x >= 0. The attempts (portfolio.py) are, in order:

large x        the asymptotic series (DLMF 13.7.3), which is all of a polynomial
small x        the paired series (paired.py), after Kummer's transformation (DLMF 13.2.40) if b > 1
otherwise      the differential equation, inwards from where the asymptotic series holds; U is dominant that way
a < -1         the recurrence down from a fractional a, in either form, before those steps
"""

from collections.abc import Callable, Sequence

import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from safefuncs._core.elementwise import elementwise
from safefuncs._core.jet import Jet, where
from safefuncs._core.logarithms import log_positive
from safefuncs._core.series import ByPrecision
from safefuncs._core.tower import Orders, Wanted
from safefuncs._gamma.gamma_function import gammasgn
from safefuncs._hypergeometric import shortcuts, walk
from safefuncs._hypergeometric.estimates import Estimate, Weight
from safefuncs._hypergeometric.paired import LOG_OF_ZERO, paired
from safefuncs._hypergeometric.parameters import Parameter
from safefuncs._hypergeometric.portfolio import Attempt, Function, HypergeometricTower, Point, partials
from safefuncs._hypergeometric.series import series

_BY_ASYMPTOTICS, _BY_PAIRS = range(2)
_ALONE, _WALKING, _LOWERING = range(3)
_NEAR, _FAR = range(2)
_MOST_TERMS = 1 << 12
_ASYMPTOTIC_FROM = ByPrecision(22.0, 44.0)


class Tricomi(Function):
    shortcut = staticmethod(shortcuts.tricomi)
    plan = (
        Attempt(_BY_ASYMPTOTICS, _ALONE),
        Attempt(_BY_PAIRS, _NEAR),
        Attempt(_BY_ASYMPTOTICS, _LOWERING, 0),
        Attempt(_BY_ASYMPTOTICS, _WALKING),
        Attempt(_BY_ASYMPTOTICS, _LOWERING, 1),
        Attempt(_BY_PAIRS, _FAR),
    )

    def __init__(self, orders: Orders, highest_shift: int, point: Point) -> None:
        super().__init__(orders, highest_shift, point)
        # The recurrence gives a polynomial at 0, but its start divides by x.
        a, b = self.parameters
        self.x = jnp.where(
            (self.x == 0) & a.ends_series & (b.value >= 1), 4 * float(jnp.finfo(self.x.dtype).tiny), self.x
        )

    @property
    def methods(self) -> Sequence[Callable[[Attempt, Array], Estimate]]:
        return self._by_asymptotics, self._by_pairs

    def factor(self, k: float) -> Jet:
        return -self.given[0].at(k)

    def _form(self, attempt: Attempt) -> tuple[Parameter, Parameter, Jet]:
        """The parameters, and the power of x before U."""
        a, b = self.parameters
        other = a - b + 1.0
        if_lowering = jnp.where(a.is_pole == other.is_pole, b.value < 1, other.is_pole) ^ (attempt.variant == 1)
        if_lowering &= (other.value < -1) | (attempt.variant == 1)
        turned = jnp.where(attempt.method == _BY_PAIRS, b.value > 1, if_lowering & (attempt.mode == _LOWERING))
        return other.where(turned, a), (2.0 - b).where(turned, b), where(turned, 1.0 - b.jet, 0.0)

    def _start(self, a: Parameter, b: Parameter) -> Array:
        """A point, no nearer than x, from which the asymptotic series converges without cancelling."""
        other, lowest = a - b + 1.0, _ASYMPTOTIC_FROM(self.x)
        sizes = abs(a.value) + abs(other.value)
        reach = lowest + sizes + jnp.sqrt(2 * lowest * sizes) + 0.5 * abs(a.value * other.value)
        return jnp.maximum(self.x, reach + 4 * sum(self.one.orders))

    def suits(self, attempt: Attempt) -> Array:
        (a, b, _), x = self._form(attempt), self.x
        ends = a.ends_series | (a - b + 1.0).ends_series
        alone = ends | (x > 0.5 * _ASYMPTOTIC_FROM(x))
        count = jnp.where(attempt.mode == _LOWERING, jnp.floor(-a.value), 0)
        is_near = self._start(a + count, b) - x < walk.MOST_STEPS * walk.RADIANS_PER_STEP
        carried = jnp.where(attempt.mode == _LOWERING, (count > 0) & (count < walk.MOST_STEPS), True)
        by_asymptotics = jnp.where(attempt.mode == _ALONE, alone, carried & (is_near | (a + count).ends_series))
        is_small = x * (1 + abs(a.value)) < 3 + abs(b.value)
        by_pairs = jnp.where(attempt.mode == _NEAR, is_small, ~is_small & (x < _MOST_TERMS / 2))
        at_zero = (attempt.method == _BY_PAIRS) & (attempt.mode == _NEAR) & (self.parameters[1].value < 1)
        return jnp.where(x > 0, jnp.where(attempt.method == _BY_PAIRS, by_pairs, by_asymptotics), at_zero & (x == 0))

    def _by_asymptotics(self, attempt: Attempt, active: Array) -> Estimate:
        a, b, power = self._form(attempt)
        count = jnp.where(active & (attempt.mode == _LOWERING), jnp.floor(-a.value), 0)
        top = a + count
        start = jnp.where((attempt.mode == _ALONE) | top.ends_series, self.x, self._start(top, b))
        found = series([top, top - b + 1.0], None, -1 / start, active, _MOST_TERMS).paced(-1.0)
        found = found._replace(slope=found.slope - found.value * top.jet)
        weight = Weight.power(-top.jet, log_positive(start), 0.0) * Weight.power(power, log_positive(self.x))

        def carried() -> Estimate:
            state = walk.lowered(walk.tracked(found), a, b, self.one * start, 1.0, count, of_tricomi=True)
            return walk.walked(state, walk.Equation([a], b), start, self.x, active)

        return walk.if_asked(attempt.mode != _ALONE, carried, found).times(weight)

    def _by_pairs(self, attempt: Attempt, active: Array) -> Estimate:
        a, b, power = self._form(attempt)
        log_x = jnp.where(self.x == 0, LOG_OF_ZERO, log_positive(self.x))
        return paired([a], 1.0 - b, self.x, log_x, active).times(Weight.power(power, log_x))


def _at_edges(result: Array, orders: Orders, a: Array, b: Array, x: Array) -> Array:
    """At 0 it is infinite for b >= 1 (DLMF 13.2.16 to 13.2.19), unless it is a polynomial."""
    k, is_polynomial = orders[2], (a <= 0) & (a % 1 == 0)
    if not any(orders[:2]):
        diverges = (x == 0) & (b + k >= 1) & ~is_polynomial & ((b >= 1) | (b % 1 == 0))
        result = jnp.where(diverges, (-1) ** k * gammasgn(a) * jnp.inf, result)
    if not orders[0]:
        result = jnp.where(is_polynomial & (sum(orders) > -a) & (x >= 0) & ~jnp.isnan(b), 0, result)
    return jnp.where((x == jnp.inf) & (a > 0) & ~jnp.isnan(b), 0, result)


@HypergeometricTower
def _hyperu(wanted: Wanted, a: Array, b: Array, x: Array) -> list[Array]:
    return [_at_edges(each, orders, a, b, x) for each, orders in zip(partials(Tricomi, wanted, a, b, x), wanted)]


@elementwise(_hyperu, highest=8)
def hyperu(a: ArrayLike, b: ArrayLike, x: ArrayLike) -> Array:
    """Tricomi's confluent hypergeometric function U(a, b, x), which behaves as x^-a at infinity.

    a and b are real, and x >= 0. It is NaN where more than half the digits would be lost.

    >>> print(f"{hyperu(1.0, 1.0, 1.0):.5f} {hyperu(1.0, 0.5, 0.0):.5f}")
    0.59635 2.00000
    """
    return _hyperu(a, b, x)
