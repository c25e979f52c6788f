"""Ai and Bi on the real line, with xi = 2 |x|^(3/2) / 3.

    x < -7/4            modulus and phase (DLMF 9.7.9 to 9.7.12), with fitted amplitudes
    Ai for x < 1        the power series (DLMF 9.4.1), which for Bi has terms of one sign and serves much further
    otherwise           DLMF 9.7.5 and 9.7.6 with fitted amplitudes for Ai; DLMF 9.7.7 and 9.7.8 for Bi

The derivatives of the scaled functions would cancel in the differential equation, by a factor xi with each order. They
are Chebyshev expansions in sqrt(x), built at trace time.
"""

from collections.abc import Callable
from fractions import Fraction
from functools import cache, lru_cache
from math import pi, sqrt
from typing import NamedTuple

import jax.numpy as jnp
from jax import Array

from safefuncs._airy import airy_tables as tables
from safefuncs._airy.series import SERIES_BELOW, series_nth, solution_derivatives
from safefuncs._core.double_word import rounded
from safefuncs._core.series import ByPrecision, horner
from safefuncs._methods.polynomials import derivatives, variables
from safefuncs._methods.split_exponentials import computed_turn, times_exp
from safefuncs._normal.expansions import Chebyshev, PowerTail, Precise, spare_digits

_ASYMPTOTIC_TERMS = ByPrecision(8, 19)
_SETTLED = 4.0  # in sqrt(x)
_Y, _SLOPE, _ROOT = variables(3)


class _Solution(NamedTuple):
    """A solution and its slope, as multiples of exp(sign xi) where `far` holds."""

    value: Array
    slope: Array
    far: Array
    sign: float


@cache
def _growing_series(count: int) -> tuple[list[float], list[float]]:
    """u_k and v_k (DLMF 9.7.2)."""
    u = [Fraction(1)]
    for k in range(1, count):
        u.append(u[-1] * Fraction((6 * k - 5) * (6 * k - 3) * (6 * k - 1), (2 * k - 1) * 216 * k))
    return [float(c) for c in u], [float(c * (6 * k + 1) / (1 - 6 * k)) for k, c in enumerate(u)]


def _solutions(x: Array) -> tuple[list[_Solution], Array]:
    """Ai and Bi, and xi."""
    root = rounded(jnp.sqrt(abs(x)))
    xi, quarter = (2 / 3) * abs(x) * root, rounded(jnp.sqrt(root))
    t, low, high = 1 / xi, (1 / sqrt(pi)) / quarter, (1 / sqrt(pi)) * quarter
    turn = computed_turn(xi)
    cos, sin = sqrt(0.5) * (turn.real + turn.imag), sqrt(0.5) * (turn.imag - turn.real)  # of xi - pi / 4
    (f, p, q), (g, r, s) = ([1 + a(x)(t), 1 + b(x)(t * t), t * c(x)(t * t)] for a, b, c in tables.AMPLITUDES)
    growing = [horner(series, t) for series in _growing_series(_ASYMPTOTIC_TERMS(x))]
    waves = [
        (low * (cos * p + sin * q), high * (sin * r - cos * s)),
        (low * (cos * q - sin * p), high * (cos * r + sin * s)),
    ]
    tails = [(0.5 * low * f, -0.5 * high * g), (low * growing[0], high * growing[1])]
    value, slope = tables.AT_ZERO
    starts = [(value, slope, -1.0, 2.0, x >= tables.DECAY_FROM)]
    starts.append((sqrt(3) * value, -sqrt(3) * slope, 1.0, SERIES_BELOW(x), (x > 0) & (xi >= SERIES_BELOW(x))))
    found = []
    for (value, slope, sign, reach, far), wave, tail in zip(starts, waves, tails):
        even, odd, even_slope, odd_slope = (series_nth(offset, 0, x * x * x, reach) for offset in (-1, 1, 2, -2))
        near = value * even + slope * x * odd, 0.5 * value * x * x * even_slope + slope * odd_slope
        pair = (jnp.where(x < -tables.WAVE_FROM, a, jnp.where(far, b, c)) for a, b, c in zip(wave, tail, near))
        found.append(_Solution(next(pair), next(pair), far, sign))
    return found, xi


def airy_nth(k: int, x: Array) -> tuple[Array, ...]:
    solutions, xi = _solutions(x)
    results = []
    for value, slope, far, sign in solutions:
        for order, factor in list(enumerate(solution_derivatives(k + 1, x, value, slope)))[k:]:
            result = times_exp(factor, jnp.where(far, sign * xi, 0))
            result = jnp.where((x > 1e3) & (sign > 0), jnp.inf, result)
            results.append(jnp.where((x == -jnp.inf) & (order == 0), 0, result))
    return tuple(results)


def airye_nth(k: int, x: Array) -> tuple[Array, ...]:
    """As in SciPy, the scaled Ai is NaN for x < 0, where it is not real, and the scaled Bi is Bi."""
    plain = airy_nth(k, x)
    if k:
        root = jnp.sqrt(x)
        scaled = [_expansion(sign, of_slope, k)(root) for sign in (-1, 1) for of_slope in (0, 1)]
        for _ in range(2 * k - 3):
            scaled = [rounded(each * (1 + 1 / root)) for each in scaled]
        scaled[1::2] = [each * (root if k == 1 else root + 1) for each in scaled[1::2]]
        scaled = [jnp.where(x == jnp.inf, 0, each / rounded(jnp.sqrt(root + 1))) for each in scaled]
    else:
        solutions, xi = _solutions(x)
        scaled = [times_exp(y, jnp.where(each.far, 0, -each.sign * xi)) for each in solutions for y in each[:2]]
    return tuple(jnp.where(x < 0, plain[i] if i > 1 else jnp.nan, scaled[i]) for i in range(4))


@lru_cache(maxsize=512)  # so that a function and its slope share their nodes
def _scaled_pair(sign: int, k: int, r: Precise) -> list[Precise]:
    mp = r.context
    with spare_digits(2 * k, r):
        return [(mp.airybi if sign > 0 else mp.airyai)(r * r, order) * mp.exp(-2 * sign * r**3 / 3) for order in (0, 1)]


@cache
def _expansion(sign: int, of_slope: int, k: int) -> Callable[[Array], Array]:
    """A derivative of a scaled function, less its power at 0 and the half power at infinity, in r = sqrt(x)."""
    drift = -sign * _ROOT
    form = derivatives((_Y, _SLOPE)[of_slope], _SLOPE + drift * _Y, _ROOT**2 * _Y + drift * _SLOPE, _ROOT**-1 * 0.5)(k)

    def levelled(r: Precise) -> Precise:
        with spare_digits(2 * k, r):
            pair = [r.context.mpf(each) for each in _scaled_pair(sign, k, r)]  # perhaps of another context
            result = r.context.fsum(c * pair[j] * r**power for (_, j, power), c in form.terms.items())
            result *= (r / (r + 1)) ** max(2 * k - 3, 0) * r.context.sqrt(r + 1)
            return result / (r if k == 1 else r + 1) ** of_slope

    if sign < 0:
        return PowerTail(levelled, 0, 1, 1, 2 * k)
    # Bi holds a multiple of exp(-2 xi), which no expansion on the half-line follows.
    near = Chebyshev(lambda u: levelled(r := _SETTLED * (1 + u) / 2) * (r + 1) ** (2 * k), k)
    far = PowerTail(levelled, _SETTLED, 1, 1, 2 * k)
    return lambda r: jnp.where(r < _SETTLED, near(r * (2 / _SETTLED) - 1) / (r + 1) ** (2 * k), far(r))
