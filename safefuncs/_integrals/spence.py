"""Spence's function, which in SciPy's convention is the dilogarithm of 1 - z (DLMF 25.12(i)).

    1/2 <= |z| <= 2    the Bernoulli series in u = -log(z)
    |z| < 1/2          reflection (DLMF 25.12.6), with the same series in u = -log(1 - z)
    |z| > 2            that at 1 / z (DLMF 25.12.3)

Its slope is log(z) / (1 - z). The derivatives of that are a series in z - 1 beside the removable singularity.
Beyond order 4 they cancel, and come from polylogarithm.py.
"""

from fractions import Fraction
from math import factorial, pi

import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from safefuncs._core import complex_plane as plane
from safefuncs._core.elementwise import elementwise
from safefuncs._core.factors import times_each
from safefuncs._core.series import Maclaurin, bernoulli
from safefuncs._core.tower import LongTower
from safefuncs._integrals.polylogarithm import by_quadrature
from safefuncs._methods.removable_series import SeriesFamily, quotient_nth

_BERNOULLI = Maclaurin(lambda m: bernoulli(2 * m + 2) / factorial(2 * m + 3))  # in u^2, from the term in u^3
_SLOPE = SeriesFamily(lambda m: Fraction(-((-1) ** m), m + 1))
_SLOPE_RADIUS = 0.7
_QUADRATURE_FROM = 5


def _value(z: Array) -> Array:
    square, logarithm = plane.squared_modulus(z), plane.log(z)
    small, large = square < 0.25, square > 4
    u = -jnp.where(small | large, plane.log1p(-jnp.where(large, plane.inverse(z), z)), logarithm)
    series = u + u * u * (u * _BERNOULLI(u * u, 10.4 if plane.is_complex(z) else 0.49) - 0.25)
    reflected = pi**2 / 6 + jnp.where(z == 0, 0, logarithm * u) - series
    inverted = logarithm * (u - 0.5 * logarithm) + (series - pi**2 / 6)
    return jnp.where(small, reflected, jnp.where(large, inverted, series + 0.0))


@LongTower
def _spence(k: int, z: Array) -> Array:
    if k == 0:
        return _value(z)
    if k >= _QUADRATURE_FROM:
        return jnp.where(jnp.isinf(z), 0, (-1) ** k * by_quadrature(2, k, z))
    size = z if plane.is_complex(z) else abs(z)
    inverse, gap = plane.inverse(size), z - 1
    of_log = [plane.log(z)] + [times_each(inverse, range(-1, -j, -1), inverse) for j in range(1, k)]
    far = jnp.where(jnp.isinf(of_log[-1]), of_log[-1], -quotient_nth(of_log, gap))
    # Outside the series, the error grows as radius^-k. Inside, the terms cancel by ((1 + r) / (1 - r))^k for z > 1.
    near = (plane.squared_modulus(gap) < _SLOPE_RADIUS**2) & (gap.real < 0.5)
    result = jnp.where(jnp.isinf(z), 0, jnp.where(near, _SLOPE(gap, _SLOPE_RADIUS, order=k - 1), far))
    return result if plane.is_complex(z) else jnp.where(z >= 0, result, jnp.nan)


@elementwise(_spence, on_complex=True, highest=16)
def spence(x: ArrayLike) -> Array:
    """The integral of log(t) / (1 - t) from 1 to x, for x >= 0 or complex. It is `polylog(2, 1 - x)`.

    >>> print(f"{spence(0.5):.5f} {jax.grad(spence)(1.0)}")
    0.58224 -1.0
    """
    return _spence(x)
