"""The arguments of the incomplete beta function, and the power x^a y^b / B(a, b) that every region shares.

With A = a + 1, B = b + 1 and N = A + B, Stirling's formula (DLMF 5.11.1) turns the power into

    a b / (a + b)  *  N / (N - 1) sqrt(N / (2 pi A B))  *  (x N / A)^a (y N / B)^b exp(mu(N) - mu(A) - mu(B)),

where mu is Stirling's remainder. The shift by 1 makes this one smooth formula for all shapes. The two logs
cancel to first order at x = A / N, so their linear parts are removed by hand.
"""

from collections.abc import Callable, Sequence
from copy import copy
from functools import cached_property, partial
from math import pi
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jax import Array

from safefuncs._core.double_word import leading_power, rounded, two_product, two_sum
from safefuncs._core.jet import Jet, Number, Support, select, where
from safefuncs._core.logarithms import log_positive
from safefuncs._core.tower import Orders
from safefuncs._gamma.stirling import stirling_remainder_nth_from_half
from safefuncs._incomplete.beta.small_shape import Leading, in_series, leading_term
from safefuncs._methods.log1pmx import log1pmx_small

SMALL_OFFSET = 0.4

ShapeSteps = tuple[Array, ...]  # of a and b, or none for steps of 1


def shape_steps(order: int, a: Array, b: Array, x: Array) -> ShapeSteps:
    """Steps in which the jets of a huge shape do not underflow before a division by x brings them back."""

    def step(own: Array, other: Array, distance: Array) -> Array:
        scale = jnp.minimum(own / (other + 1), 1 / distance)  # the change in the shape that matters
        return leading_power(jnp.sqrt(jnp.clip(scale, 1, jnp.finfo(x.dtype).max)))

    return (step(a, b, 1 - x), step(b, a, x)) if order > 1 else ()


class Ordered(NamedTuple):
    """Two shapes, and the map between jets in their variables and jets in a and b, which is its own inverse."""

    first: Jet
    second: Jet
    exchange: Callable[[Jet], Jet]


def _exchanged(power: Orders) -> Orders:
    return (power[1], power[0], *power[2:])


def is_symmetric(powers: Sequence[Orders]) -> bool:
    """Whether they treat a and b alike."""
    return {_exchanged(power) for power in powers} == set(powers)


def _exchange_unless(keep: Array, jet: Jet) -> Jet:
    return where(keep, jet, Jet(jet.support, {_exchanged(power): term for power, term in jet.terms.items()}))


class Point:
    """a, b, x and y = 1 - x as jets. The smaller of x and y is taken as exact.

    The jets count each shape in its own step. Where `by_position`, the shape whose end is nearer to x takes the part
    of the smaller one. A `reach` below 1 shrinks the series' region, and the fraction goes deeper to cover it.
    `by_fraction` promises that the shapes need no other region, which XLA then drops.
    """

    is_mirrored: bool | Array = False  # whether its lower tail is the caller's upper one

    def __init__(
        self,
        a: Array,
        b: Array,
        x: Jet,
        y: Array,
        steps: ShapeSteps = (),
        by_position: Array | None = None,
        reach: float = 1,
        by_fraction: bool = False,
    ) -> None:
        self.steps, self.reach, self.by_fraction = steps or (1.0, 1.0), reach, by_fraction
        self.a, self.b = Jet.linear(x.support, a, self.steps[0]), Jet.linear(x.support, b, None, self.steps[1])
        self.x, self.y = x, (-x).with_value(y)
        a_first = a <= b if by_position is None else jnp.where(by_position, x.value <= y, a <= b)
        self.a_is_smaller, self.smaller, self.larger, self.near, self.by_size = self._sorted(a_first)
        smaller, larger, exchange = self.by_size
        ratio = smaller / larger
        self.ratio = exchange(ratio)
        self.size = exchange(smaller / (ratio + 1))  # a b / (a + b)
        self.in_series = in_series(self.smaller.value, self.larger.value, self.near.value, reach) & (not by_fraction)

    @classmethod
    def at(cls, support: Support, a: Array, b: Array, x: Array, **options: Any) -> "Point":
        return cls(a, b, Jet.variable(support, 2, x), rounded(1 - x), **options)

    def _sorted(self, a_first: Array) -> tuple[Array, Jet, Jet, Jet, Ordered]:
        """Whether a is the smaller shape; that shape, the larger, the distance to its end, and the two as variables."""
        shapes = where(a_first, self.a, self.b), where(a_first, self.b, self.a)
        return a_first, *shapes, where(a_first, self.x, self.y), self.in_order(a_first)

    def restored(self, jet: Jet) -> Jet:
        """A jet in this point's shapes, as one in the caller's."""
        return jet

    def within(self, support: Support) -> "Point":
        """The point with fewer terms. It keeps what has been worked out."""
        narrow = copy(self)
        vars(narrow).update(jax.tree.map(lambda v: v.within(support) if isinstance(v, Jet) else v, vars(self)))
        del narrow.by_size  # its exchange may need a term that is gone
        return narrow

    def in_order(self, a_first: Array) -> Ordered:
        """The shapes in a given order. Where it can, each is made one variable, whose jets have far fewer terms."""
        support = self.a.support
        if not is_symmetric(support):
            return Ordered(where(a_first, self.a, self.b), where(a_first, self.b, self.a), lambda jet: jet)

        def chosen(pair: Sequence[Number]) -> Number:
            return select(a_first, pair[0], pair[1], self.x.value.dtype)

        values = self.a.value, self.b.value
        first = Jet.linear(support, chosen(values), chosen(self.steps))
        second = Jet.linear(support, chosen(values[::-1]), None, chosen(self.steps[::-1]))
        return Ordered(first, second, partial(_exchange_unless, a_first))

    @cached_property
    def gap(self) -> Jet:
        """a y - b x, which is a + b times the distance from x up to the mean. It keeps its digits there."""
        a, b, x, y = self.a.value, self.b.value, self.x.value, self.y.value
        unit = jnp.where(self.larger.value > 2.0**100, jnp.full_like(self.larger.value, 0.5), 1)  # a + b may overflow
        total, total_error = two_sum(a * unit, b * unit)
        exact = jnp.minimum(x, y)
        high, low = two_product(total, exact)
        gap = rounded(jnp.where(x <= y, a, b) * unit - high) - (low + total_error * exact)
        return (self.a * self.y - self.b * self.x).with_value(jnp.where(x <= y, gap, -gap) / unit)

    @cached_property
    def offset(self) -> Array:
        """x N - A."""
        return (self.x.value - self.y.value) - self.gap.value

    @cached_property
    def exponent(self) -> Jet:
        """The log of the third factor, as a jet in the shapes alone. A zero x or y counts as 1."""
        first, second = self.a + 1, self.b + 1
        total = first + second

        def part(shape: Jet, own: Jet, other: Jet, x: Array, offset: Array) -> tuple[Array, Jet]:
            stretch, t = other / own + 1, offset / own.value
            small, series = abs(t) < SMALL_OFFSET, log1pmx_small(t, SMALL_OFFSET)
            log = log_positive(jnp.where(x == 0, 1, x) * stretch.value)
            value = shape.value * jnp.where(small, series, log - t) - t
            return value, stretch.log(jnp.where(small, series + t, log)) + (1 / own - 2 / total)

        of_a, slope_in_a = part(self.a, first, second, self.x.value, self.offset)
        of_b, slope_in_b = part(self.b, second, first, self.y.value, -self.offset)
        return Jet.from_gradient(of_a + of_b, slope_in_a * self.steps[0], slope_in_b * self.steps[1]) + self.remainders

    @cached_property
    def remainders(self) -> Jet:
        """mu(N) - mu(A) - mu(B)."""
        first, second = self.a + 1, self.b + 1
        mu = [shape.apply_costly(stirling_remainder_nth_from_half) for shape in (first + second, first, second)]
        return mu[0] - mu[1] - mu[2]

    @cached_property
    def norm(self) -> Jet:
        """The second factor."""
        smaller, larger, exchange = self.by_size
        first, second = smaller + 1, larger + 1
        return exchange((1 / (first + larger) + 1) * ((first / second + 1) * (0.5 / pi)).sqrt() / first.sqrt())

    @cached_property
    def leading(self) -> Leading:
        smaller, larger, exchange = self.by_size
        return Leading(*map(exchange, leading_term(smaller, larger, self.near.value)))

    @cached_property
    def series_decay(self) -> Jet:
        """The log of (1 - near)^larger, where the series applies."""
        near = self.near.value
        return self.larger * (1 - self.near).log(log1pmx_small(-near, SMALL_OFFSET) - near)


class SortedPoint(Point):
    """The point, or its mirror image (DLMF 8.17.4), whichever has the smaller shape first.

    Its jets are exchanged once, by `restored`, and not in every formula. Their support is symmetric, and holds no x.
    """

    def __init__(self, a: Array, b: Array, x: Jet, y: Array) -> None:
        self.is_mirrored = mirrored = a > b

        def ordered(first: Array, second: Array) -> tuple[Array, Array]:
            return jnp.where(mirrored, second, first), jnp.where(mirrored, first, second)

        near, far = ordered(x.value, y)
        super().__init__(*ordered(a, b), x.constant(near), far)

    def _sorted(self, a_first: Array) -> tuple[Array, Jet, Jet, Jet, Ordered]:
        return jnp.array(True), self.a, self.b, self.x, Ordered(self.a, self.b, lambda jet: jet)

    def restored(self, jet: Jet) -> Jet:
        return _exchange_unless(jnp.logical_not(self.is_mirrored), jet)
