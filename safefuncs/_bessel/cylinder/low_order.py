"""I_u(z) and K_u(z) / pi for Re z >= 0, where neither Debye's nor Olver's expansion holds. There u and |z| are bounded.

With u = n + mu and |mu| <= 1/2, after Temme (J. Comput. Phys. 19, 1975):

    K of order mu and mu + 1    |z| + Re z < 4    his series, which cancel by the exponential of that sum
                                otherwise         his continued fraction, which converges as exp(-4 Re sqrt(2 z k))
    K of order u                upwards by the recurrence (DLMF 10.29.1), with the powers of z / 2 taken out
    I                           |z| < 3           the power series (DLMF 10.25.2)
                                otherwise         downwards by the recurrence, scaled by the Wronskian (DLMF 10.28.2)

`q` is z^2 / 4. It is real for J and Y of a real argument, and then so is most of the work.
"""

from collections.abc import Sequence
from dataclasses import replace
from math import pi, sqrt

import jax.numpy as jnp
from jax import Array

from safefuncs._bessel.cylinder.power import half_power, is_whole, leading_power, log_half
from safefuncs._bessel.real_order.series import even_series, hyp0f1_tail
from safefuncs._core import complex_plane as plane
from safefuncs._core.jet import Jet, Number, where
from safefuncs._core.series import ByPrecision
from safefuncs._gamma.polygamma import gammaln_nth_positive
from safefuncs._methods.recurrences import recur_jets
from safefuncs._methods.scaled_jet import ScaledJet

ORDER_BELOW = ByPrecision(13, 25)
SERIES_RADIUS = 3.0

_PARABOLA = 4.0  # less for derivatives in the order, which cancel more in the series
_K_TERMS, _I_TERMS = ByPrecision(11, 17), ByPrecision(9, 14)
_LEFT_TERMS = ByPrecision(22, 42)
_FRACTION_DEPTH = ByPrecision(20, 82)
_DESCENT = ByPrecision(30, 60)


def _narrowing(jet: Jet) -> int:
    return min(max(jet.orders[0], 1), 4)


def _fraction(mu: Jet, z: Jet) -> list[Jet]:
    """exp(z) times K_mu and z K_(mu + 1) / 2."""
    square, twice = mu * mu, z * 2.0

    def step(n: Number, ratio: Jet, total: Jet) -> list[Jet]:
        ratio = (ratio * (square - (n + 0.5) ** 2) + (twice + 2 * n)).inverse(plane.moderate_inverse)
        return [ratio, (total + 1.0) * ratio * ((square - (n - 0.5) ** 2) * (-1 / n))]

    levels = range((_FRACTION_DEPTH(z.value) + 6 * min(sum(z.orders), 6)) * _narrowing(z), 0, -1)
    ratio, total = recur_jets(step, [Jet.zero(z.orders)] * 2, levels, z.value * mu.value)
    first = (z.sqrt() * (total + 1.0)).inverse() * sqrt(pi / 2)
    return [first, first * (ratio * (square - 0.25) + z + mu + 0.5) * 0.5]


def _climbed(u: Jet, z: Jet, q: Jet, near: Array, terms: int) -> Sequence[Jet]:
    """K of order u and u + 1, times (z / 2)^n and (z / 2)^(n + 1); and times exp(z) unless `near`."""
    n = jnp.rint(u.value)
    mu = u - n
    series = even_series(mu, q, log_half(z), terms, and_next=True)
    start = [where(near, *both) for both in zip(series, _fraction(mu, z))]

    def climb(j: Number, even: Jet, odd: Jet) -> list[Jet]:
        even = where(j <= n, odd * (mu + j) + even * q, even)
        return [even, where(j < n, even * (mu + (j + 1)) + odd * q, odd)]

    even, odd = recur_jets(climb, start, range(1, ORDER_BELOW(n) + 1, 2), z.value.real * n)
    return where(is_whole(0.5 * n), even, odd), where(is_whole(0.5 * n), odd, even)


def _descended(u: Jet, q: Jet, like: Array) -> Sequence[Jet]:
    """A common multiple of 0F1(; u + 1; q) and 0F1(; u + 2; q)."""

    def descend(j: Number, lower: Jet, upper: Jet) -> list[Jet]:
        middle = u + j
        upper = upper * q * (1.0 / (middle * (middle + 1.0))) + lower
        return [lower * q * (1.0 / (middle * (middle - 1.0))) + upper, upper]

    one = Jet.of(u.orders, jnp.ones_like(q.value))
    return recur_jets(descend, [one, one], range(_DESCENT(like) + sum(u.orders) // 2 * 2, 0, -2), like, looped=True)


class Pair:
    """The two kinds, which share the work for K."""

    def __init__(self, u: Jet, z: Jet, q: Jet, on_the_left: bool = False) -> None:
        """`on_the_left` allows Re z < 0, for K alone and u <= 1/2. The series then runs along the whole cut."""
        self.u, self.z, self.q = u, z, q
        near = jnp.sqrt(plane.squared_modulus(z.value)) + z.value.real < _PARABOLA / _narrowing(z)
        self.whole, self.multiple = Jet.of(z.orders, jnp.rint(u.value)), jnp.where(near, 0, jnp.ones_like(z.value.real))
        self.k, self.k_next = _climbed(
            u, z, q, near, (_LEFT_TERMS if on_the_left else _K_TERMS)(u.value) + sum(z.orders) // 2
        )

    def first(self) -> ScaledJet:
        """I, outside the range of its series."""
        i, i_next = _descended(self.u, self.q, self.multiple * self.u.value)
        wronskian = (self.k_next * i + self.k * (self.q * i_next / (self.u + 1.0))) * 2.0
        return replace(half_power(self.whole, self.z), factor=i / wronskian, x_multiple=self.multiple)

    def second(self) -> ScaledJet:
        """K / pi."""
        return replace(half_power(self.whole, self.z, -1.0), factor=self.k * (1 / pi), x_multiple=-self.multiple)


def even_part(u: Jet, z: Jet, q: Jet) -> ScaledJet:
    """I less its multiple of K beyond the Stokes line, for u <= 1/2. It is a multiple of K at -z (DLMF 10.34.2)."""
    mirror = Pair(u, -z, q, on_the_left=True).second()
    return replace(
        mirror, scale=plane.times_i(mirror.scale, -plane.sign_of(z.value.imag)), x_multiple=-mirror.x_multiple
    )


def series(u: Jet, power: Jet, z: Jet, q: Jet, polynomial: Array) -> ScaledJet:
    """I times (z / 2)^(power - u), for |z| < SERIES_RADIUS."""
    b = u + 1.0
    total = q * hyp0f1_tail(b, q, _I_TERMS(u.value) + sum(u.orders) // 2) / b + 1.0
    return leading_power(power, z, polynomial) * (total * (-b.apply(gammaln_nth_positive)).exp())
