"""polygamma(n, z) for complex z, from H(z) = n! times the sum over j >= 0 of (z + j)^-(n+1).

    Re z >= 0     a fixed number of terms, then the Euler-Maclaurin tail (DLMF 25.11.43)
    Re z < 0      reflection (DLMF 5.15.6). The sum over all the poles is two more H beside the real axis, where
                  its Fourier series converges slowly, and that series further out, where they would cancel

For n = 0, H is minus digamma, which beside its positive root takes a Taylor series.
As in hurwitz.py, n! enters as its (n+1)-th root.
"""

from fractions import Fraction
from math import ceil, factorial, log, pi, sqrt

import jax.numpy as jnp
from jax import Array

from safefuncs._core import accurate, complex_plane as plane
from safefuncs._core.double_word import minus_constant
from safefuncs._core.jet import Number
from safefuncs._core.series import Maclaurin, bernoulli
from safefuncs._gamma.gamma_tables import DIGAMMA_ABOUT_ROOT
from safefuncs._gamma.hurwitz import DIRECT_TERMS, TAIL_TERMS, factorial_root
from safefuncs._gamma.log_gamma import gammaln_positive
from safefuncs._gamma.log_gamma_tables import DIGAMMA_ROOT
from safefuncs._methods.recurrences import recur

_LARGEST_ARRAY_ORDER = 100  # the number of direct terms is fixed for this
_HARMONICS = 12
_ROOT_RADIUS = 0.3
_ABOUT_ROOT = Maclaurin(lambda m: Fraction(DIGAMMA_ABOUT_ROOT[m] if m < len(DIGAMMA_ABOUT_ROOT) else 0))


def polygamma_complex(n: int | Array, z: Array) -> Array:
    side = plane.sign_of(z.imag)
    z = plane.mirrored(z, side)
    if not isinstance(n, int):
        n, z = jnp.broadcast_arrays(n, z)
    reflected, offset = z.real < 0, plane.complex_of(z.real - jnp.rint(z.real), z.imag)
    main, near, far = _hurwitz(n, jnp.stack([jnp.where(reflected, 1 - z, z), offset, 1 - offset]))
    sign = jnp.where(n % 2 == 0, -1, jnp.ones_like(z.real))
    periodic = jnp.where(z.imag < 0.6 + n / 25, near + plane.stretched(far, sign), _fourier(n, offset))
    main = plane.stretched(main, sign)
    result = plane.mirrored(jnp.where(reflected, plane.stretched(periodic - main, sign), main), side)
    if not isinstance(n, int) or n == 0:
        gap = plane.complex_of(minus_constant(z.real, *DIGAMMA_ROOT), side * z.imag)
        result = jnp.where(
            (n == 0) & (plane.squared_modulus(gap) < _ROOT_RADIUS**2), gap * _ABOUT_ROOT(gap, _ROOT_RADIUS), result
        )
    return result if isinstance(n, int) else jnp.where(n <= _LARGEST_ARRAY_ORDER, result, jnp.nan)


def _hurwitz(n: int | Array, z: Array) -> Array:
    """H of a stack of arguments, with Re z >= -1/2."""
    root: Number
    if isinstance(n, int):
        (root, leftover), largest = factorial_root(n, z.real.dtype), n
    else:
        n, leftover, largest = n[None], 1.0, _LARGEST_ARRAY_ORDER
        root = accurate.exp(gammaln_positive(n + 1) / (n + 1))

    def power(inverse: Array, m: Number) -> Array:
        base = plane.stretched(inverse, root)
        return base**m if isinstance(m, int) else plane.exp(plane.stretched(plane.log(base), m))

    # Beside the imaginary axis the terms shrink slowly, so more are needed before the tail converges.
    count = DIRECT_TERMS(z) + ceil(min(1.2 * largest, 10 * sqrt(largest)))
    inverse, series = plane.inverse(z + count), jnp.zeros_like(z)
    for j in range(TAIL_TERMS(z), 0, -1):
        step = plane.stretched(inverse * inverse, (n + 2 * j) * (n + 2 * j + 1.0))
        series = series * step + float(bernoulli(2 * j) / factorial(2 * j))
    rest = inverse * (0.5 + (n + 1) * inverse * series)
    tail = jnp.where(n == 0, rest - plane.log(z + count), power(inverse, n) * (rest + 1 / jnp.maximum(n, 1)) * root)

    def add(j: Number, total: Array) -> Array:
        return total + power(plane.inverse(z + j), n + 1)

    return plane.stretched(recur(add, tail, range(count - 1, -1, -1), z), leftover)


def _fourier(n: int | Array, z: Array) -> Array:
    """n! times the sum over all integers j of (z + j)^-(n+1), for Im z > 0 (DLMF 25.13.3)."""

    def add(row: Number, total: Array) -> Array:
        k, log_k = row
        size = accurate.exp((n + 1) * log(2 * pi) + n * log_k - 2 * pi * k * z.imag)
        return total + plane.stretched(plane.turn_pi(2 * k * z.real - 0.5 * ((n + 1) % 4)), size)

    constant = plane.complex_of(jnp.zeros_like(z.real), jnp.where(n == 0, -pi, jnp.zeros_like(z.real)))
    return recur(add, constant, [(k, log(k)) for k in range(_HARMONICS, 0, -1)], z)
