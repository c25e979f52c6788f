"""sqrt, cbrt and reciprocal. Each derivative is the last times (p - j) / x.

The values are JAX's, but for cbrt in float64, where that is a scalar library call. Ours is a guess so short that its
cube is exact, times the binomial series of what is left (DLMF 4.6.7).
"""

import jax
import jax.numpy as jnp
from jax import Array, lax
from jax.typing import ArrayLike

from safefuncs._core.double_word import without_low_bits
from safefuncs._core.elementwise import elementwise
from safefuncs._core.exponentials import power_of_two
from safefuncs._core.factors import times_each
from safefuncs._core.kernel_tables import CUBE_ROOT_GUESS
from safefuncs._core.logarithms import split_binade
from safefuncs._core.series import horner
from safefuncs._core.tower import Tower


@Tower
def _sqrt(k: int, x: Array) -> Array:
    if k == 0:
        return jnp.sqrt(x)
    # In float64, rsqrt is the faster way with AVX-512 and far the slower without. It is used where JAX uses it.
    by_rsqrt = k == 1 and x.dtype == jnp.float64 and jax.__version_info__ >= (0, 12, 1)
    slope = 0.5 * abs(lax.rsqrt(x)) if by_rsqrt else 0.5 / abs(jnp.sqrt(x))  # -0 has the limit from the right
    return times_each(slope, [2 - 4 * j for j in range(1, k)], slope * slope)


def _double_cube_root(x: Array) -> Array:
    exponent, mantissa = split_binade(abs(x))
    third = jnp.rint(exponent * (1 / 3))
    left = exponent - 3 * third
    of_left = jnp.where(left == 0, 1, jnp.where(left > 0, 2 ** (1 / 3), 2 ** (-1 / 3)))
    guess = without_low_bits(CUBE_ROOT_GUESS(mantissa) * of_left, 36)
    cube = guess * guess * guess
    rest = (mantissa * power_of_two(left) - cube) / cube
    root = (guess + guess * rest * horner([1 / 3, -1 / 9, 5 / 81, -10 / 243], rest)) * power_of_two(third)
    return jnp.where((x == 0) | ~jnp.isfinite(x), x, jnp.copysign(root, x))


@Tower
def _cbrt(k: int, x: Array) -> Array:
    root = _double_cube_root(x) if x.dtype == jnp.float64 else jnp.cbrt(x)
    return times_each(1 / (3 * root * root), [1 / 3 - j for j in range(1, k)], 1 / x) if k else root


@Tower
def reciprocal_tower(k: int, x: Array) -> Array:
    return times_each(1 / x, range(-1, -k - 1, -1), 1 / x)


@elementwise(_sqrt, on_complex=jnp.sqrt)
def sqrt(x: ArrayLike, /) -> Array:
    """The square root, for x >= 0. Its derivatives are infinite at 0, and NaN below it.

    >>> print(jax.grad(lambda x: jnp.where(x > 0, sqrt(x), 0))(0.0))
    0.0
    """
    return _sqrt(x)


@elementwise(_cbrt)
def cbrt(x: ArrayLike, /) -> Array:
    """The real cube root. Its derivatives are infinite at 0, with the sign of that zero's side.

    >>> print(f"{jax.grad(cbrt)(-8.0):.5f}")
    0.08333
    """
    return _cbrt(x)


@elementwise(reciprocal_tower, on_complex=jnp.reciprocal)
def reciprocal(x: ArrayLike, /) -> Array:
    """1 / x. It and its derivatives are infinite at 0, with the sign of that zero's side.

    >>> print(jax.grad(lambda x: jnp.where(x == 0, x, reciprocal(x)))(0.0))
    1.0
    """
    return reciprocal_tower(x)
