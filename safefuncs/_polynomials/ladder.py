"""The three-term recurrence of every orthogonal polynomial here (DLMF 18.9.1), on jets and with a binary exponent.

With r_k = P_(k+1)(1) / P_k(1), a step is G = (gain u + offset) P + carry D, and then

    x > 1/2      u = x - 1, P' = r P + G and D' = G. So D is the small P_k - r P_(k-1), and rounding errors do not
                 grow as the square of the degree (Reinsch's modification; Oliver, J. Inst. Math. Appl. 20, 1977)
    otherwise    u = x, P' = G and D' = -r P, which is the plain recurrence. It keeps the digits of a zero at 0

A family reflects a negative x first.
"""

from collections.abc import Callable
from typing import NamedTuple

import jax.numpy as jnp
from jax import Array, lax

from safefuncs._core import complex_plane as plane
from safefuncs._core.exponentials import binary_exponent, power_of_two, times_power_of_two
from safefuncs._core.jet import Jet, Number, Operand, largest, where
from safefuncs._core.series import ByPrecision
from safefuncs._core.tower import Orders
from safefuncs._methods.recurrences import packing, recur_jets, recur_states
from safefuncs._methods.tracking import Tracked
from safefuncs._polynomials.degrees import Degree

_STEPS_BETWEEN_SCALINGS = ByPrecision(4, 8)
_LONGEST_UNROLLED = 32
_LONGEST_UNSCALED = 48  # the same for steps with no scaling, whose jets gain from it too


class Rung(NamedTuple):
    """The coefficients of one step. `weight` multiplies its results, for a normalised family."""

    gain: Operand
    carry: Operand
    ratio: Operand = 1.0
    offset: Operand | None = None
    weight: Operand = 1.0


Family = Callable[[Number], Rung]


class Place(NamedTuple):
    """u, in units of 2^growth, which each step divides out so that a huge x cannot overflow."""

    u: Jet
    near: Array | bool
    growth: Number = 0.0

    @classmethod
    def of(cls, orders: Orders, u: Array, slope: Number, near: Array | bool) -> "Place":
        """For a u with this slope in the last variable, which then counts in the same units."""
        growth = binary_exponent(jnp.maximum(plane.larger_part(u), 1))
        value = plane.by_parts(lambda part: jnp.clip(part * power_of_two(-growth), -4, 4), u)
        growth = jnp.where(jnp.isinf(u), 8 * growth, growth)
        return cls(Jet.of(orders, value, *[None] * (len(orders) - 1), slope), near, growth)


class Scaled(NamedTuple):
    """P and D, times 2^exponent."""

    value: Jet
    other: Jet
    exponent: Number

    @classmethod
    def first(cls, value: Jet) -> "Scaled":
        return cls(value, Jet.linear(value.support, jnp.zeros_like(value.value)), 0.0)

    def normalised(self) -> "Scaled":
        shift = binary_exponent(largest(self.value, self.other))
        unit = power_of_two(-shift)
        return Scaled(self.value * unit, self.other * unit, self.exponent + shift)

    def partial(self, place: Place, count: Degree) -> Array:
        """The highest derivative, after this many steps."""
        exponent = self.exponent + place.growth * (count - self.value.orders[-1])
        result = self.value.partial()
        return plane.by_parts(lambda part: times_power_of_two(part, exponent + jnp.zeros_like(part)), result)


def _stepped(rung: Rung, place: Place, value: Jet, other: Jet) -> tuple[Jet, Jet]:
    shrink = 1.0 if isinstance(place.growth, float) else power_of_two(-place.growth)
    factor = place.u * rung.gain if rung.offset is None else place.u * rung.gain + rung.offset * shrink
    gained, kept = value * factor + other * (rung.carry * shrink), value * (rung.ratio * shrink)
    if isinstance(place.near, bool):
        value, other = (gained + kept, gained) if place.near else (gained, -kept)
    else:
        value, other = where(place.near, gained + kept, gained), where(place.near, gained, -kept)
    return value * rung.weight, other * rung.weight


def _step_where(live: Array, family: Family, place: Place, k: Number, state: Scaled) -> Scaled:
    value, other = _stepped(family(k), place, state.value, state.other)
    return Scaled(where(live, value, state.value), where(live, other, state.other), state.exponent)


def climbed(family: Family, place: Place, state: Scaled, count: Degree, most: int, like: Array) -> Scaled:
    """The state after `count` steps, which is static or at most `most`. `like` has the shape of the result."""
    is_plain = len(state.value.support) == 1 and not plane.is_complex(state.value.value)
    width = _STEPS_BETWEEN_SCALINGS(like) if is_plain else 1

    def step(k: Number, state: Scaled) -> Scaled:
        if isinstance(count, int):
            return Scaled(*_stepped(family(k), place, state.value, state.other), state.exponent)
        return _step_where(k < count, family, place, k, state)

    def block(n: Number, state: Scaled) -> Scaled:
        for i in range(width):
            state = step(n * width + i, state)
        return state.normalised()

    if not isinstance(count, int):
        return recur_states(block, state, -(-most // width), like)
    blocks = max(count, 0) // width
    if is_plain and count <= _LONGEST_UNROLLED:
        for n in range(blocks):
            state = block(float(n), state)
    else:
        state = recur_states(block, state, blocks, like)
    for k in range(blocks * width, count):
        state = step(float(k), state)
    return state


def unscaled(family: Family, u: Jet, near: Array | bool, count: int, like: Array) -> Array:
    """The highest derivative after so many steps, with no care for the range. It is not finite if that mattered."""
    place, start = Place(u, near), [Jet.linear(u.support, jnp.full_like(like, first)) for first in (1, 0)]

    def step(k: Number, value: Jet, other: Jet) -> tuple[Jet, Jet]:
        return _stepped(family(k), place, value, other)

    return recur_jets(step, start, range(count), like, looped=count > _LONGEST_UNSCALED, unroll=8)[0].partial()


def every_degree(family: Family, place: Place, state: Scaled, first: Number, last: int, like: Array) -> Array:
    """The highest derivative for degrees 0 to `last`, along a new first axis. The state is that of degree `first`."""
    dense, sparse = packing(state, like)

    def step(carry: list[Array], n: Array) -> tuple[list[Array], Array]:
        state, live = sparse(carry), n >= first
        following = _step_where(live, family, place, n - first, state).normalised()
        return dense(following), jnp.where(live, state.partial(place, n - first), 0)

    return lax.scan(step, dense(state), jnp.arange(last + 1, dtype=like.real.dtype))[1]


def keeps_digits(family: Family, place: Place, count: Degree, most: int, like: Array) -> Array:
    """Whether half the digits survive, for parameters at which the polynomial may be the recessive solution."""
    one = Jet.linear(place.u.support, jnp.ones_like(place.u.value))

    def step(k: Array, state: Tracked) -> Tracked:
        columns = [_stepped(family(k), place, *unit) for unit in ((one, one * 0.0), (one * 0.0, one))]
        matrix = [[where(k < count, columns[j][i], float(i == j)) for j in (0, 1)] for i in (0, 1)]
        return state.advanced(matrix, [[abs(entry) * (k < count) for entry in entries] for entries in matrix])

    zero = abs(one * 0.0)
    state = recur_states(step, Tracked.of(one, one * 0.0, zero.value, (zero, zero)), most, like)
    return state.error.value * float(jnp.finfo(like.dtype).eps) ** 0.5 <= largest(state.first, state.second)
