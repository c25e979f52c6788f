"""exprel, phi and sinhc.

The k-th derivative of phi_p is k! / (p + k)! times Kummer's function 1F1(k + 1; p + k + 1; x).

    near 0, x > 0    its Maclaurin series, whose terms are positive
    near 0, x < 0    the same after Kummer's transformation (DLMF 13.2.39). For exprel, where p = 1, those
                     terms shrink from the first, so this form serves both signs and complex x
    further out      exp(x) / x^p less a polynomial in 1 / x, differentiated exactly
"""

from fractions import Fraction
from math import comb, factorial, log, perm

import jax.numpy as jnp
from jax import Array, lax
from jax.typing import ArrayLike

from safefuncs._core import accurate
from safefuncs._core.arguments import static_integer
from safefuncs._core.elementwise import elementwise
from safefuncs._core.exponentials import exp_over_power, scaled_exp
from safefuncs._core.factors import times_constant, times_each
from safefuncs._core.strong_zero import times, times_right_zero
from safefuncs._core.tower import Orders, Tower
from safefuncs._methods.removable_series import SeriesFamily, inverse_polynomial, quotient_nth, rounds_away

_PHI = SeriesFamily(lambda m, p: Fraction(1, factorial(m + p)))
_SINHC = SeriesFamily(lambda m: Fraction(1 - m % 2, factorial(m + 1)))


@SeriesFamily
def _damped_phi(m: int, p: int, k: int) -> Fraction:
    """exp(-x) times the k-th derivative of phi_p."""
    return Fraction((-1) ** m * comb(p + m - 1, m) * factorial(k), factorial(p + k + m))


def expm1_ratio_nth(k: int, rate: Array, length: Array | None = None) -> Array:
    """The k-th derivative in `rate` of expm1(rate * length) / rate. The length defaults to 1."""
    t = rate if length is None else times_right_zero(length, rate)
    powers = [jnp.ones_like(t) if length is None else length**j for j in range(k + 2)]
    exp, expm1, held_back = scaled_exp(t)
    numerator = [expm1] + [exp if length is None else times_right_zero(power, exp) for power in powers[1:-1]]
    far = jnp.where(jnp.isinf(held_back), powers[-1], quotient_nth(numerator, rate))
    if k == 0:
        return jnp.where(rounds_away(t), powers[1], far * held_back)
    return jnp.where(abs(t) < k, powers[-1] * (exp * _damped_phi(t, k, 1, k)), far) * held_back


def _complex_exprel_nth(k: int, z: Array) -> Array:
    modulus, sin, cos = scaled_exp(z.real), jnp.sin(z.imag), jnp.cos(z.imag)
    exp = lax.complex(modulus.exp * cos, modulus.exp * sin)
    expm1 = lax.complex(modulus.expm1 * cos - 2 * jnp.sin(0.5 * z.imag) ** 2, exp.imag)
    near = exp * _damped_phi(z, k, 1, k) if k else _PHI(z, 1, 1)
    # An infinite real part leaves only the direction of exp(z) to find.
    divisor = jnp.where(z.real == jnp.inf, float(k + 1), z)
    scaled = jnp.where(abs(z) < max(k, 1), near, quotient_nth([expm1] + [exp] * k, divisor))
    result = lax.complex(*(times_right_zero(modulus.held_back, part) for part in (scaled.real, scaled.imag)))
    return jnp.where(jnp.isinf(z) & ~jnp.isnan(z) & (z.real < jnp.inf), 0, result)


def exprel_nth(k: int, x: Array) -> Array:
    return _complex_exprel_nth(k, x) if jnp.iscomplexobj(x) else expm1_ratio_nth(k, x)


def _phi_far(p: int, k: int, x: Array, radius: float) -> Array:
    inverse = 1 / x
    beside_exp = [Fraction((-1) ** i * comb(k, i) * perm(p + i - 1, i)) for i in range(k + 1)]
    alone = [Fraction(comb(j + k, k) * perm(p - 1, j)) for j in range(p)]
    polynomial = times_each(inverse_polynomial(alone, inverse, radius) * inverse, range(-1, -k - 1, -1), inverse)
    growing = exp_over_power(x, p, inverse_polynomial(beside_exp, inverse, radius))
    return growing - times_constant(polynomial, Fraction(1, factorial(p - 1)))


@Tower
def _phi(orders: Orders, p: int, x: Array) -> Array:
    k = orders[1]
    if p < 2:
        return expm1_ratio_nth(k, x) if p else accurate.exp(x)
    # Both polynomials of the closed form alternate, with a first ratio of about k p / x.
    radius = min(p + k * (p + 1) / 2, -0.9 * log(jnp.finfo(x.dtype).tiny))
    near = _PHI(x, radius, p, order=k)
    if k:
        damped = _damped_phi(x, radius, p, k)
        near = jnp.where(x < 0, times(accurate.exp(x), damped), near)
    return jnp.where(abs(x) < radius, near, _phi_far(p, k, x, radius))


def sinhc_nth(k: int, x: Array) -> Array:
    exp, _, held_back = scaled_exp(abs(x))
    sinh_nth = [0.5 * exp - 0.5 * (-1) ** j / exp for j in range(k + 1)]
    far = jnp.where(jnp.isinf(held_back), 1, quotient_nth(sinh_nth, abs(x))) * held_back
    return jnp.where(abs(x) < k + 1, _SINHC(x, k + 1, order=k), jnp.copysign(far, x) if k % 2 else far)


_exprel, _sinhc = Tower(exprel_nth), Tower(sinhc_nth)


@elementwise(_exprel, on_complex=True)
def exprel(x: ArrayLike) -> Array:
    """(exp(x) - 1) / x, for real or complex x. It is 1 at 0, 0 at -inf and inf at inf.

    >>> print(exprel(0.0), jax.grad(exprel)(0.0))
    1.0 0.5
    """
    return _exprel(x)


@elementwise(_phi, checks={"k": static_integer(0, 170)})
def phi(k: int, x: ArrayLike) -> Array:
    """The sum of x^m / (m + k)! over m >= 0, as in exponential integrators, for a static integer k from 0 to 170.

    phi(0, x) is exp(x), phi(1, x) is exprel(x), and phi(k + 1, x) = (phi(k, x) - 1 / k!) / x.

    >>> print(f"{phi(2, 1e-4):.6f}")
    0.500017
    """
    return _phi(k, x)


@elementwise(_sinhc)
def sinhc(x: ArrayLike) -> Array:
    """sinh(x) / x. It is 1 at 0, and inf at the infinities.

    >>> print(f"{jax.grad(jax.grad(sinhc))(0.0):.5f}")
    0.33333
    """
    return _sinhc(x)
