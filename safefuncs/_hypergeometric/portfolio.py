"""Trying methods in turn, and keeping the result with the least estimated error.

No method is good for all parameters, and their regions have no simple borders. So each element goes on to the next
attempt until its error is a few roundings. If the best attempt has lost over half the digits, the result is NaN.

Beside a zero, the error is held to the amplitude of the oscillation. A derivative in x is the function at shifted
parameters (DLMF 13.3.16, 13.3.23, 15.5.2), so the jets are in the parameters alone.
"""

import operator
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import partial, reduce
from itertools import groupby
from typing import Any, ClassVar, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from safefuncs._core.chain_rule import total
from safefuncs._core.complex_plane import by_parts, is_complex, larger_part
from safefuncs._core.exponentials import binary_exponent, power_of_two, times_power_of_two
from safefuncs._core.jet import Jet, powers_up_to, where
from safefuncs._core.skipping import on_each_device, only_where
from safefuncs._core.tower import JointTower, Orders, Wanted
from safefuncs._hypergeometric.estimates import Estimate
from safefuncs._hypergeometric.parameters import Parameter

# An attempt ends the search if its error is within this many roundings of the result, and of x.
_OF_RESULT, _OF_ARGUMENT = 64.0, 16.0
SIGN_IS_SURE = 1 / 512  # a relative error, with room for an estimate that is low
_NOISE_IN_SLOPE = 4096  # a series' slope has the error of its sum, times the number of a term


class Attempt(NamedTuple):
    """One row of a plan. `method` counts in `Function.methods`, and the function gives the rest their meanings."""

    method: Any
    mode: Any = 0
    variant: Any = 0


class Point(NamedTuple):
    """Arrays only. `slopes[i][v]` is that of parameter i in variable v, and x is differentiated `shift` times."""

    parameters: Sequence[Array]
    slopes: Sequence[Sequence[Array | None]]
    shift: Array
    x: Array


class Verdict(NamedTuple):
    """Taylor coefficients, times 2^exponent, with their relative error in units of eps."""

    terms: Sequence[Array]
    exponent: Array
    doubt: Array
    settled: Array


class Function(ABC):
    """A hypergeometric function at some points, with the parameters already shifted."""

    plan: ClassVar[Sequence[Attempt]]
    shortcut: ClassVar[Callable[..., Array] | None] = None  # for real x, and no derivative in a parameter

    def __init__(self, orders: Orders, highest_shift: int, point: Point) -> None:
        support = powers_up_to(orders)
        jets = [Jet.linear(support, value, *slopes) for value, slopes in zip(point.parameters, point.slopes)]
        self.given, self.x, self.shift = [Parameter.of(jet) for jet in jets], point.x, point.shift
        self.parameters = [each + point.shift for each in self.given] if highest_shift else self.given
        self.one, self.highest_shift = jets[0].constant(1.0), highest_shift

    @property
    @abstractmethod
    def methods(self) -> Sequence[Callable[[Attempt, Array], Estimate]]:
        """Each takes the attempt, and a mask of the elements to work on."""

    @abstractmethod
    def suits(self, attempt: Attempt) -> Array:
        """Where the attempt is valid, and worth making."""

    @abstractmethod
    def factor(self, k: float) -> Jet:
        """What the derivative in x brings out of the function whose parameters are shifted by k."""

    @property
    def pace(self) -> Array:
        """At least the radians through which the function turns while log(x) grows by 1."""
        return 1 + total([abs(each.value) for each in self.parameters])

    @property
    def least_swing(self) -> Array:
        """A low estimate of this partial's amplitude about a zero in the parameters, over the function."""
        sizes = [jnp.minimum(abs(each), 1) for each in (self.x, *(each.value for each in self.parameters))]
        return reduce(operator.mul, sizes) / self.pace ** sum(self.one.orders)

    def derivative(self, found: Estimate) -> Estimate:
        for k in range(self.highest_shift):
            factor = where(k < self.shift, self.factor(float(k)), 1.0)
            error = found.error * abs(factor) + abs(found.value) * abs(factor) * 0.5
            found = Estimate(found.value * factor, found.slope * factor, error, found.exponent).normalised()
        return found


def half_the_digits(like: Array) -> float:
    """The relative error, in units of eps, beyond which a result is NaN."""
    return float(jnp.finfo(like.dtype).eps) ** -0.5


def _verdict(found: Estimate, function: Function, powers: Sequence[Orders], in_range: bool) -> Verdict:
    pace, swing = function.pace, larger_part(found.value.value) * function.least_swing
    info, doubts, settled = jnp.finfo(pace.dtype), [], []
    is_finite = found.error.value < jnp.inf
    for power in powers:
        size, slope, error = (larger_part(jet.term(power)) for jet in found[:3])
        slope = jnp.where(slope < _NOISE_IN_SLOPE * float(info.eps) * error, 0, slope)
        doubt = jnp.where(error == 0, 0, error / (size + slope / pace + (swing if any(power) else 0)))
        upper = binary_exponent(size + error * float(info.eps)) + found.exponent
        lower = binary_exponent(size) + found.exponent
        is_out = (upper < info.minexp - 8) | (
            (lower > info.maxexp + 8) & (error * float(info.eps) < size * SIGN_IS_SURE)
        )
        is_out &= in_range
        doubt = jnp.where(is_out, jnp.minimum(doubt, _OF_RESULT), doubt)
        doubts.append(jnp.where(is_finite & (size + error < jnp.inf) & (doubt >= 0), doubt, jnp.inf))
        is_close = (error <= _OF_RESULT * size + _OF_ARGUMENT * slope) | is_out
        settled.append(is_close & (doubts[-1] < half_the_digits(pace) / 4))
    terms = [found.value.term(power) for power in powers]
    return Verdict(terms, found.exponent, reduce(jnp.maximum, doubts), reduce(operator.and_, settled))


def best(
    kind: type[Function],
    orders: Orders,
    highest_shift: int,
    point: Point,
    powers: Sequence[Orders],
    in_range: bool = True,
) -> Verdict:
    """The verdict on these terms of the jet. Every leaf of the point is a scalar, or has the shape of x.

    If the result is to be brought `in_range`, one that overflows or underflows needs no digits.
    """
    like = jnp.zeros_like(point.x.real)
    valid = ~jnp.isnan(point.x) & ~jnp.isinf(point.x) & jnp.isfinite(sum(point.parameters))

    def improved(attempt: Attempt, active: Array, point: Point, old: Verdict) -> Verdict:
        function = kind(orders, highest_shift, point)

        def by(method: Callable[[Attempt, Array], Estimate]) -> Verdict:
            new = _verdict(
                function.derivative(method(attempt, active)),
                function,
                powers,
                in_range,
            )
            return jax.tree.map(partial(jnp.where, new.settled | (new.doubt < old.doubt)), new, old)

        return lax.switch(attempt.method, [partial(by, method) for method in function.methods])

    def tried(verdict: Verdict, attempt: Attempt) -> tuple[Verdict, None]:
        needed = valid & ~verdict.settled & kind(orders, highest_shift, point).suits(attempt)
        return only_where(needed, partial(improved, attempt), point, verdict), None

    start = Verdict([jnp.zeros_like(point.x)] * len(powers), like, like + jnp.inf, like != 0)
    return lax.scan(tried, start, Attempt(*np.array(kind.plan, np.int32).T))[0]


def spread(parameters: Sequence[Array], x: Array, wanted: Wanted) -> tuple[Orders, Point]:
    """The orders of a jet, and a point that has each of these partials along a first axis, if there are several."""
    like = jnp.zeros_like(sum(parameters) + x)
    by_order = [sorted((i for i in range(len(parameters)) if each[i]), key=lambda i: each[i]) for each in wanted]
    orders = tuple(wanted[0][i] for i in by_order[0]) or (0,)
    rows = len(wanted) > 1

    def column(numbers: Sequence[float]) -> Array:
        if len(set(numbers)) == 1:
            return jnp.asarray(numbers[0], like.real.dtype)
        return jnp.stack([like.real + float(number) for number in numbers])

    def filled(arg: Array) -> Array:
        arg = arg + jnp.zeros_like(like, arg.dtype)
        return jnp.stack([arg] * len(wanted)) if rows else arg

    hits = [[[axes[v] == i for axes in by_order] for v in range(len(by_order[0]))] for i in range(len(parameters))]
    slopes = [[column(each) if any(each) else None for each in of_one] for of_one in hits]
    values = [filled(each) if each.ndim else each for each in parameters]
    return orders, Point(values, slopes, column([each[-1] for each in wanted]), filled(x))


def partials(kind: type[Function], wanted: Wanted, *args: Array) -> list[Array]:
    """Partials whose orders in the parameters are the same but for their arrangement."""

    def kernel(*args: Array) -> list[Array]:
        (*parameters, x), shift = args, wanted[0][-1]
        if kind.shortcut is None or is_complex(x) or any(wanted[0][:-1]):
            return searched(*args)
        quick = kind.shortcut(*(each + shift for each in parameters), x)
        if shift:
            function = kind((0,), 0, Point(parameters, [[]] * len(parameters), jnp.zeros((), x.dtype), x))
            for k in range(shift):
                quick = quick * function.factor(float(k)).value

        def rest(active: Array, args: Sequence[Array], _: Array) -> Array:
            return searched(*args[:-1], jnp.where(active, args[-1], jnp.nan))[0]

        filled = [arg + jnp.zeros_like(quick) if arg.ndim else arg for arg in args]
        return [only_where(~jnp.isfinite(quick) | (quick == 0), rest, filled, quick)]

    def searched(*args: Array) -> list[Array]:
        orders, point = spread(args[:-1], args[-1], wanted)
        verdict = best(kind, orders, max(each[-1] for each in wanted), point, [orders])
        scale = Jet(powers_up_to(orders), {orders: 1.0}).partial()
        shift = binary_exponent(larger_part(verdict.terms[0]))
        mantissa = verdict.terms[0] * (power_of_two(-shift) * scale)
        result = by_parts(lambda part: times_power_of_two(part, verdict.exponent + shift), mantissa)
        result = jnp.where(verdict.doubt <= half_the_digits(verdict.doubt), result, jnp.nan * result)
        return list(result) if len(wanted) > 1 else [result]

    return on_each_device(kernel, *args)


class HypergeometricTower(JointTower):
    """Its kernel compiles once for all the partials that differ only in which parameter takes which order."""

    def _passes(self, wanted: Wanted) -> list[Wanted]:
        def pattern(orders: Orders) -> list[int]:
            return sorted(orders[:-1])

        return [tuple(group) for _, group in groupby(sorted(sorted(wanted), key=pattern), pattern)]


def at_poles(result: Array, orders: Orders, uppers: Sequence[Array], lower: Array) -> Array:
    """A lower parameter of 0, -1, ... is a pole, unless an upper one ends the series first and is not varied."""
    is_pole = (lower <= 0) & (lower == jnp.rint(lower))
    ends = [(upper <= 0) & (upper == jnp.rint(upper)) & (upper >= lower) for upper in uppers]
    stays = reduce(operator.or_, [each & (order == 0) for each, order in zip(ends, orders)], False)
    is_defined = ~jnp.isnan(sum(uppers) + lower)
    is_pole &= ~jnp.asarray(stays)
    return jnp.where(is_pole & is_defined & (not any(orders)), jnp.inf, jnp.where(is_pole, jnp.nan, result))
