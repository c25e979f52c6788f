"""betainc, betaincc and their logs (DLMF 8.17.2).

Derivatives in the shapes come from carrying Taylor series through tail.py. Those in x come from the density,
except for the log of a small tail, where they come from the ratio of the density to the tail.
The upper tail is not the lower one at 1 - x, because that loses a small x, which a large b needs in full.
"""

from functools import cache, partial
from math import factorial
from typing import Any

import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from safefuncs._core.elementwise import elementwise
from safefuncs._core.jet import Jet, Support, powers_up_to, where
from safefuncs._core.logarithms import log_any
from safefuncs._core.series import ByPrecision
from safefuncs._core.skipping import by_shortcut
from safefuncs._core.tabulating import tail_table
from safefuncs._core.tower import JointTower, NestedTower, Orders, Wanted, raised
from safefuncs._incomplete.beta.density import density, density_at
from safefuncs._incomplete.beta.point import Point, ShapeSteps, SortedPoint, is_symmetric, shape_steps
from safefuncs._incomplete.beta.tail import LARGEST_POWER, Tail
from safefuncs._incomplete.gamma.distribution import underflows_outside
from safefuncs._methods.scaled_jet import per_unit

_DEEP_REACH = 1 / 6
_MODEST, _MODEST_REACH = 24.0, ByPrecision(1.0, 1.9)


def in_domain(a: Array, b: Array, x: Array) -> Array:
    """One shape may be 0 or infinite, unless the other leaves it open where the mass goes."""
    shapes = (a >= 0) & (b >= 0) & ((a > 0) | (b > 0)) & ((a < jnp.inf) | (b < jnp.inf))
    return shapes & (x >= 0) & (x <= 1)


def _is_past_the_mass(a: Array, x: Array) -> Array:
    """For an infinite shape, which puts all of it at one end."""
    return jnp.where(a == jnp.inf, x == 1, x > 0)


def _are_modest(own: Array, other: Array) -> Array:
    """Whether the tail at the end that `own` governs needs the fraction alone, and in float64 about half its depth.

    The fraction is slow if the two tails meet near an end. With a small `other`, 1 less the opposite tail would cancel.
    """
    meets_inside = (jnp.minimum(own, other) + 1) * (_MODEST + 3) >= 2 * (own + other + 2)
    return meets_inside & (jnp.maximum(own, other) <= _MODEST) & (own >= 0.1) & (other >= 0.5)


def _side_partials(lower: bool, wanted: Wanted, a: Array, b: Array, x: Array) -> list[Array]:
    general = partial(_partials_with, lower, wanted, a, b, x)
    if wanted != ((0, 0, 0),) or a.size != 1 or b.size != 1 or x.size == 1:
        return general()
    modest = partial(general, by_fraction=True, reach=_MODEST_REACH(x))
    return by_shortcut(_are_modest(*((a, b) if lower else (b, a))), modest, general)


def _partials_with(lower: bool, wanted: Wanted, a: Array, b: Array, x: Array, **options: Any) -> list[Array]:
    def support_of(k: int) -> Support:
        """One jet serves all the partials of order k in x."""
        return powers_up_to(*((i, j, 0) for i, j, own in wanted if own == k))

    if in_shapes := support_of(0):
        is_sorted = is_symmetric(wanted) and sum(in_shapes[-1]) > 1
        point = (SortedPoint if is_sorted else Point).at(in_shapes, a, b, x, **options)
        side = point.restored(Tail(point).side(point.is_mirrored != lower))

    @cache
    def jet_in_shapes(k: int) -> tuple[Jet, ShapeSteps]:
        if not k:
            return side, ()
        support = support_of(k)
        steps = shape_steps(sum(support[-1]), a, b, x)
        is_shared = k < 3 and not steps and set(support) <= set(in_shapes)
        slope = density_at(k - 1, point.within(support)) if is_shared else density(support, k - 1, a, b, x, steps)
        return slope * (1.0 if lower else -1.0), steps

    def nth(i: int, j: int, k: int) -> Array:
        jet, steps = jet_in_shapes(k)
        return per_unit(jet.partial((i, j, 0)), list(zip(steps, (i, j))))

    step = _is_past_the_mass(a, x) == lower
    limit, infinite = 0 if any(wanted[0]) else step.astype(x.dtype), jnp.isinf(a) | jnp.isinf(b)
    results = [nth(*orders) for orders in wanted]
    return [jnp.where(in_domain(a, b, x), jnp.where(infinite, limit, result), jnp.nan) for result in results]


def _smaller_tail(a: Array, b: Array, x: Array) -> Array:
    tail = Tail(Point.at(((0, 0, 0),), a, b, x))
    lower, upper = (abs(tail.side(side).value) for side in (True, False))
    limit = jnp.where(_is_past_the_mass(a, x), -jnp.zeros_like(x), 0)
    result = jnp.where(jnp.isinf(a) | jnp.isinf(b), limit, jnp.where(lower <= upper, lower, -upper))
    return jnp.where(in_domain(a, b, x), result, jnp.nan)


def _underflows_outside(a: Array, b: Array) -> tuple[Array, Array]:
    """A beta variable is one gamma variable over its sum with another."""
    (least_a, most_a), (least_b, most_b) = underflows_outside(a), underflows_outside(b)
    return least_a / (least_a + most_b), most_a / (most_a + least_b)


_betainc, _betaincc = (
    NestedTower(partial(_side_partials, lower), 2, tail_table(_smaller_tail, not lower, True, _underflows_outside))
    for lower in (True, False)
)


def _reach(lower: bool, orders: Orders) -> float:
    """The series cancels in third derivatives, most in the other tail's shape, long before the fraction is too slow."""
    return _DEEP_REACH if orders[lower] > 2 else 0.5 if sum(orders) > 2 else 1


def _tail_for_log(lower: bool, wanted: list[Orders], a: Array, b: Array, x: Array) -> Tail:
    """The tail from which these partials in the shapes cancel least. That is the smaller one, as a rule."""
    reach = min(_reach(lower, orders) for orders in wanted)
    point = Point.at(powers_up_to(*wanted), a, b, x, reach=reach)
    if sum(wanted[0]) < 2:
        return Tail(point)
    choice = lower if reach == _DEEP_REACH else point.gap.value > 0
    return Tail(point, jnp.where(point.smaller.value < 0.5, ~point.a_is_smaller, choice))


def _log_partials(lower: bool, wanted: Wanted, a: Array, b: Array, x: Array) -> list[Array]:
    if in_shapes := [orders for orders in wanted if not orders[2]]:
        log_side = _tail_for_log(lower, in_shapes, a, b, x).log_side(lower)
    own, other, start = (a, b, 0) if lower else (b, a, 1)  # the shape that governs the end where the tail starts

    def nth(orders: Orders) -> Array:
        i, j, k = orders
        result = _log_slope(lower, powers_up_to((i, j, k - 1)), a, b, x) if k else log_side.partial(orders)
        if sum(orders) == orders[start] < 2:
            result = jnp.where(x == start, -jnp.inf, result)
        result = jnp.where(other == jnp.inf, jnp.where(x != start, 0, _vanishing(orders, x)), result)
        result = jnp.where(own == jnp.inf, jnp.where((x == 1 - start) & (k == 0), 0, _vanishing(orders, x)), result)
        return jnp.where(in_domain(a, b, x), result, jnp.nan)

    return list(map(nth, wanted))


_log_betainc, _log_betaincc = (JointTower(partial(_log_partials, lower), shapes=2) for lower in (True, False))


def _vanishing(orders: Orders, x: Array) -> Array:
    """Where an infinite shape leaves no mass at all, the log is -inf and has no derivative."""
    return jnp.full_like(x, jnp.nan if any(orders) else -jnp.inf)


def _log_slope(lower: bool, support: Support, a: Array, b: Array, x: Array) -> Array:
    """The highest partial in the support of the slope in x of a tail's log."""
    orders, sign = support[-1], 1.0 if lower else -1.0
    steps, in_other = shape_steps(sum(orders[:2]), a, b, x), orders[lower]
    if in_other or (any(orders[:2]) and sum(orders) > 1):
        # With two small shapes the series serves both ends, so that neither hazard is found from the other's mass.
        log_power = jnp.where(x <= 0.5, a, b) * log_any(jnp.minimum(x, 1 - x))
        both_small = (jnp.maximum(a, b) < 1) & (log_power > -LARGEST_POWER)
        reach = _reach(lower, raised(orders, 2))
        tail = Tail(Point.at(support, a, b, x, steps=steps, by_position=both_small, reach=reach), lower)
    else:
        tail = Tail(Point.at(support, a, b, x, steps=steps))
    point = tail.point
    own, other, near, far = (point.a, point.b, point.x, point.y) if lower else (point.b, point.a, point.y, point.x)
    is_direct = tail.is_lower == lower
    # Where the tail starts the pole is split off, so that the partials that lack it do not have to cancel it.
    pole = (own / near).partial(orders)
    regular = ((tail.rest - 1) * (other - 1) * (own / (own + 1)) / far).partial(orders)
    hazard = where(is_direct, tail.hazard, tail.complement_hazard)
    direct = jnp.where(
        is_direct & (4 * other.value * near.value + near.value < own.value * far.value + 0.125),
        jnp.where(jnp.isinf(pole), pole, pole + regular),
        (hazard / point.x / point.y).partial(orders),
    )

    slopes = [density(support, m, a, b, x, steps) for m in range(orders[2] + 1)]
    f = Jet(support, {(i, j, m): slopes[m].term((i, j, 0)) * (1 / factorial(m)) for i, j, m in support})
    mass = Jet.from_gradient(x, f.constant(0), f.constant(0), f * sign)
    mass = Jet(support, {**mass.terms, **tail.complement.terms})
    # Where a partial of the density is infinite at the other end, it outgrows the products of lower ones.
    large = jnp.where(jnp.isinf(f.term(orders)), f.partial(orders), (f / mass).partial(orders))
    return sign * per_unit(jnp.where(is_direct | tail.has_complement_hazard, direct, large), list(zip(steps, orders)))


@elementwise(_betainc, highest=16)
def betainc(a: ArrayLike, b: ArrayLike, x: ArrayLike) -> Array:
    """The regularised incomplete beta function: the integral of t^(a-1) (1-t)^(b-1) / B(a, b) from 0 to x.

    It is defined for a, b >= 0 and 0 <= x <= 1, and is differentiable in all three. It is 0 at x = 0 and 1 at
    x = 1, where the derivatives are their one-sided limits. A zero or infinite shape puts all the mass at one
    end; if both are zero, or both infinite, the result is NaN.

    >>> print("{:.5f} {:.5f}".format(*jax.grad(betainc, (0, 1))(2.5, 4.0, 0.3)))
    -0.21632 0.11009
    """
    return _betainc(a, b, x)


@elementwise(_betaincc, highest=16)
def betaincc(a: ArrayLike, b: ArrayLike, x: ArrayLike) -> Array:
    """1 - betainc(a, b, x), with a small relative error however small it is. The domain is that of `betainc`.

    >>> print(f"{betaincc(2.0, 1e9, 5e-8):.3e}")
    9.837e-21
    """
    return _betaincc(a, b, x)


@elementwise(_log_betainc, highest=16)
def log_betainc(a: ArrayLike, b: ArrayLike, x: ArrayLike) -> Array:
    """log(betainc(a, b, x)), which stays finite where that underflows and keeps its digits where that is near 1.

    The domain is that of `betainc`. It is -inf at x = 0, with slope +inf.

    >>> print(f"{log_betainc(1000.0, 2.0, 0.01):.2f}")
    -4598.27
    """
    return _log_betainc(a, b, x)


@elementwise(_log_betaincc, highest=16)
def log_betaincc(a: ArrayLike, b: ArrayLike, x: ArrayLike) -> Array:
    """log(betaincc(a, b, x)), which stays finite where that underflows and keeps its digits where that is near 1.

    The domain is that of `betainc`. It is -inf at x = 1.

    >>> print(f"{log_betaincc(1.0, 1e11, 1e-8):.1f}")
    -1000.0
    """
    return _log_betaincc(a, b, x)
