"""Real solid harmonics, from the normalised recurrence in the degree (DLMF 14.10.3) and powers of x + i y.

They are formed as polynomials in x, y and z, and never through angles, so autodiff of the formula is exact.
"""

from functools import partial
from math import pi, sqrt

import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.typing import ArrayLike

from safefuncs._core.arguments import Promotion, real_arrays, static_flag, static_integer
from safefuncs._core.compiling import always_jit
from safefuncs._reductions.norms import normalize as direction

_HIGHEST = 128  # beyond it in float32, a power of x + i y can underflow where the harmonics above it do not
_LONGEST_UNROLLED = 10
_CONSTANT = sqrt(0.25 / pi)


def _sectoral_gain(m: int) -> float:
    return sqrt((2 * m + 1) / (2 * m) * (2 if m == 1 else 1))


def _gains(n: int, m: int) -> tuple[float, float]:
    """The a and b of R_n = a z R_(n-1) - b r^2 R_(n-2), at one order. It needs n > |m|."""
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


def _by_degrees(l_max: int, x: Array, y: Array, z: Array) -> Array:
    """Each step gives all the orders of one degree, along a first axis. This compiles in linear time."""
    x, y, z = x[None], y[None], z[None]
    square, cos, sin = x * x + y * y + z * z, jnp.full_like(x, _CONSTANT), jnp.zeros_like(x)
    rows, rest = [cos], [1] * (x.ndim - 1)
    for n in range(1, l_max + 1):
        cos, sin = _sectoral_gain(n) * (x * cos - y * sin), _sectoral_gain(n) * (x * sin + y * cos)
        a, b = np.array([_gains(n, m) for m in range(1 - n, n)], x.dtype).T.reshape(2, -1, *rest)
        inner = a * z * rows[-1]
        if n > 1:
            inner -= b * square * jnp.pad(rows[-2], [(1, 1), *[(0, 0)] * len(rest)])
        rows.append(jnp.concatenate([sin, inner, cos]))
    return jnp.moveaxis(jnp.concatenate(rows), 0, -1)


@partial(always_jit, static_argnums=(0, 2))
def _solid_harmonics(l_max: int, v: Array, normalize: bool) -> Array:
    promotion = Promotion.of(v)
    v = direction(promotion.widen(v)) if normalize else promotion.widen(v)
    build = _unrolled if l_max <= _LONGEST_UNROLLED else _by_degrees
    return promotion.narrow(build(l_max, v[..., 0], v[..., 1], v[..., 2]))


def solid_harmonics(l_max: int, v: ArrayLike, *, normalize: bool = False) -> Array:
    """The real solid harmonics r^l Y_lm of the vectors along the last axis of v, for l from 0 to a static `l_max`.

    They are orthonormal on the unit sphere, with no Condon-Shortley phase. The last axis of the result runs over l,
    and within it over m from -l to l, so Y_lm is at l^2 + l + m. With `normalize` they are the Y_lm of the direction,
    and a zero vector gives 0 for l > 0, with zero derivatives. `l_max` is at most 128, which takes about a minute
    to compile.

    >>> print(*(f"{y:.3f}" for y in solid_harmonics(1, jnp.array([1.0, 2.0, 3.0]))))
    0.282 0.977 1.466 0.489
    """
    (v,) = real_arrays("solid_harmonics", v=v)
    if v.shape[-1:] != (3,):
        raise ValueError(f"solid_harmonics: v must have a last axis of length 3, not the shape {v.shape}")
    l_max = static_integer(0, _HIGHEST)("solid_harmonics", "l_max", l_max)
    return _solid_harmonics(l_max, v, static_flag("solid_harmonics", "normalize", normalize))
