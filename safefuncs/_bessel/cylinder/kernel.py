"""Any partial of J, Y, the Hankel functions, I and K, or of their spherical forms, for real v and any z.

Each is P (a I_u + b K_u / pi) at u = |v| and at zeta, which is z turned into the right half-plane by a multiple of a
right angle. There I and K are a numerically satisfactory pair (Amos, ACM TOMS 12, 1986). P, a and b are sines and
phases of pi v (DLMF 10.27, 10.34), which are exact at whole and half-whole orders.

    J, Y and their slopes, for real z and a modest v         modest_order.py
    |w| and the distance from the turning point are large    debye.py
    otherwise, and u is large                                turning_point.py
    otherwise                                                low_order.py

Beside v = 0, an odd derivative of I or K in v is far smaller than those terms. There K is not turned, and I is taken
from K at zeta and -zeta, which keeps each term even in v.

Every region is evaluated on jets in v and z, in loops of fixed length. The jets in z count in steps of min(|z|, 1).
"""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from math import pi, sqrt
from typing import Literal

import jax.numpy as jnp
from jax import Array

from safefuncs._bessel.cylinder import debye, low_order, modest_order, turning_point
from safefuncs._bessel.cylinder.power import is_polynomial, is_whole
from safefuncs._bessel.cylinder.turning_point import half_turns
from safefuncs._bessel.real_order.expansion import magnitude
from safefuncs._core import complex_plane as plane
from safefuncs._core.jet import Jet, Number, where
from safefuncs._core.skipping import when_needed
from safefuncs._core.strong_zero import times
from safefuncs._core.tower import Orders
from safefuncs._core.trigonometry import within_reach
from safefuncs._methods.scaled_jet import ScaledJet

Kind = Literal["J", "Y", "H1", "H2", "I", "K"]


@dataclass(frozen=True)
class Cylinder:
    """The kernel of one function. Only J and Y take a real z.

    Attributes:
        scaled: divides by the exponential that the function follows at large z. For J, Y and I that is exp(zeta).
        spherical: takes the order n for v = n + 1/2, and multiplies by sqrt(pi / (2 z)).
    """

    kind: Kind
    scaled: bool = False
    spherical: bool = False

    @property
    def __name__(self) -> str:
        return "spherical_" * self.spherical + self.kind.lower() + "v" + "e" * self.scaled

    def __call__(self, orders: Orders, v: Array, z: Array) -> Array:
        if plane.is_complex(z) or self.spherical or orders not in ((0, 0), (0, 1)):
            return self._anywhere(orders, v, z)
        case = self.kind == "Y", orders[1], v, z
        covered = modest_order.covers(*case)
        return jnp.where(covered, modest_order.nth(*case), when_needed(~covered, lambda: self._anywhere(orders, v, z)))

    def _anywhere(self, orders: Orders, v: Array, z: Array) -> Array:
        largest = float(jnp.finfo(z.dtype).max)
        order = jnp.where(v == jnp.inf, largest / 4096, v) + 0.5 * self.spherical
        bounded = plane.by_parts(lambda part: jnp.clip(part, -largest / 8, largest / 8), z)
        result = _Point(self, orders, order, jnp.where(jnp.isinf(z), bounded, z)).partial()
        result = jnp.where(jnp.isinf(z) & jnp.isfinite(result), 0, result)
        entire = self.spherical | (is_whole(v) & (self.kind in "JI") & (orders[0] == 0))
        is_real = (z.real >= 0) | entire
        if not plane.is_complex(z):
            result = jnp.where(is_real, result.real, jnp.nan)
        elif self.kind in ("I", "K") or (self.kind in ("J", "Y") and not self.scaled):
            result = plane.complex_of(result.real, jnp.where(is_real & (z.imag == 0), 0, result.imag))
        undefined = jnp.isnan(z) | ~(v > -jnp.inf) | (jnp.isinf(v) & jnp.isinf(z))
        if self.spherical:
            undefined |= (v < 0) | ~is_whole(v) | is_whole(order)  # which a huge n would round to
        return jnp.where(undefined, _nan_like(result), result)


class _Point:
    """Where a partial is wanted, and the weights of I and K in it."""

    def __init__(self, function: Cylinder, orders: Orders, v: Array, z: Array) -> None:
        self.function, self.orders, self.on_the_axis = function, orders, not plane.is_complex(z)
        self.z = z = plane.as_complex(z)
        self.u = u = magnitude(orders, v)
        tiny, square = float(jnp.finfo(z.dtype).tiny), plane.squared_modulus(z)
        self.at_zero, self.step = plane.larger_part(z) < tiny, jnp.clip(plane.larger_part(z), tiny, 1)
        self.nonzero, self.power = jnp.where(self.at_zero, tiny, z), u - 0.5 * function.spherical
        self.is_low, is_near = u.value < low_order.ORDER_BELOW(v), square < low_order.SERIES_RADIUS**2
        self.polynomial = is_near & is_polynomial(self.power)
        self.in_series = is_near & (self.is_low | self.polynomial | self.at_zero)
        self.odd = function.kind in "IK" and orders[0] % 2 == 1
        beside_order_zero = self.odd & (u.value <= 0.5) & (square < (debye.DEBYE_FROM(z) + 2) ** 2)
        self.from_the_left = beside_order_zero & ~self.in_series & (function.kind == "I")

        self.rotation = self._rotation(beside_order_zero)
        self.zeta, self.q = self._turned(self.nonzero, self.step)
        self.phased = self.zeta.with_value(plane.complex_of(self.zeta.value.real, within_reach(self.zeta.value.imag)))
        self.saddle = debye.Saddle(u, self.zeta)
        self.is_far = self.saddle.holds & ~beside_order_zero

        phase, a, b = self._connection(Jet.of(orders, v, 1.0))
        share = half_turns(u * self.saddle.side) * (a * 1j * self.saddle.side)
        b = where((self.is_far & self.saddle.past_stokes_line) | self.from_the_left, b + share, b)
        self.of_first, self.of_second = phase * a, phase * b
        self.with_series, self.with_first = (a != 0) & self.in_series, (a != 0) & ~self.in_series
        self.with_second = reduce(operator.or_, (term != 0 for term in b.terms.values()))

    def partial(self) -> Array:
        # Each region gives one array. With more, XLA would repeat their common work for each.
        regular = when_needed(self.with_series, self._by_series)
        rest = when_needed(self.is_far, lambda: self._terms(*self.saddle.pair(self.on_the_axis)))
        rest += when_needed(~self.is_far & self.is_low & (self.with_first | self.with_second), self._at_low_order)
        rest += when_needed(~self.is_far & ~self.is_low, lambda: self._terms(*turning_point.pair(self.u, self.zeta)))
        limit = jnp.where(self.power.value > self.orders[1], 0, unbounded(regular))
        regular = jnp.where(self.at_zero & ~self.polynomial, limit, regular)
        rest = jnp.where(self.at_zero, unbounded(rest), rest)
        parts = ((regular.real, rest.real), (regular.imag, rest.imag))
        return plane.complex_of(*(jnp.where(self.at_zero & jnp.isinf(k), k, i + k) for i, k in parts))

    def _by_series(self) -> Array:
        step = jnp.where(self.polynomial, 1, self.step)
        zeta, q = self._turned(jnp.where(self.polynomial, self.z, self.nonzero), step)
        weight = self.of_first * (sqrt(pi) / 2) if self.function.spherical else self.of_first
        weighted = low_order.series(self.u, self.power, zeta, q, self.polynomial) * weight
        return weighted.times_exp(self._scaling()).partial(zeta, [(step, self.orders[1])])

    def _at_low_order(self) -> Array:
        arguments, inside = (self.u, self.zeta, self.q), self.is_low & ~self.is_far
        pair = low_order.Pair(*arguments, on_the_left=self.odd and self.function.kind == "K")
        by_wronskian = inside & self.with_first & ~self.from_the_left
        first = when_needed(by_wronskian, lambda: self._term(pair.first(), self.of_first))
        if self.odd and self.function.kind == "I":
            first += when_needed(self.from_the_left, lambda: self._term(low_order.even_part(*arguments), self.of_first))
        return first + when_needed(inside & self.with_second, lambda: self._term(pair.second(), self.of_second))

    def _terms(self, first: ScaledJet, second: ScaledJet) -> Array:
        return jnp.where(self.with_first, self._term(first, self.of_first), 0) + self._term(second, self.of_second)

    def _term(self, part: ScaledJet, weight: Jet) -> Array:
        weight = weight * self.zeta.sqrt().inverse() * sqrt(pi / 2) if self.function.spherical else weight
        return (part * weight).times_exp(self._scaling()).partial(self.phased, [(self.step, self.orders[1])])

    def _rotation(self, beside_order_zero: Array) -> Array:
        """The r of z = zeta exp(i pi r)."""
        kind, z, side = self.function.kind, self.z, plane.sign_of(self.z.imag)
        if kind in "IK":
            return jnp.where((z.real < 0) & ~(beside_order_zero & (kind == "K")), side, 0)
        if kind in ("H1", "H2"):  # the positive axis counts as the side on which it is K alone
            side = jnp.where((z.imag == 0) & (z.real >= 0), 1 if kind == "H1" else -1, side)
        return 0.5 * side

    def _turned(self, z: Array, step: Array) -> tuple[Jet, Jet]:
        """zeta, and zeta^2 / 4."""

        def turned(number: Array) -> Array:
            if self.function.kind in "IK":
                return jnp.where(self.rotation == 0, number, -number)
            return plane.times_i(number, -2 * self.rotation)

        zeta = Jet.of(self.orders, turned(z), None, turned(plane.as_complex(step)))
        x = Jet.of(self.orders, z.real, None, step)
        return zeta, x * x * -0.25 if self.on_the_axis else zeta * zeta * 0.25

    def _connection(self, v: Jet) -> tuple[Jet, Number, Jet]:
        """P, a and b."""
        kind, u, rotation = self.function.kind, self.u, self.rotation
        wave, side, negative = half_turns(u), 2 * rotation, v.value < 0
        phase = half_turns(((u * 0.0 if kind == "K" else v) - 0.5 * self.function.spherical) * rotation)
        if kind in "JI":
            return phase, 1.0, where(negative, _part(jnp.imag, wave) * 2.0, 0.0)
        if kind == "K":
            return phase, -1j * pi * rotation, half_turns(u * -rotation) * pi
        back = half_turns(u * -side)
        if kind == "Y":
            return phase, 1j * side, where(negative, _part(jnp.real, wave), back) * -2.0
        decays = side == (1 if kind == "H1" else -1)
        b = where(decays, -half_turns(v * -side), back) * (2j * side)
        return phase, jnp.where(decays, 0, jnp.full_like(side, 2)), b

    def _scaling(self) -> Number:
        """The multiple of zeta in the exponent of the scale factor."""
        multiples = {"K": 1 - 2 * abs(self.rotation), "H1": 2 * self.rotation, "H2": -2 * self.rotation}
        return multiples.get(self.function.kind, -1.0) if self.function.scaled else 0.0


def _part(take: Callable[[Array], Array], z: Jet) -> Jet:
    return Jet(z.support, {power: take(term) for power, term in z.terms.items()})


def unbounded(z: Array) -> Array:
    """The limit at 0 of a singular term, from its value beside 0."""
    return plane.by_parts(lambda part: times(part, jnp.inf), z)


def _nan_like(z: Array) -> Array:
    return plane.by_parts(lambda part: jnp.full_like(part, jnp.nan), z)
