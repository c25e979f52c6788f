"""The Dirichlet kernel, as a quotient of two functions sin(z) / z once whole half turns are taken from x / 2."""

from functools import partial

import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from safefuncs._core import complex_plane as plane
from safefuncs._core.elementwise import elementwise
from safefuncs._core.jet import Jet
from safefuncs._core.tower import Orders, Tower
from safefuncs._core.trigonometry import sin_cos_anywhere
from safefuncs._elementary.sinc import sin_over_z_nth


def _sin_over_z(sin_cos: tuple[Array, Array], k: int, z: Array) -> Array:
    return sin_over_z_nth(k, z, *sin_cos) if k else jnp.where(abs(z) < 1e-9, 1, sin_cos[0] / z)


@Tower
def _diric(orders: Orders, x: Array, n: Array) -> Array:
    sin, cos = sin_cos_anywhere(0.5 * x)
    odd = cos < 0
    sin, cos = jnp.where(odd, -sin, sin), abs(cos)
    rest = Jet.of(orders[:1], jnp.where(abs(x) < 3, 0.5 * x, plane.phase(plane.complex_of(cos, sin))), 0.5)
    top = (rest * n).apply(partial(_sin_over_z, sin_cos_anywhere(rest.value * n)))
    result = (top / rest.apply(partial(_sin_over_z, (sin, cos)))).partial()
    result = jnp.where(n == 1, float(orders[0] == 0) + 0 * sin, jnp.where(odd & (n % 2 == 0), -result, result))
    return jnp.where((n >= 1) & (n % 1 == 0) & (orders[1] == 0), result, jnp.nan)


@elementwise(_diric, highest=8)
def diric(x: ArrayLike, n: ArrayLike) -> Array:
    """The Dirichlet kernel sin(n x / 2) / (n sin(x / 2)), which is smooth at the multiples of 2 pi.

    It is NaN unless n is whole and positive.

    >>> print(f"{diric(0.0, 3):.1f} {jax.grad(jax.grad(diric))(0.0, 3):.4f}")
    1.0 -0.6667
    """
    return _diric(x, n)
