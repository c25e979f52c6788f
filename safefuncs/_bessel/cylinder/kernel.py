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
        result = self._evaluate(orders, order, jnp.where(jnp.isinf(z), bounded, z))
        result = jnp.where(jnp.isinf(z) & jnp.isfinite(result), 0, result)
        entire = self.spherical | (is_whole(v) & (self.kind in "JI") & (orders[0] == 0))
        is_real = (z.real >= 0) | entire
        if not plane.is_complex(z):
            result = jnp.where(is_real, result.real, jnp.nan)
        elif self.kind in ("I", "K") or (self.kind in ("J", "Y") and not self.scaled):
            result = plane.complex_of(result.real, jnp.where(is_real & (z.imag == 0), 0, result.imag))
        undefined = jnp.isnan(z) | ~(v > -jnp.inf) | (jnp.isinf(v) & jnp.isinf(z))
        return jnp.where(undefined | (self.spherical & ((v < 0) | ~is_whole(v))), _nan_like(result), result)

    def _evaluate(self, orders: Orders, v: Array, z: Array) -> Array:
        on_the_axis, z = not plane.is_complex(z), plane.as_complex(z)
        tiny, size = float(jnp.finfo(z.dtype).tiny), plane.larger_part(z)
        at_zero, side = size < tiny, plane.sign_of(z.imag)
        u, step = magnitude(orders, v), jnp.clip(size, tiny, 1)
        odd = self.kind in "IK" and orders[0] % 2 == 1
        beside_order_zero = odd & (u.value <= 0.5) & (plane.squared_modulus(z) < (debye.DEBYE_FROM(z) + 2) ** 2)
        unturned = beside_order_zero & (self.kind == "K")
        # z = zeta exp(i pi rotation)
        rotation = jnp.where((z.real < 0) & ~unturned, side, 0) if self.kind in "IK" else 0.5 * side
        power = u - 0.5 * self.spherical
        in_series = plane.squared_modulus(z) < low_order.SERIES_RADIUS**2
        polynomial, is_low = in_series & is_polynomial(power), u.value < low_order.ORDER_BELOW(v)
        in_series &= is_low | polynomial
        nonzero, series_step = jnp.where(at_zero, tiny, z), jnp.where(polynomial, 1, step)
        zeta, q = self._turned(orders, nonzero, step, rotation, on_the_axis)
        series_zeta, series_q = self._turned(
            orders, jnp.where(polynomial, z, nonzero), series_step, rotation, on_the_axis
        )

        phase, a, b = self._connection(Jet.of(orders, v, 1.0), u, rotation)
        saddle, multiple = debye.Saddle(u, zeta), self._scaling(rotation)
        towards, holds = plane.sign_of(zeta.value.imag), saddle.holds & ~beside_order_zero
        from_the_left = beside_order_zero & ~in_series & (self.kind == "I")
        b = where(
            (holds & saddle.past_stokes_line) | from_the_left, b + half_turns(u * towards) * (a * 1j * towards), b
        )
        of_first, of_second = phase * a, phase * b
        with_second = reduce(operator.or_, (term != 0 for term in b.terms.values())) | jnp.zeros_like(holds)
        with_first = (a != 0) & ~in_series

        phased = zeta.with_value(plane.complex_of(zeta.value.real, within_reach(zeta.value.imag)))

        def term(part: ScaledJet, weight: Jet) -> Array:
            weight = weight * zeta.sqrt().inverse() * sqrt(pi / 2) if self.spherical else weight
            return (part * weight).times_exp(multiple).partial(phased, [(step, orders[1])])

        def terms(first: ScaledJet, second: ScaledJet) -> Array:
            return jnp.where(with_first, term(first, of_first), 0) + term(second, of_second)

        def near_zero() -> Array:
            series = low_order.series(u, power, series_zeta, series_q, polynomial)
            weighted = series * (of_first * (sqrt(pi) / 2) if self.spherical else of_first)
            return weighted.times_exp(multiple).partial(series_zeta, [(series_step, orders[1])])

        def low() -> Array:
            pair, inside = low_order.Pair(u, zeta, q, odd and self.kind == "K"), is_low & ~holds
            first = when_needed(inside & with_first & ~from_the_left, lambda: term(pair.first(), of_first))
            if odd and self.kind == "I":
                first += when_needed(from_the_left, lambda: term(low_order.even_part(u, zeta, q), of_first))
            return first + when_needed(inside & with_second, lambda: term(pair.second(), of_second))

        # Each region gives one array. With more, XLA would repeat their common work for each.
        regular = when_needed(in_series & (a != 0), near_zero)
        rest = when_needed(holds, lambda: terms(*saddle.pair(on_the_axis)))
        rest += when_needed(~holds & is_low & (with_first | with_second), low)
        rest += when_needed(~holds & ~is_low, lambda: terms(*turning_point.pair(u, zeta)))
        regular = jnp.where(at_zero & ~polynomial, jnp.where(power.value > orders[1], 0, unbounded(regular)), regular)
        rest = jnp.where(at_zero, unbounded(rest), rest)
        parts = ((regular.real, rest.real), (regular.imag, rest.imag))
        return plane.complex_of(*(jnp.where(at_zero & jnp.isinf(k), k, i + k) for i, k in parts))

    def _turned(self, orders: Orders, z: Array, step: Array, rotation: Array, on_the_axis: bool) -> tuple[Jet, Jet]:
        """zeta, and zeta^2 / 4."""

        def turned(number: Array) -> Array:
            if self.kind in "IK":
                return jnp.where(rotation == 0, number, -number)
            return plane.times_i(number, -2 * rotation)

        zeta = Jet.of(orders, turned(z), None, turned(plane.as_complex(step)))
        x = Jet.of(orders, z.real, None, step)
        return zeta, x * x * -0.25 if on_the_axis else zeta * zeta * 0.25

    def _connection(self, v: Jet, u: Jet, rotation: Array) -> tuple[Jet, Number, Jet]:
        """P, a and b."""
        wave, side, negative = half_turns(u), 2 * rotation, v.value < 0
        phase = half_turns(((u * 0.0 if self.kind == "K" else v) - 0.5 * self.spherical) * rotation)
        if self.kind in "JI":
            return phase, 1.0, where(negative, _part(jnp.imag, wave) * 2.0, 0.0)
        if self.kind == "K":
            return phase, -1j * pi * rotation, half_turns(u * -rotation) * pi
        back = half_turns(u * -side)
        if self.kind == "Y":
            return phase, 1j * side, where(negative, _part(jnp.real, wave), back) * -2.0
        decays = side == (1 if self.kind == "H1" else -1)
        b = where(decays, -half_turns(v * -side), back) * (2j * side)
        return phase, jnp.where(decays, 0, jnp.full_like(side, 2)), b

    def _scaling(self, rotation: Array) -> Number:
        """The multiple of zeta in the exponent of the scale factor."""
        if not self.scaled:
            return 0.0
        return {"K": 1 - 2 * abs(rotation), "H1": 2 * rotation, "H2": -2 * rotation}.get(self.kind, -1.0)


def _part(take: Callable[[Array], Array], z: Jet) -> Jet:
    return Jet(z.support, {power: take(term) for power, term in z.terms.items()})


def unbounded(z: Array) -> Array:
    """The limit at 0 of a singular term, from its value beside 0."""
    return plane.by_parts(lambda part: times(part, jnp.inf), z)


def _nan_like(z: Array) -> Array:
    return plane.by_parts(lambda part: jnp.full_like(part, jnp.nan), z)
