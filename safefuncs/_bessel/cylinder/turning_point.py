"""I_u(z) and K_u(z) / pi round the turning points z = +-i u, by Olver's expansions of J and H (DLMF 10.20.4, 10.20.6).

Their coefficients are power series in s = log(-+i z / u). The range that Debye's expansions leave has |s| < 1.2.
"""

import cmath
from math import factorial, pi

import jax.numpy as jnp
from jax import Array

from safefuncs._airy.plane import ai_from, solutions
from safefuncs._airy.series import solution_derivatives
from safefuncs._bessel.cylinder.turning_point_tables import OLVER
from safefuncs._core import complex_plane as plane
from safefuncs._core.jet import Jet, Number
from safefuncs._core.series import ByPrecision
from safefuncs._methods.recurrences import recur_jets
from safefuncs._methods.scaled_jet import ScaledJet

_TERMS, _POWERS = ByPrecision(3, 6), ByPrecision(18, 38)


def half_turns(angle: Jet) -> Jet:
    """exp(i pi angle), for a real angle."""
    return (angle.offset() * (1j * pi)).relative_exp(plane.turn_pi(angle.value))


def pair(u: Jet, z: Jet) -> tuple[ScaledJet, ScaledJet]:
    side = plane.sign_of(z.value.imag)
    # Mirrored so that the Airy functions' argument is in the upper half-plane. This is then the argument of J.
    x = z.map(lambda term: plane.times_i(plane.mirrored(term, side), -1.0))
    s = x.log(plane.log1p(plane.stretched(x.value - u.value, 1 / u.value))) - u.log(0.0)
    per_root = (u.log(0.0) * (-1 / 3)).relative_exp(1 / jnp.cbrt(u.value))
    per_square, count, half = (1.0 / u) * (1.0 / u), _TERMS(side), len(OLVER[0]) // 2

    def step(row: Number, *totals: Jet) -> list[Jet]:
        coefficients = [row[0], per_square.horner(row[1 : 1 + count]), per_square.horner(row[1 + half :][:count])]
        return [total * s + coefficient for total, coefficient in zip(totals, coefficients)]

    rows = OLVER[: _POWERS(side) + 2 * sum(u.orders)][::-1]
    zeta, even, odd = recur_jets(step, [Jet.zero(u.orders)] * 3, rows, s.value)
    argument, odd = zeta * s * (u * per_root), odd * (per_root / u)
    point = plane.complex_of(argument.value.real, abs(argument.value.imag))
    rising, falling, xi = solutions(Jet.of((0,), point))
    turned = rising.nth(0, point, xi.value)
    plain = [ai_from(*both, point) for both in zip(turned, falling.nth(0, point, xi.value))]

    def expansion(value: Array, slope: Array, phase: Jet) -> ScaledJet:
        nth = solution_derivatives(sum(u.orders) + 1, point, value, slope)
        y, y_slope = (argument.substitute(nth[i], lambda k, i=i: nth[k + i] * (1 / factorial(k))) for i in (0, 1))  # type: ignore[misc]
        factor = ((y * even + y_slope * odd) * (per_root * phase)).map(lambda term: plane.mirrored(term, side))
        return ScaledJet(1.0, factor, Jet.of(u.orders, jnp.zeros_like(side)), 0.0)

    second_phase = half_turns(u * -0.5) * cmath.exp(-1j * pi / 6)
    return expansion(plain[0], plain[1], half_turns(u * 0.5)), expansion(turned[0], turned[1], second_phase)
