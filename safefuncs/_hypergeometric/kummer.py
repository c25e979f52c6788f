"""Kummer's function M(a, b, x), or 1F1, for real arguments. The attempts (portfolio.py) are, in order:

large |x|       both asymptotic series (DLMF 13.7.2)
the series      of M, or for x < -1 of exp(x) M(b - a, b, -x) (DLMF 13.2.39); then the other of the two
a < -1          the recurrence down from the series at a fractional a
otherwise       the differential equation, from near 0
"""

from collections.abc import Callable, Sequence
from math import pi

import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from safefuncs._core.elementwise import elementwise
from safefuncs._core.jet import Jet
from safefuncs._core.logarithms import log_positive
from safefuncs._core.series import ByPrecision
from safefuncs._core.tower import Orders, Wanted
from safefuncs._hypergeometric import shortcuts, walk
from safefuncs._hypergeometric.estimates import Estimate, Weight, gamma_ratio, reciprocal_gammas, sine_over_pi
from safefuncs._hypergeometric.parameters import Parameter
from safefuncs._hypergeometric.portfolio import Attempt, Function, HypergeometricTower, at_poles, partials
from safefuncs._hypergeometric.series import series

_BY_SERIES, _BY_ASYMPTOTICS = range(2)
_ALONE, _LOWERING, _WALKING = range(3)
_MOST_TERMS, _MOST_ASYMPTOTIC_TERMS = 1 << 15, 1 << 12
_ASYMPTOTIC_FROM = ByPrecision(20.0, 40.0)
_LOW_DEGREE = 16  # of a polynomial that is best summed as it stands


class Kummer(Function):
    shortcut = staticmethod(shortcuts.kummer)
    plan = (
        Attempt(_BY_ASYMPTOTICS),
        Attempt(_BY_SERIES, _ALONE, 0),
        Attempt(_BY_SERIES, _ALONE, 1),
        Attempt(_BY_SERIES, _LOWERING),
        Attempt(_BY_SERIES, _WALKING),
    )

    @property
    def methods(self) -> Sequence[Callable[[Attempt, Array], Estimate]]:
        return self._by_series, self._by_asymptotics

    def factor(self, k: float) -> Jet:
        top, bottom = (each.at(k) for each in self.given)
        return top / bottom.with_value(jnp.where(bottom.value == 0, 1, bottom.value))

    @property
    def pace(self) -> Array:
        return super().pace + jnp.maximum(self.x, 0)

    def _form(self, attempt: Attempt) -> tuple[Array, Parameter, Array]:
        """Whether Kummer's transformation is made, and the upper parameter and the argument that result."""
        a, b = self.parameters
        first_choice = (self.x < -1) & ~a.ends_series
        turned = (first_choice ^ (attempt.variant == 1)) & (attempt.mode != _WALKING) & ~self.given[1].is_pole
        return turned, (b - a).where(turned, a), jnp.where(turned, -self.x, self.x)

    def suits(self, attempt: Attempt) -> Array:
        _, upper, x = self._form(attempt)
        is_short = (abs(x) < _MOST_TERMS + abs(self.parameters[1].value)) | upper.ends_series
        if_lowering = (upper.value < -1) & (upper.value > -walk.MOST_STEPS) & (x > 0) & is_short
        if_alone = is_short & ((attempt.variant == 0) | (x > -_MOST_ASYMPTOTIC_TERMS))
        by_series = jnp.where(attempt.mode == _ALONE, if_alone, (attempt.mode == _WALKING) | if_lowering)
        is_low_degree = self.parameters[0].ends_series & (upper.value > -_LOW_DEGREE)
        is_far = (abs(x) > _ASYMPTOTIC_FROM(x)) & ~self.given[1].is_pole & ~is_low_degree
        return jnp.where(attempt.method == _BY_SERIES, by_series, is_far)

    def _by_series(self, attempt: Attempt, active: Array) -> Estimate:
        (turned, a, x), b = self._form(attempt), self.parameters[1]
        count = jnp.where(active & (attempt.mode == _LOWERING), jnp.floor(-a.value), 0)
        near = 0.7 * (abs(b.value) + 1) / (abs(a.value) + 1)
        start = jnp.where(attempt.mode == _WALKING, jnp.clip(x, -near, near), x)
        found = series([a + count], b, start, active, _MOST_TERMS)

        def carried() -> Estimate:
            state = walk.lowered(walk.tracked(found), a, b, self.one * start, 1.0, count)
            return walk.walked(state, walk.Equation([a], b), start, x, active)

        shift = jnp.where(turned, self.x, 0)
        return walk.if_asked(attempt.mode != _ALONE, carried, found).times(Weight.exp(self.one, shift, shift))

    def _by_asymptotics(self, _: Attempt, active: Array) -> Estimate:
        (a, b), z, left = self.parameters, abs(self.x), self.x < 0
        a, rest, like = (b - a).where(left, a), a.where(left, b - a), jnp.zeros_like(z)
        uppers = Parameter.stacked([rest, a], like), Parameter.stacked([1.0 - a, 1.0 - rest], like)
        sums = series(uppers, None, jnp.stack([1 / z, -1 / z]), jnp.stack([active] * 2), _MOST_ASYMPTOTIC_TERMS)
        sums, (of_a, of_rest, of_b), log_z = sums.paced(-1.0), reciprocal_gammas([a, rest, b]), log_positive(z)
        rise, fall = jnp.where(left, 0, z), jnp.where(left, -z, 0)
        ratio = gamma_ratio(b, a).where(left & (a.value > 0.5) & (b.value > 0.5), of_a * of_b.inverse())
        growing = ratio * Weight.power(-rest.jet, log_z) * Weight.exp(self.one, rise, rise)
        other = of_rest * Weight.power(-a.jet, log_z) * Weight.exp(self.one, fall, fall)
        other *= Weight.of(sine_over_pi(a, 1) * pi)
        return sums.row(0).times(growing).plus(sums.row(1).times(other * of_b.inverse()))


def _at_infinity(result: Array, orders: Orders, a: Array, b: Array, x: Array) -> Array:
    result = jnp.where((x == -jnp.inf) & (a > 0) & ~jnp.isnan(b), 0, result)
    return jnp.where((x == jnp.inf) & (a > 0) & (b > 0), (-1) ** orders[1] * jnp.inf, result)


@HypergeometricTower
def _hyp1f1(wanted: Wanted, a: Array, b: Array, x: Array) -> list[Array]:
    found = zip(partials(Kummer, wanted, a, b, x), wanted)
    return [at_poles(_at_infinity(each, orders, a, b, x), orders, [a], b) for each, orders in found]


@elementwise(_hyp1f1, highest=8)
def hyp1f1(a: ArrayLike, b: ArrayLike, x: ArrayLike) -> Array:
    """Kummer's confluent hypergeometric function M(a, b, x), the sum of (a)_k x^k / ((b)_k k!), for real arguments.

    At b = 0, -1, ... it is inf, unless a whole a from b to 0 ends the series first. It is NaN where more than half
    the digits would be lost.

    >>> print(f"{hyp1f1(0.5, 1.5, -60.0):.5f} {jax.grad(hyp1f1)(0.0, 1.0, 1.0):.5f}")
    0.11441 1.31790
    """
    return _hyp1f1(a, b, x)
