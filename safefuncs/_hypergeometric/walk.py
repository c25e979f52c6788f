"""Carrying a solution y and its slope x y' from a point where a series gives them, with their errors tracked.

    in x            Taylor steps of x (1 - s x) y'' + (c - p x) y' - q y = 0 (DLMF 13.2.1, 15.10.1, 16.8.3)
    in a, down      the contiguous relations for y and x y' (DLMF 13.3.19, 13.3.26, 15.5.19)

A step stays within a third of the way to a singular point, and within a few radians or e-foldings.
"""

import operator
from collections.abc import Callable, Sequence
from functools import reduce

import jax
import jax.numpy as jnp
from jax import Array, lax

from safefuncs._core import complex_plane as plane
from safefuncs._core.jet import Jet, Number, row, stacked, where
from safefuncs._core.series import ByPrecision
from safefuncs._hypergeometric.estimates import Estimate
from safefuncs._hypergeometric.parameters import Parameter
from safefuncs._methods.recurrences import packing, recur_jets, recur_states
from safefuncs._methods.tracking import Matrix, Tracked

MOST_STEPS = 1 << 12
RADIANS_PER_STEP = 2.5
_TERMS = ByPrecision(20, 38)
_DETOUR = 0.75  # the height at which a path passes x = 1


def tracked(start: Estimate) -> Tracked:
    start = start.normalised()
    value, slope = abs(start.value), abs(start.slope)
    gain = 3 + jnp.where(slope.value > 0, jnp.minimum(slope.value / value.value, MOST_STEPS), 0)
    return Tracked.of(start.value, start.slope, start.exponent, (start.error + value, start.error * gain + slope))


def estimate(state: Tracked, arrived: Array) -> Estimate:
    return Estimate(state.first, state.second, state.error, state.exponent).valid(arrived)


def if_asked(asked: Array, carry: Callable[[], Estimate], found: Estimate) -> Estimate:
    """`carry()` if an attempt asks for it, and otherwise what the series found."""
    dense, sparse = packing(found, found.exponent)
    return sparse(lax.cond(asked, lambda: dense(carry()), lambda: dense(found)))


def _unless(frozen: Array, old: Tracked, new: Tracked) -> Tracked:
    return jax.tree.map(lambda a, b: where(frozen, a, b) if isinstance(a, Jet) else jnp.where(frozen, a, b), old, new)


def _is_hopeful(state: Tracked) -> Array:
    return state.first_variance.value < jnp.inf


def lowered(
    state: Tracked, a: Parameter, c: Parameter, drive: Jet, gap: Number, count: Array, of_tricomi: bool = False
) -> Tracked:
    """From a + count down to a. For 2F1 `drive` is b x and `gap` is 1 - x; for 1F1 and U they are x and 1."""
    like, span = jnp.zeros_like(count), c - a

    def step(k: Array, carry: tuple[Tracked, Array]) -> tuple[Tracked, Array]:
        state, live = carry
        room, below = span.at(k - count), a.at(count - (k + 1))
        unit = room.constant(-1.0) if of_tricomi else 1.0 / room
        matrix = [[(-drive + room) * unit, unit * gap], [drive * below * unit, -(below * unit * gap)]]
        sizes = [[abs(entry) for entry in entries] for entries in matrix]
        sizes[0][0] = (abs(drive) + abs(room)) * abs(unit)
        state = _unless(~live, state, state.advanced(matrix, sizes))
        return state, live & (k + 1 < count) & _is_hopeful(state)

    return recur_states(step, (state, count > 0), MOST_STEPS, like, lambda carry: carry[1])[0]


class Equation:
    """That of the series with these parameters."""

    def __init__(self, uppers: Sequence[Parameter], lower: Parameter) -> None:
        self.uppers, self.c, self.is_gauss = uppers, lower.at(0.0), len(uppers) == 2
        self.q = self._rising(0.0)
        self.p = uppers[0].jet + uppers[1].jet + 1.0 if self.is_gauss else self.c.constant(float(len(uppers)))

    def _rising(self, k: Number) -> Jet:
        return reduce(operator.mul, [upper.at(k) for upper in self.uppers], self.c.constant(1.0))

    def _friction(self, x: Array) -> Jet:
        """(c - p x) / (1 - s x)."""
        return self._over_gap(1.0, x) * self.c - self._over_gap(x, x) * self.p

    def _over_gap(self, top: Number, x: Array) -> Jet:
        return Jet.linear(self.c.support, top * plane.inverse(1 - x) if self.is_gauss else top + jnp.zeros_like(x))

    def reach(self, x: Array) -> Array:
        """The length of a step from x."""
        distance = jnp.minimum(abs(x), abs(1 - x)) if self.is_gauss else abs(x)
        share, drive = distance / abs(x), abs(self._over_gap(x, x).value)
        # The friction vanishes between the two turning points, and there its slope sets the pace.
        bend = abs((self.c - self.p).value * self._over_gap(1.0, x).value) if self.is_gauss else self.p.value
        rate = abs(self._friction(x).value) + jnp.sqrt(drive * (abs(self.q.value) + 2 * bend))
        return distance / (3 + rate * share * (1 / RADIANS_PER_STEP))

    def change(self, x: Array, h: Array) -> tuple[Matrix, Matrix]:
        """The matrix of what a step from x to x + h adds, and the errors of its entries."""
        share, like = h * plane.inverse(x), jnp.zeros_like(x)
        drive, friction = self._over_gap(h, x), self._friction(x) * share
        # From y = 1 and from x y' = 1, along a first axis. The terms are those of y, over h / x.
        first = stacked([drive * 0.0, drive.constant(1.0)], like)
        second = stacked([self.q * drive * 0.5, friction * -0.5], like)
        bend = share - drive.value if self.is_gauss else share
        reached = [jet.map(lambda term: term + like) for jet in (drive * share, friction)]
        drift, drag = (jet.map(lambda term: term[None]) for jet in reached)

        def term(k: Number, before: Jet, last: Jet, value: Jet, slope: Jet) -> list[Jet]:
            rising = self._rising(k).map(lambda each: jnp.expand_dims(each, 0) if each.ndim else each)
            pull = before * (drift * rising * (1 / ((k + 1) * (k + 2))))
            following = pull - last * ((drag + bend[None] * k) * (1 / (k + 2)))
            return [last, following, value + following, slope + following * (k + 2)]

        start, counts = [first, second, second, second * 2.0], range(1, _TERMS(x.real) - 1)
        is_plain = len(self.c.support) == 1 and not plane.is_complex(x)
        *last, value, slope = recur_jets(term, start, counts, first.value, looped=True, unroll=6 if is_plain else 1)
        cut = (abs(last[0]) + abs(last[1])) * (0.25 / float(jnp.finfo(x.dtype).eps))
        stretch = 1 + share
        matrix = [
            [row(value, 0) * share, (row(value, 1) + 1.0) * share],
            [row(slope, 0) * stretch, row(slope, 1) * stretch + share],
        ]
        spread = abs(friction) + abs(self.q * drive * share) + 1.0
        cross = spread * plane.larger_part(share), spread * abs(self.q * drive)
        sizes = [[abs(self.q * drive * share) + 0.5, cross[0]], [cross[1], spread * 0.75]]
        reach = plane.larger_part(share), float(_TERMS(x.real))
        return matrix, [[sizes[i][j] + row(cut, j) * reach[i] for j in (0, 1)] for i in (0, 1)]


def walked(state: Tracked, equation: Equation, start: Array, end: Array, active: Array) -> Estimate:
    """The solution at `end`. A path that would graze x = 1 goes round it, on the side of `end`."""
    like = jnp.zeros_like(active, end.real.dtype)

    def step(_: Array, carry: tuple[Tracked, Array, Array]) -> tuple[Tracked, Array, Array]:
        state, x, live = carry
        target = jnp.where(x.real < 1, heading(end), end) if plane.is_complex(end) else end
        reach, rest = equation.reach(x), abs(target - x)
        following = jnp.where(rest <= reach, target, x + plane.stretched(target - x, 1 / rest) * reach)
        state = _unless(~live, state, state.advanced(*equation.change(x, following - x), added=True))
        return state, jnp.where(live, following, x), live & (following != end) & (following != x) & _is_hopeful(state)

    first = state, start, active & (start != end) & _is_hopeful(state)
    state, x, _ = recur_states(step, first, MOST_STEPS, like, lambda carry: carry[2])
    return estimate(state, x == end)


def heading(end: Array) -> Array:
    """The point that a path from 0 first makes for."""
    if not plane.is_complex(end):
        return end
    grazes = (end.real > 1) & (abs(end.imag) < _DETOUR * end.real)
    return jnp.where(grazes, plane.complex_of(jnp.ones_like(end.real), _DETOUR * plane.sign_of(end.imag)), end)
