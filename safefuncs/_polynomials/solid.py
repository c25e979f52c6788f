"""Real solid harmonics, from the normalised recurrence in the degree (DLMF 14.10.3) and powers of x + i y.

They are formed as polynomials in x, y and z, and never through angles, so autodiff of the formula is exact.
"""

from functools import partial
from math import pi, sqrt
from typing import Any

import jax.numpy as jnp
import numpy as np
from jax import Array, lax
from jax.typing import ArrayLike

from safefuncs._core.arguments import Promotion, real_arrays, static_flag, static_integer
from safefuncs._core.compiling import always_jit
from safefuncs._core.series import ByPrecision
from safefuncs._reductions.norms import normalize as direction

# Beyond these, a power of x + i y can underflow where the harmonics above it do not.
_HIGHEST = ByPrecision(128, 1024)
_LONGEST_UNROLLED = 10
_CONSTANT = sqrt(0.25 / pi)


def _sectoral_gain(m: int) -> float:
    return sqrt((2 * m + 1) / (2 * m) * (2 if m == 1 else 1))


def _gains(n: int, m: int) -> tuple[float, float]:
    """The a and b of R_n = a z R_(n-1) - b r^2 R_(n-2), at one order. Both are 0 unless n > |m|."""
    if n <= abs(m):
        return 0.0, 0.0
    a = sqrt((4 * n * n - 1) / (n * n - m * m))
    return a, a * sqrt(((n - 1) ** 2 - m * m) / abs(4 * (n - 1) ** 2 - 1))


def _unrolled(l_max: int, x: Array, y: Array, z: Array) -> Array:
    square, found = x * x + y * y + z * z, {}
    cos, sin, size = jnp.ones_like(x), jnp.zeros_like(x), _CONSTANT
    for m in range(l_max + 1):
        if m:
            cos, sin = (x, y) if m == 1 else (x * cos - y * sin, x * sin + y * cos)
            size *= _sectoral_gain(m)
        column: list[Array | float] = [size]
        for n in range(m + 1, l_max + 1):
            a, b = _gains(n, m)
            column.append(a * column[-1] * z - b * column[-2] * square if n > m + 1 else a * size * z)
        for n, factor in enumerate(column, m):
            found[n, -m], found[n, m] = factor * sin, factor * cos
    return jnp.stack([found[key] for key in sorted(found)], axis=-1)


def _looped(l_max: int, x: Array, y: Array, z: Array) -> Array:
    """Each step gives one degree, for all orders from -l_max to l_max."""
    orders, degrees = range(-l_max, l_max + 1), range(1, l_max + 1)
    x, y, z = (part[..., None] for part in (x, y, z))
    square, m = x * x + y * y + z * z, jnp.expand_dims(jnp.arange(-l_max, l_max + 1), range(x.ndim - 1))
    gains = np.array([[_gains(n, order) for order in orders] for n in degrees], x.dtype).transpose(0, 2, 1)

    def step(state: Any, row: Any) -> tuple[Any, Array]:
        (before, last, cos, sin), (n, size, (a, b)) = state, row
        cos, sin = size * (x * cos - y * sin), size * (x * sin + y * cos)
        inner = a.reshape(m.shape) * z * last - b.reshape(m.shape) * square * before
        following = jnp.where(m == n, cos, jnp.where(m == -n, sin, inner))
        return (last, following, cos, sin), following

    first = jnp.where(m == 0, _CONSTANT, jnp.zeros_like(x))
    start = jnp.zeros_like(first), first, jnp.full_like(x, _CONSTANT), jnp.zeros_like(x)
    rows = jnp.arange(1, l_max + 1), np.array([_sectoral_gain(n) for n in degrees], x.dtype), gains
    table = lax.scan(step, start, rows)[1]
    kept = [table[n - 1, ..., l_max - n : l_max + n + 1] for n in degrees]
    return jnp.concatenate([jnp.full_like(x, _CONSTANT), *kept], axis=-1)


@partial(always_jit, static_argnums=(0, 2))
def _solid_harmonics(l_max: int, v: Array, normalize: bool) -> Array:
    promotion = Promotion.of(v)
    v = direction(promotion.widen(v)) if normalize else promotion.widen(v)
    build = _unrolled if l_max <= _LONGEST_UNROLLED else _looped
    return promotion.narrow(build(l_max, v[..., 0], v[..., 1], v[..., 2]))


def solid_harmonics(l_max: int, v: ArrayLike, *, normalize: bool = False) -> Array:
    """The real solid harmonics r^l Y_lm of the vectors along the last axis of v, for l from 0 to a static `l_max`.

    They are orthonormal on the unit sphere, with no Condon-Shortley phase. The last axis of the result runs over l,
    and within it over m from -l to l, so Y_lm is at l^2 + l + m. With `normalize` they are the Y_lm of the direction,
    and a zero vector gives 0 for l > 0, with zero derivatives. `l_max` is at most 128 in float32 and 1024 in float64.

    >>> print(solid_harmonics(1, jnp.array([1.0, 2.0, 3.0])).round(3))
    [0.282 0.977 1.466 0.489]
    """
    (v,) = real_arrays("solid_harmonics", v=v)
    if v.shape[-1:] != (3,):
        raise ValueError(f"solid_harmonics: v must have a last axis of length 3, not the shape {v.shape}")
    highest = _HIGHEST.double if Promotion.of(v).dtype == np.float64 else _HIGHEST.single
    l_max = static_integer(0, highest)("solid_harmonics", "l_max", l_max)
    return _solid_harmonics(l_max, v, static_flag("solid_harmonics", "normalize", normalize))
