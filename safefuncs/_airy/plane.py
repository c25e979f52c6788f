"""Ai and Bi for complex z, with xi = 2 z^(3/2) / 3 and w = exp(2 pi i / 3). The lower half-plane is the mirror image.

Two solutions are evaluated, and the rest are sums of them (DLMF 9.2.11, 9.2.12).

    the rising one      Ai(z / w), which behaves as exp(xi)
    the falling one     Ai(z) up to a phase of 2 pi / 3, and then -w Ai(w z). It behaves as exp(-xi)

Each takes its power series (DLMF 9.4.1) inside the parabola where that cancels by less than exp(2). Elsewhere it is its
exponential times an amplitude, which is a Stieltjes function of xi (DLMF 9.5.8) and is summed by a Gauss rule.
"""

import cmath
from functools import partial
from math import pi, sqrt
from typing import NamedTuple

import jax.numpy as jnp
from jax import Array

from safefuncs._airy import airy_tables as tables
from safefuncs._airy.series import SERIES_BELOW, series_nth, solution_derivatives
from safefuncs._core import complex_plane as plane
from safefuncs._core.jet import Jet, Number, where
from safefuncs._methods.recurrences import recur_jets
from safefuncs._methods.split_exponentials import times_exp

THIRD_TURN = cmath.exp(2j * pi / 3)
_TWELFTH_TURN = cmath.exp(1j * pi / 6)
_PARABOLA = 2.0  # in |xi| + Re xi


class Solution(NamedTuple):
    """A solution and its slope, over exp(multiple xi)."""

    value: Jet
    slope: Jet
    multiple: Array

    def nth(self, k: int, z: Array, xi: Array) -> list[Array]:
        """The k-th derivatives of the two."""
        found = solution_derivatives(k + 1, z, self.value.value, self.slope.value)[k:]
        return [times_exp(each, jnp.where(self.multiple == 0, 0, plane.stretched(xi, self.multiple))) for each in found]

    def scaled(self, xi: Jet, multiple: Number) -> list[Array]:
        """The highest derivatives that the jets hold, of the two times exp(multiple xi)."""
        net = self.multiple + multiple
        exponent = where(net == 0, Jet.zero(xi.orders), xi * net)
        return [times_exp((each * exponent.relative_exp()).partial(), exponent.value) for each in self[:2]]


def _is_beyond(z: Array) -> Array:
    """Whether the phase is over 2 pi / 3."""
    return z.imag < -sqrt(3) * z.real


def solutions(z: Jet) -> tuple[Solution, Solution, Jet]:
    """The rising and the falling solution, and xi, for Im z >= 0."""
    root = z.sqrt()
    xi, quarter = z * root * (2 / 3), root.sqrt()
    low, high = quarter.inverse() * (0.5 / sqrt(pi)), quarter * (0.5 / sqrt(pi))

    def add(row: Number, *totals: Jet) -> list[Jet]:
        parts = [
            (xi * sign + row[i]).inverse(plane.moderate_inverse) * row[i + 1] for sign in (-1.0, 1.0) for i in (0, 2)
        ]
        return [total + part for total, part in zip(totals, parts)]

    sums = recur_jets(add, [Jet.zero(z.orders)] * 4, tables.POLES(z.value), z.value)
    reach, cube = SERIES_BELOW(z.value), z * z * z
    even, odd, even_slope, odd_slope = (
        cube.apply(partial(series_nth, offset, xi_below=reach)) for offset in (-1, 1, 2, -2)
    )
    (at_zero, slope_at_zero), size, beyond = (
        tables.AT_ZERO,
        jnp.sqrt(plane.squared_modulus(xi.value)),
        _is_beyond(z.value),
    )

    def solution(sign: float, start: tuple[Number, Number], far: tuple[Jet, Jet]) -> Solution:
        near = (size - sign * xi.value.real < _PARABOLA) & (size < reach)
        first, second = start[0] * at_zero, start[1] * slope_at_zero
        value, slope = even * first + z * odd * second, z * z * even_slope * (0.5 * first) + odd_slope * second
        return Solution(
            where(near, value, far[0]), where(near, slope, far[1]), jnp.where(near, 0, jnp.full_like(size, sign))
        )

    rising = (low * (1.0 - sums[0]) * _TWELFTH_TURN, high * (sums[1] + 1.0) * _TWELFTH_TURN)
    falling = (low * (1.0 - sums[2]), -high * (sums[3] + 1.0))
    start = [jnp.where(beyond, -(THIRD_TURN**n), jnp.ones_like(z.value)) for n in (1, 2)]
    return solution(1.0, (1.0, 1 / THIRD_TURN), rising), solution(-1.0, (start[0], start[1]), falling), xi


def ai_from(rising: Array, falling: Array, z: Array) -> Array:
    return jnp.where(_is_beyond(z), falling - rising / THIRD_TURN, falling)


def _bi_from(rising: Array, falling: Array, z: Array) -> Array:
    return plane.times_i(falling) + rising * (jnp.where(_is_beyond(z), 1, jnp.full_like(z, 2)) / _TWELFTH_TURN)


def _back(results: list[Array], side: Array, is_real: Array) -> tuple[Array, ...]:
    return tuple(plane.complex_of(each.real, jnp.where(is_real, 0, side * each.imag)) for each in results)


def airy_nth(k: int, z: Array) -> tuple[Array, ...]:
    side = plane.sign_of(z.imag)
    z = plane.mirrored(z, side)
    *pair, xi = solutions(Jet.of((0,), z))
    parts = list(zip(*(each.nth(k, z, xi.value) for each in pair[:2])))
    return _back([combine(up, down, z) for combine in (ai_from, _bi_from) for up, down in parts], side, z.imag == 0)


def damped_nth(k: int, z: Array) -> tuple[Array, ...]:
    """Derivatives of Ai and Ai' times exp(xi), of Bi and Bi' times whichever of exp(+-xi) is the smaller, and of xi."""
    side = plane.sign_of(z.imag)
    z = plane.mirrored(z, side)
    at_zero = z == 0
    rising, falling, xi = solutions(Jet.of((k,), jnp.where(at_zero, float(jnp.finfo(z.dtype).tiny) ** 0.5, z), 1.0))
    results = []
    for combine, multiple in ((ai_from, 1.0), (_bi_from, -plane.sign_of(xi.value.real))):
        results += [combine(up, down, z) for up, down in zip(rising.scaled(xi, multiple), falling.scaled(xi, multiple))]
    results = [jnp.where(at_zero & (k > 1), jnp.nan, each) for each in (*results, xi.partial())]
    return _back(results, side, (z.imag == 0) & (z.real >= 0))
