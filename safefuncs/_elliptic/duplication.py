"""Carlson's duplication (DLMF 19.26.18 to 19.26.22, 19.36), on the square roots of the arguments.

    values         a fixed number of steps and the series of degree 7; more steps if the arguments are far apart
    derivatives    jets, with enough steps to need no series
    R_J(p)         for p < 0 or far above the rest, from R_J at a point beside the middle argument (DLMF 19.21.12)

Nothing is divided by a difference of arguments, so equal ones are ordinary points.
"""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from math import comb

import jax.numpy as jnp
from jax import Array

from safefuncs._core import complex_plane as plane
from safefuncs._core.chain_rule import total
from safefuncs._core.exponentials import binary_exponent, power_of_two, times_power_of_two
from safefuncs._core.jet import Jet, Number, where
from safefuncs._core.logarithms import ARCTANH_SERIES, log1p
from safefuncs._core.series import ByPrecision
from safefuncs._core.skipping import when_needed
from safefuncs._core.tower import Orders, raised
from safefuncs._methods.recurrences import recur_jets

_STEPS, _STEPS_IF_APART, _STEPS_OF_JETS = ByPrecision(3, 5), ByPrecision(8, 13), ByPrecision(14, 25)
_APART = 11.0  # the largest root over the middle one
_FAR_ABOVE = 4.0  # the root of p over the largest
_CLOSE = 0.21  # bounds |y - 1| in R_C(1, y) from the third step on, unless the arguments are apart
_HEADROOM = 8  # the binary exponent of the largest root, which keeps the smallest normal


class Roots:
    """The square roots of a homogeneous function's arguments, in one unit. Each jet counts in steps of its argument."""

    def __init__(self, orders: Orders, *args: Array) -> None:
        roots = [jnp.sqrt(arg) for arg in args]
        self.exponent = binary_exponent(reduce(jnp.maximum, roots)) - _HEADROOM
        self.steps: Number = 0.0
        self.jets = []
        for axis, (arg, root, order) in enumerate(zip(args, roots, orders)):
            value = root * power_of_two(-self.exponent)
            jet = Jet.of(orders, value)
            if order:
                step = binary_exponent(arg)
                ratio = jnp.where(arg == 0, 0, power_of_two(step) / arg)
                origin, self.steps = jet.support[0], self.steps + order * step
                terms = {raised(origin, axis, j): value * (_root_series(j) * ratio**j) for j in range(1, order + 1)}
                jet = Jet(jet.support, {origin: value, **terms})
            self.jets.append(jet)

    def partial(self, jet: Jet, degree: int) -> Array:
        """The highest derivative of a function of this degree in the roots."""
        return times_power_of_two(jet.partial(), degree * self.exponent - self.steps)


def _root_series(j: int) -> float:
    return comb(2 * j, j) / ((-4.0) ** j * (1 - 2 * j))


def ordered(x: Jet, y: Jet, z: Jet) -> tuple[Jet, Jet, Jet]:
    def pair(first: Jet, second: Jet) -> tuple[Jet, Jet]:
        swap = first.value > second.value
        return where(swap, second, first), where(swap, first, second)

    x, y = pair(x, y)
    y, z = pair(y, z)
    return (*pair(x, y), z)


def _duplicated(x: Jet, y: Jet, z: Jet) -> list[Jet]:
    """The next arguments, from the roots of the present ones."""
    xy, yz, zx = (x + y) * 0.5, (y + z) * 0.5, (z + x) * 0.5
    return [xy * zx, xy * yz, zx * yz]


def _in_enough_steps(compute: Callable[[int, Array, bool], list[Jet]], roots: Sequence[Jet]) -> list[Jet]:
    """`compute(steps, like, looped)`, whose results are jets."""
    like = total([jnp.zeros_like(root.value) for root in roots])
    if len(roots[0].support) > 1:
        return compute(_STEPS_OF_JETS(like), like, True)
    _, middle, high = ordered(*roots[:3])
    apart = middle.value * _APART < high.value + like
    far = when_needed(apart, lambda: [jet.value for jet in compute(_STEPS_IF_APART(like), like, True)])
    near = compute(_STEPS(like), like, False)
    return [jet.with_value(jnp.where(apart, value, jet.value)) for jet, value in zip(near, far)]


def _first_kind_limit(x: Jet, y: Jet, z: Jet) -> Jet:
    """R_F of three arguments that are close together (DLMF 19.36.1)."""
    mean = x + ((y - x) + (z - x)) * (1 / 3)
    leading = 1.0 / mean.sqrt()
    if len(x.support) > 1:
        return leading
    u, v = 1 - x.value / mean.value, 1 - y.value / mean.value
    e2, e3 = u * v - (u + v) ** 2, -u * v * (u + v)
    series = e2 * (-1 / 10 + e2 * (1 / 24 - 5 / 208 * e2 + e3 / 16) - 3 / 44 * e3) + e3 * (1 / 14 + 3 / 104 * e3)
    return leading + leading * series


def _third_kind_limit(x: Jet, y: Jet, z: Jet, p: Jet) -> Jet:
    """R_J of four arguments that are close together (DLMF 19.36.2)."""
    mean = p + ((x - p) + (y - p) + (z - p)) * 0.2
    leading = 1.0 / (mean * mean.sqrt())
    if len(x.support) > 1:
        return leading
    u, v, w = (1 - arg.value / mean.value for arg in (x, y, z))
    q, product = -0.5 * (u + v + w), u * v * w
    e2 = u * v + w * (u + v) - 3 * q * q
    e3, e4, e5 = product + q * (2 * e2 + 4 * q * q), q * (2 * product + q * (e2 + 3 * q * q)), product * q * q
    series = e2 * (-3 / 14 + e2 * (9 / 88 - e2 / 16 + 45 / 272 * e3) - 9 / 52 * e3 + 3 / 20 * e4 - 9 / 68 * e5)
    return leading + leading * (series + e3 * (1 / 6 + 3 / 40 * e3 - 9 / 68 * e4) - 3 / 22 * e4 + 3 / 26 * e5)


def first_and_second(x: Jet, y: Jet, z: Jet, of: Sequence[int] = ()) -> list[Jet]:
    """From the roots: R_F, and then R_D with each of these arguments as its last."""

    def step(weight: Number, *state: Jet, last: bool = False) -> list[Jet]:
        roots, args = state[:3], _duplicated(*state[:3])
        sums = [running + weight[0] / (roots[i] * args[i]) for i, running in zip(of, state[3:])]
        return [*(args if last else map(Jet.sqrt, args)), *sums]

    def compute(steps: int, like: Array, looped: bool) -> list[Jet]:
        *weights, last = [(0.75 / 4**n,) for n in range(steps)]
        state = recur_jets(step, [x, y, z, *[Jet(x.support, {}) for _ in of]], weights, like, looped)
        state = step(last, *state, last=True)
        u, v, w = state[:3]
        seconds = [running + _third_kind_limit(u, v, w, state[i]) * 0.25**steps for i, running in zip(of, state[3:])]
        return [_first_kind_limit(u, v, w), *seconds]

    return _in_enough_steps(compute, (x, y, z))


def degenerate(x: Jet, y: Jet, negative: Array) -> Jet:
    """R_C from the roots of x and |y|. For a negative y it is the principal value (DLMF 19.2.20)."""
    unit = jnp.maximum(x.value, y.value)
    span = ((x / unit) * (x / unit) + (y / unit) * (y / unit)).sqrt() * unit
    (plain,) = first_and_second(where(negative, span, x), y, y)
    return where(negative, plain * (x / span), plain)


def _degenerate_at_one(y: Jet, is_close: bool) -> Jet:
    """R_C(1, y), for y in (0, 2] (DLMF 19.2.18, 19.2.19), or `is_close` to 1."""
    if is_close:
        return y.with_value(1 + (1 - y.value) * ARCTANH_SERIES(1 - y.value, _CLOSE))
    if len(y.support) > 1:
        return first_and_second(y.constant(1.0), y.sqrt(), y.sqrt())[0]
    root = jnp.sqrt(abs(y.value - 1))
    circular = plane.phase(plane.complex_of(jnp.ones_like(root), root))
    hyperbolic = 0.5 * log1p(2 * root * (1 + root) / y.value)
    return y.with_value(jnp.where(root == 0, 1, jnp.where(y.value > 1, circular, hyperbolic) / root))


def _first_and_third(x: Jet, y: Jet, z: Jet, p: Jet) -> list[Jet]:
    def step(weight: Number, x: Jet, y: Jet, z: Jet, p: Jet, running: Jet, is_close: bool = False) -> list[Jet]:
        following = (p * p + x * y + z * (x + y)) * 0.25
        divisor = (p + x) * (p + y) * (p + z)
        term = _degenerate_at_one(p * following * 8.0 / divisor, is_close) / divisor
        return [*map(Jet.sqrt, (*_duplicated(x, y, z), following)), running + term * weight[0]]

    def compute(steps: int, like: Array, looped: bool) -> list[Jet]:
        weights, early = [(6 / 4**n,) for n in range(steps + 2)], steps + 2 if looped else 2
        state = recur_jets(step, [x, y, z, p, Jet(x.support, {})], weights[:early], like, looped=True)
        *roots, running = recur_jets(partial(step, is_close=True), state, weights[early:], like, looped=False)
        u, v, w, q = (root * root for root in roots)
        return [_first_kind_limit(u, v, w), running + _third_kind_limit(u, v, w, q) * 0.25 ** len(weights)]

    return _in_enough_steps(compute, (x, y, z, p))


def first_and_third(x: Jet, y: Jet, z: Jet, p: Jet, negative: Array) -> tuple[Jet, Jet]:
    """R_F and R_J, from the roots of x, y, z and |p|. For a negative p it is the principal value."""
    low, middle, high = ordered(x, y, z)
    moved = negative | (p.value > _FAR_ABOVE * high.value)
    distance = where(negative, -(p * p), p * p) - middle * middle
    below = 1.0 - (low / middle) * (low / middle)
    change = below * ((middle * middle - high * high) / distance)  # q / y - 1
    ratio = (change + 1.0).sqrt()
    first, third = _first_and_third(x, y, z, where(moved, middle * ratio, p))

    def transformed() -> list[Array]:
        rest = (first - degenerate(low / middle * high, p * ratio, negative)) * 3.0
        jet = (rest - change * middle * (middle * third)) / distance
        return [jet.term(power) for power in jet.support]

    needed = moved | (jnp.zeros_like(third.value) != 0)
    return first, where(moved, Jet(x.support, dict(zip(x.support, when_needed(needed, transformed)))), third)
