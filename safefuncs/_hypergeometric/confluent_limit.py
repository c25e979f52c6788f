"""The confluent limit function 0F1(; b; z), for real arguments. The attempts (portfolio.py) are, in order:

z far below 0    Hankel's expansion of J (DLMF 10.16.9, 10.17.5)
the series       whose terms are positive for z > 0 and b > 0
otherwise        the differential equation, from near 0
"""

from collections.abc import Callable, Sequence
from math import pi, sqrt

import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from safefuncs._core import complex_plane as plane
from safefuncs._core.double_word import minus_product
from safefuncs._core.elementwise import elementwise
from safefuncs._core.jet import Jet
from safefuncs._core.logarithms import log_positive
from safefuncs._core.series import ByPrecision
from safefuncs._core.tower import Wanted
from safefuncs._hypergeometric import shortcuts, walk
from safefuncs._hypergeometric.estimates import Estimate, Weight, reciprocal_gammas, sine_over_pi
from safefuncs._hypergeometric.parameters import Parameter
from safefuncs._hypergeometric.portfolio import Attempt, Function, HypergeometricTower, partials
from safefuncs._hypergeometric.series import series

_BY_SERIES, _BY_ASYMPTOTICS = range(2)
_ALONE, _WALKING = range(2)
_MOST_TERMS = 1 << 14
_ASYMPTOTIC_BELOW = ByPrecision(-25.0, -100.0)


class ConfluentLimit(Function):
    shortcut = staticmethod(shortcuts.confluent_limit)
    plan = (Attempt(_BY_ASYMPTOTICS), Attempt(_BY_SERIES, _ALONE), Attempt(_BY_SERIES, _WALKING))

    @property
    def methods(self) -> Sequence[Callable[[Attempt, Array], Estimate]]:
        return self._by_series, self._by_asymptotics

    def factor(self, k: float) -> Jet:
        return 1.0 / self.given[0].at(k)

    @property
    def pace(self) -> Array:
        return super().pace + jnp.sqrt(abs(self.x))

    def suits(self, attempt: Attempt) -> Array:
        x, reach = self.x, _MOST_TERMS * (_MOST_TERMS + abs(self.parameters[0].value))
        by_series = jnp.where(attempt.mode == _ALONE, abs(x) < reach, (x < 0) & (x > -reach))
        return jnp.where(attempt.method == _BY_SERIES, by_series, x < _ASYMPTOTIC_BELOW(x))

    def _by_series(self, attempt: Attempt, active: Array) -> Estimate:
        (b,) = self.parameters
        start = jnp.where(attempt.mode == _WALKING, jnp.maximum(self.x, -1 - abs(b.value)), self.x)
        found = series([], b, start, active, _MOST_TERMS)

        def carried() -> Estimate:
            return walk.walked(walk.tracked(found), walk.Equation([], b), start, self.x, active)

        return walk.if_asked(attempt.mode == _WALKING, carried, found)

    def _by_asymptotics(self, _: Attempt, active: Array) -> Estimate:
        (b,), root = self.parameters, jnp.sqrt(-self.x)
        found = series([1.5 - b, b - 0.5], None, plane.complex_of(0 * root, -0.25 / root), active, _MOST_TERMS)
        # The root is taken to twice the precision, which keeps the phase out to a root of 1 / eps.
        wave = plane.turn(2 * root) * plane.turn(minus_product(-self.x, root, root) / root)
        lag = b - 0.5
        lag = Parameter(lag.jet * 0.5, lag.low * 0.5)
        phase = (sine_over_pi(lag, 1).as_complex() - sine_over_pi(lag) * 1j) * (wave * sqrt(pi))
        turning = Weight(phase, self.one * 0.0, self.one * (root * 2.0**-9), 1j * root)
        size = reciprocal_gammas([b])[0].inverse() * Weight.power((0.5 - b).jet * 0.5, log_positive(-self.x))
        found = found.paced(-0.5).times(turning * size)
        value, slope = (Jet(jet.support, {power: jet[power].real for power in jet.terms}) for jet in found[:2])
        return Estimate(value, slope, found.error, found.exponent)


@HypergeometricTower
def _hyp0f1(wanted: Wanted, b: Array, z: Array) -> list[Array]:
    def finished(result: Array, in_b: int) -> Array:
        # Beyond the series' reach the function has long overflowed.
        overflows = (b > 0) & (z > 1e6 * (1e2 + b)) & jnp.isnan(result) & (b < jnp.inf)
        return jnp.where((b <= 0) & (b % 1 == 0), jnp.nan, jnp.where(overflows, (-1) ** in_b * jnp.inf, result))

    return [finished(each, orders[0]) for each, orders in zip(partials(ConfluentLimit, wanted, b, z), wanted)]


@elementwise(_hyp0f1, highest=8)
def hyp0f1(v: ArrayLike, z: ArrayLike) -> Array:
    """The confluent limit function, the sum of z^k / ((v)_k k!), for real v and z.

    It is NaN at v = 0, -1, ..., and where more than half the digits would be lost.

    >>> print(f"{hyp0f1(175.0, 0.5):.5f} {hyp0f1(1.5, -25.0):.5f}")
    1.00286 -0.05440
    """
    return _hyp0f1(v, z)
