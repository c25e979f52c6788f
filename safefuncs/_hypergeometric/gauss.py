"""Gauss's function 2F1(a, b; c; x), for real parameters and a real or complex x.

Euler's and Pfaff's transformations (DLMF 15.8.1) give four forms: two in w = x and two in w = x / (x - 1). Of each
pair, the one whose terms alternate less is tried first. The attempts (portfolio.py) are, in order:

    a polynomial       as it stands
    |w| < 0.8          the series
    |1 - w| < 0.6      the paired series about w = 1 (paired.py)
    small parameters   the differential equation, from near 0 (walk.py)
    |w| < 0.995        the series in its other forms, and at length
    a or b < -1        the recurrence down from a fractional parameter
    otherwise          the differential equation; and last, the paired series at length
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from safefuncs._core import complex_plane as plane
from safefuncs._core.elementwise import elementwise
from safefuncs._core.jet import Jet, where
from safefuncs._core.tower import Orders, Wanted
from safefuncs._gamma.gamma_function import gammasgn
from safefuncs._hypergeometric import shortcuts, walk
from safefuncs._hypergeometric.estimates import Estimate, Weight
from safefuncs._hypergeometric.paired import LOG_OF_ZERO, paired
from safefuncs._hypergeometric.parameters import Parameter
from safefuncs._hypergeometric.portfolio import Attempt, Function, HypergeometricTower, at_poles, partials
from safefuncs._hypergeometric.series import series

_BY_SERIES, _BY_PAIRS = range(2)
_POLYNOMIAL, _SHORT, _LONG, _LOWERING, _STROLLING, _WALKING = range(6)
_FIRST_CHOICE, _SECOND_CHOICE, _AS_IT_STANDS = range(3)
_MOST_TERMS = 1 << 12
_STROLL_BELOW = 32.0  # the pace at which a walk is cheaper than a long series


class _Form(NamedTuple):
    """(1 - x)^power 2F1(a, b; c; w)."""

    a: Parameter
    b: Parameter
    power: Jet
    w: Array
    moved: Array
    flipped: Array


class Gauss(Function):
    """Slopes are in log(x) where |1 - x| > 1, and are 1 - x times that elsewhere, which is finite at x = 1."""

    shortcut = staticmethod(shortcuts.gauss)
    plan = (
        Attempt(_BY_SERIES, _POLYNOMIAL, _AS_IT_STANDS),
        Attempt(_BY_SERIES, _SHORT, _FIRST_CHOICE),
        Attempt(_BY_PAIRS, _SHORT),
        Attempt(_BY_SERIES, _STROLLING, _AS_IT_STANDS),
        *(Attempt(_BY_SERIES, _SHORT, variant) for variant in (_SECOND_CHOICE, _AS_IT_STANDS)),
        *(Attempt(_BY_SERIES, _LONG, variant) for variant in range(3)),
        Attempt(_BY_SERIES, _LOWERING, _AS_IT_STANDS),
        Attempt(_BY_SERIES, _WALKING, _AS_IT_STANDS),
        Attempt(_BY_PAIRS, _LONG),
    )

    @property
    def methods(self) -> Sequence[Callable[[Attempt, Array], Estimate]]:
        return self._by_series, self._by_pairs

    def factor(self, k: float) -> Jet:
        a, b, c = (each.at(k) for each in self.given)
        return a * b / c.with_value(jnp.where(c.value == 0, 1, c.value))

    @property
    def _is_far(self) -> Array:
        """Whether |1 - x| > 1."""
        x = self.x
        return x.real * (x.real - 2) + x.imag * x.imag > 0 if plane.is_complex(x) else x < 0

    def _form(self, attempt: Attempt) -> _Form:
        (a, b, c), x = self.parameters, self.x
        moved = self._is_far & (attempt.variant != _AS_IT_STANDS)
        plain, other = (a, (c - b).where(moved, b)), (c - a, b.where(moved, c - b))

        def alternation(first: Parameter, second: Parameter) -> Array:
            return jnp.maximum(-first.value * second.value, 0) + jnp.minimum(first.value, 0) * -0.01

        by_series = (alternation(*other) < alternation(*plain)) & (moved | (abs(x) > 0.05))
        by_pairs = c.value - plain[0].value - plain[1].value < 0
        flipped = jnp.where(attempt.method == _BY_PAIRS, by_pairs, by_series ^ (attempt.variant == _SECOND_CHOICE))
        flipped &= attempt.variant != _AS_IT_STANDS
        power = where(moved, -where(flipped, b.jet, a.jet), where(flipped, (c - a - b).jet, 0.0))
        w = jnp.where(moved, x * plane.inverse(x - 1), x)
        return _Form(other[0].where(flipped, plain[0]), other[1].where(flipped, plain[1]), power, w, moved, flipped)

    def suits(self, attempt: Attempt) -> Array:
        (a, b, c), x, form = self.parameters, self.x, self._form(attempt)
        size, gap, is_short = abs(form.w), abs(1 - x), attempt.mode == _SHORT
        ends, is_pole = form.a.ends_series | form.b.ends_series, self.given[2].is_pole
        is_plain, lowest = ~form.moved & ~form.flipped, jnp.minimum(a.value, b.value)
        is_new = (attempt.variant != _AS_IT_STANDS) | self._is_far
        on_cut = (x.real > 1) & (not plane.is_complex(x))
        # On the cut a power of 1 - x is real only while it is whole.
        is_real = ~on_cut | is_plain | ((form.power.value % 1 == 0) & (len(self.one.support) == 1))
        has_power = (gap > 0) | is_plain | (form.power.value > 0)
        alone = is_new & is_real & has_power & (is_plain | ~is_pole)
        alone &= jnp.where(
            is_short, size < 0.8, (size >= 0.8) & ((size < 0.995) | ((size < 1) & (c.value > 40)) | ends)
        )
        alone = jnp.where(attempt.mode == _POLYNOMIAL, ends, alone)
        lowering = (lowest < -1) & (lowest > -walk.MOST_STEPS) & ((size < 0.9) | a.is_pole | b.is_pole)
        is_stroll = (self.pace < _STROLL_BELOW) & (size > 0.1) & (size < 10) & (gap > 0.01)
        walking = (gap > 0) & ~on_cut & (is_stroll == (attempt.mode == _STROLLING))
        by_series = jnp.where(attempt.mode < _LOWERING, alone, jnp.where(attempt.mode == _LOWERING, lowering, walking))
        t = jnp.minimum(gap, 1 / gap)
        by_pairs = jnp.where(is_short, t < 0.6, (t >= 0.6) & (t < 0.98)) & ~is_pole & ~on_cut
        return jnp.where(attempt.method == _BY_SERIES, by_series, by_pairs & ((gap > 0) | ((c - a - b).value > 0)))

    @property
    def _log_gap(self) -> Array:
        x = self.x
        if plane.is_complex(x):
            return jnp.where(x == 1, LOG_OF_ZERO, plane.log1p(-x))
        return jnp.where(x == 1, LOG_OF_ZERO, plane.log1p(jnp.where(x > 1, x - 2, -x)))

    def _paces(self) -> tuple[Array, Array]:
        """The slopes of log(x) and of log(1 - x)."""
        far = self._is_far
        return jnp.where(far, 1, 1 - self.x), -self.x * jnp.where(far, plane.inverse(1 - self.x), 1)

    def _restored(self, found: Estimate, form: _Form) -> Estimate:
        weight = Weight.power(form.power, self._log_gap, self._paces()[1])
        if not plane.is_complex(self.x):
            weight *= Weight.of(self.one * jnp.where(self.x > 1, plane.turn_pi(form.power.value).real, 1))
        return found.times(weight)

    def _by_series(self, attempt: Attempt, active: Array) -> Estimate:
        form, c = self._form(attempt), self.parameters[2]
        # The parameter to lower is one that ends the series, or else the lesser.
        swap = jnp.where(form.a.is_pole == form.b.is_pole, form.b.value < form.a.value, form.b.is_pole)
        swap ^= form.a.is_pole & form.b.is_pole
        a, b, w = form.b.where(swap, form.a), form.a.where(swap, form.b), form.w
        count = jnp.where(active & (attempt.mode == _LOWERING), jnp.floor(-a.value), 0)
        near = jnp.minimum(0.7 * (abs(c.value) + 1) / ((abs(a.value) + 1) * (abs(b.value) + 1)), 0.5)
        heading = walk.heading(w)
        start = jnp.where((attempt.mode > _LOWERING) & (abs(w) > near), heading * (near / abs(heading)), w)
        found = series([a + count, b], c, start, active, _MOST_TERMS)

        def carried() -> Estimate:
            state = walk.lowered(walk.tracked(found), a, c, b.jet * start, 1 - start, count)
            return walk.walked(state, walk.Equation([a, b], c), start, w, active)

        pace = jnp.where(form.moved, plane.inverse(1 - self.x), self._paces()[0])
        return self._restored(walk.if_asked(attempt.mode >= _LOWERING, carried, found).paced(pace), form)

    def _by_pairs(self, attempt: Attempt, active: Array) -> Estimate:
        form, c, gap = self._form(attempt), self.parameters[2], 1 - self.x
        sign = jnp.where(form.moved, -1, jnp.ones_like(gap.real))
        t = jnp.where(form.moved, plane.inverse(gap), gap)
        found = paired([form.a, form.b], c - form.a - form.b, t, plane.stretched(self._log_gap, sign), active, [c])
        return self._restored(found.paced(self._paces()[1] * sign), form)


def _at_edges(result: Array, orders: Orders, a: Array, b: Array, c: Array, x: Array) -> Array:
    """Unless the series ends, it diverges at 1 for c - a - b <= 0 (DLMF 15.4(ii)). As in SciPy, the cut is inf."""
    ends = ((a <= 0) & (a % 1 == 0)) | ((b <= 0) & (b % 1 == 0)) | jnp.isnan(a + b + c)
    if not any(orders[:3]):
        sign = gammasgn(c) * gammasgn(a) * gammasgn(b)
        result = jnp.where((x == 1) & (c - a - b <= orders[3]) & ~ends, sign * jnp.inf, result)
    if not any(orders) and not plane.is_complex(x):
        result = jnp.where((x > 1) & jnp.isnan(result) & ~ends, jnp.inf, result)
    result = at_poles(result, orders, [a, b], c)
    return jnp.where((x == 0) & ~jnp.isnan(a + b + c), 1, result) if not any(orders) else result


@HypergeometricTower
def _hyp2f1(wanted: Wanted, a: Array, b: Array, c: Array, x: Array) -> list[Array]:
    return [_at_edges(each, orders, a, b, c, x) for each, orders in zip(partials(Gauss, wanted, a, b, c, x), wanted)]


@elementwise(_hyp2f1, on_complex=True, real=["a", "b", "c"], highest=8)
def hyp2f1(a: ArrayLike, b: ArrayLike, c: ArrayLike, x: ArrayLike) -> Array:
    """Gauss's hypergeometric function, the sum of (a)_k (b)_k x^k / ((c)_k k!) and its continuation.

    The parameters are real, and x is real or complex. The cut is x > 1, where the sign of the imaginary zero picks
    the side, and a real x gives inf unless the function is rational. At c = 0, -1, ... it is inf, unless a or b ends
    the series first. It is NaN where more than half the digits would be lost.

    >>> print(f"{hyp2f1(1 / 3, 0.5, 4 / 3, -3.43):.4f} {hyp2f1(1.0, 1.0, 2.0, 3 + 0j):.4f}")
    0.7998 -0.2310+1.0472j
    """
    return _hyp2f1(a, b, c, x)
