"""wofz and the Voigt profile, which is Re w((x + i gamma) / (sigma sqrt(2))) / (sigma sqrt(2 pi)) (DLMF 7.19).

The profile is harmonic in x and gamma, and solves the heat equation in x and sigma^2 / 2. So each of its partials is a
sum of derivatives of w in x, which cancel nowhere in the wings and stay finite as sigma falls to 0.
"""

from math import factorial, pi, sqrt

import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from safefuncs._core import complex_plane as plane
from safefuncs._core.chain_rule import total
from safefuncs._core.double_word import leading_power
from safefuncs._core.elementwise import elementwise
from safefuncs._core.tower import LongTower, Orders
from safefuncs._methods.scaled_jet import per_unit
from safefuncs._normal.faddeeva import is_by_modulus, widened_nth, wofz_nth

_LEAST_SHARE = 1e-3
_wofz = LongTower(wofz_nth)


@LongTower
def _voigt_profile(orders: Orders, x: Array, sigma: Array, gamma: Array) -> Array:
    in_x, in_sigma, in_gamma = orders
    # In units of the largest argument, nothing leaves the range before the result does.
    unit = leading_power(jnp.maximum(abs(x), jnp.maximum(sigma, gamma))) if in_sigma else jnp.ones_like(x)
    z, spread = plane.complex_of(x / unit, gamma / unit), sigma / unit

    def term(pairs: int, power: int) -> Array:
        k, width = in_x + in_gamma + 2 * pairs, sqrt(2) * spread
        slope = widened_nth(k, z, width)
        part = (slope.real, -slope.imag, -slope.real, slope.imag)[in_gamma % 4]
        lost = is_by_modulus(k, plane.stretched(z, 1 / width)) & (abs(part) < _LEAST_SHARE * plane.larger_part(slope))
        return jnp.where(lost, jnp.nan, part) * spread**power

    result = total([term(pairs, power) * (c / sqrt(pi)) for (pairs, power), c in _heat_terms(in_sigma).items()])
    result = per_unit(result, [(unit, sum(orders) + 1)])
    at_the_spike = (x == 0) & (sigma == 0) & (gamma == 0)
    result = jnp.where(at_the_spike, jnp.nan if any(orders) else jnp.inf, result)
    result = jnp.where(jnp.isinf(x) | jnp.isinf(sigma) | jnp.isinf(gamma), 0, result)
    return jnp.where((sigma >= 0) & (gamma >= 0) & ~jnp.isnan(x), result, jnp.nan)


def _heat_terms(k: int) -> dict[tuple[int, int], int]:
    """The k-th derivative in sigma, by the pairs of derivatives in x and the power of sigma in each term."""
    return {(k - m, k - 2 * m): factorial(k) // (factorial(m) * factorial(k - 2 * m) * 2**m) for m in range(k // 2 + 1)}


@elementwise(_wofz, on_complex=True, always_complex=True, highest=32)
def wofz(z: ArrayLike) -> Array:
    """The Faddeeva function exp(-z^2) erfc(-i z). The result is complex.

    In the upper half-plane its real part keeps its own digits, however much smaller than the imaginary part it is.

    >>> print(f"{sf.derivative(lambda x: wofz(x + 0.5j).real, 2)(1000.0):.4e}")
    1.6926e-12
    """
    return _wofz(z)


@elementwise(_voigt_profile, highest=16)
def voigt_profile(x: ArrayLike, sigma: ArrayLike, gamma: ArrayLike) -> Array:
    """A normal density of standard deviation sigma, convolved with a Cauchy density of half-width gamma.

    Either width may be 0, with one-sided derivatives. A negative one gives NaN.

    >>> print(f"{voigt_profile(0.5, 1.0, 0.3):.5f} {jax.grad(voigt_profile, 2)(0.0, 1.0, 0.0):.5f}")
    0.28900 -0.31831
    """
    return _voigt_profile(x, sigma, gamma)
