"""Gamma, its reciprocal and its principal logarithm, for complex z. The lower half-plane is the mirror image.

    Re z >= 0       Stirling's series (DLMF 5.11.1) at z + N, over the product of the (z + j) / (z + N)
    Re z < 0        reflection (DLMF 5.5.3), with exp(pi Im z) taken out of the sine
    near 1 and 2    the logarithm comes from the Taylor series of 1 / Gamma, so its zeros keep their digits

Everything that is not in the exponent goes through one logarithm, whose branch follows from the range of its phase.
Derivatives are as on the real line. Those of 1 / Gamma cancel from order 7, and there are Cauchy's integral.
"""

from math import exp, pi, sqrt
from typing import NamedTuple

import jax.numpy as jnp
from jax import Array

from safefuncs._core import complex_plane as plane
from safefuncs._core.chain_rule import leibniz, relative_partials
from safefuncs._core.factors import times_each
from safefuncs._core.jet import Number
from safefuncs._core.series import ByPrecision, bernoulli, horner
from safefuncs._core.trigonometry import sine_nth
from safefuncs._gamma.complex_polygamma import polygamma_complex
from safefuncs._methods.reciprocal_gamma import SECANT
from safefuncs._methods.recurrences import recur
from safefuncs._methods.split_exponentials import times_exp

_SHIFT = ByPrecision(4, 7)
_STIRLING_TERMS = ByPrecision(4, 10)
_SERIES_RADIUS = 0.75
_CAUCHY_FROM, _MOST_CANCELLATION = 7, 1000
_LEAST_PHASE = -0.2  # that of the divisor runs from 0 to 5.9


class _Factored(NamedTuple):
    """Gamma(z) = exp(exponent + i pi half_turns) / divisor."""

    exponent: Array
    half_turns: Array
    divisor: Array


def _stirling(z: Array) -> tuple[Array, Array]:
    """The exponent and the divisor, for Re z >= 0."""
    count = _SHIFT(z)
    inverse = plane.inverse(z + count)
    product = plane.stretched((z + 1) * inverse, exp(count) / sqrt(2 * pi))
    for j in range(2, count):
        product = product * ((z + j) * inverse)
    series = [float(bernoulli(2 * j) / (2 * j * (2 * j - 1))) for j in range(1, _STIRLING_TERMS(z) + 1)]
    exponent = (z - 0.5) * plane.log(z + count) - z + inverse * horner(series, inverse * inverse)
    return exponent, (product * inverse) * z


def _factored(z: Array) -> _Factored:
    """For Im z >= 0."""
    reflected, nearest = z.real < 0, jnp.rint(z.real)
    exponent, divisor = _stirling(jnp.where(reflected, 1 - z, z))
    sine = plane.damped_sin_cos(plane.turn_pi(z.real - nearest), pi * z.imag)[0]
    return _Factored(
        jnp.where(reflected, -exponent - pi * z.imag, exponent),
        jnp.where(reflected, nearest, 0),
        jnp.where(reflected, plane.stretched(sine * plane.inverse(divisor), 1 / pi), divisor),
    )


def _parity(n: Array) -> Array:
    return jnp.where(0.5 * n == jnp.floor(0.5 * n), 1, -jnp.ones_like(n))


def loggamma_nth(k: int, z: Array) -> Array:
    if k:
        return polygamma_complex(k - 1, z)
    side = plane.sign_of(z.imag)
    z = plane.mirrored(z, side)
    exponent, half_turns, divisor = _factored(z)
    logarithm = plane.log(divisor)
    turns = half_turns - jnp.where(logarithm.imag < _LEAST_PHASE, 2, 0)
    far = plane.complex_of(exponent.real - logarithm.real, (exponent.imag - logarithm.imag) + pi * turns)
    second = z.real > 1.5
    x = z - jnp.where(second, 2, jnp.ones_like(z.real))
    change = x * SECANT(x, _SERIES_RADIUS)  # 1 / Gamma(1 + x) - 1
    near = plane.log1p((jnp.where(second, x, 0) - change) * plane.moderate_inverse(1 + change))
    return plane.mirrored(jnp.where(plane.squared_modulus(x) < _SERIES_RADIUS**2, near, far), side)


def gamma_nth(k: int, z: Array) -> Array:
    side = plane.sign_of(z.imag)
    z = plane.mirrored(z, side)
    exponent, half_turns, divisor = _factored(z)
    relative = relative_partials(lambda order: polygamma_complex(order[0] - 1, z))((k,))
    factor = plane.stretched(plane.inverse(divisor), _parity(half_turns)) * relative
    return plane.mirrored(jnp.where(divisor == 0, jnp.nan, times_exp(factor, exponent)), side)


def _round_a_circle(k: int, z: Array) -> Array:
    """A derivative of 1 / Gamma. The radius is k over the rate at which the logarithm grows nearby."""
    angle = jnp.where(z.real < 0.25 * k, pi, plane.phase(z))
    radius, count = k / jnp.hypot(plane.log(abs(z) + k / 3), angle), 3 * k + 32

    def add(j: Number, totals: tuple[Array, Array]) -> tuple[Array, Array]:
        value = rgamma_nth(0, z + radius * plane.turn_pi(j * (2 / count)))
        return totals[0] + value * plane.turn_pi((j * k % count) * (-2 / count)), totals[1] + plane.larger_part(value)

    total, size = recur(add, (jnp.zeros_like(z), jnp.zeros_like(radius)), range(count), z)
    result = times_each(total * (1 / count), range(1, k + 1), 1 / radius)
    return jnp.where(size > _MOST_CANCELLATION * plane.larger_part(total), jnp.nan, result)


def rgamma_nth(k: int, z: Array) -> Array:
    if k >= _CAUCHY_FROM:
        return _round_a_circle(k, z)
    side = plane.sign_of(z.imag)
    z = plane.mirrored(z, side)
    if k == 0:
        exponent, half_turns, divisor = _factored(z)
        return plane.mirrored(times_exp(plane.stretched(divisor, _parity(half_turns)), -exponent), side)
    # The zeros are factored out, as a polynomial or a sine, or the poles of the polygamma functions would cancel.
    shifted = plane.squared_modulus(z) < (0.5 * k) ** 2
    reflected = ~shifted & (z.real < 0)
    y = jnp.where(reflected, 1 - z, jnp.where(shifted, z + k, z))
    rising: list[Array | float] = [1.0, *[0.0] * k]
    for j in range(k):
        rising = [(z + j) * rising[n] + (n * rising[n - 1] if n else 0) for n in range(k + 1)]
    pair = plane.damped_sin_cos(plane.turn_pi(z.real), pi * z.imag)

    def zeros(order: tuple[int, ...]) -> Array:
        (n,) = order
        return jnp.where(reflected, pi ** (n - 1) * sine_nth(n, *pair), jnp.where(shifted, rising[n], float(n == 0)))

    def log_smooth(order: tuple[int, ...]) -> Array:
        value = -polygamma_complex(order[0] - 1, y)
        return value if order[0] % 2 else jnp.where(reflected, -value, value)

    exponent, divisor = _stirling(y)
    factor = leibniz(zeros, relative_partials(log_smooth), (k,)) * jnp.where(reflected, plane.inverse(divisor), divisor)
    return plane.mirrored(times_exp(factor, jnp.where(reflected, exponent + pi * z.imag, -exponent)), side)
