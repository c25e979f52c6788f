"""Every order from 0 to n at once, at a cost linear in n. The orders lie along a new first axis.

As in cylinder/kernel.py, each function is made of I and K at zeta, which is z turned into the right half-plane.

    I    its ratios, downwards by the recurrence (DLMF 10.29.1) from the true ratio some way above n
    K    its ratios, upwards

The values are running products of those ratios, with the binary exponent kept apart. A derivative is a weighted sum of
the two neighbouring orders (DLMF 10.6.1, 10.51.1), so its rule calls the same function for n + 1.
"""

from collections.abc import Callable
from functools import partial
from math import ceil, log, pi
from typing import Any, Literal

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax
from jax.typing import ArrayLike

from safefuncs._bessel.cylinder.kernel import Cylinder, unbounded
from safefuncs._core import accurate, complex_plane as plane
from safefuncs._core.arguments import Promotion, array_like, static_integer
from safefuncs._core.compiling import always_jit
from safefuncs._core.double_word import rounded
from safefuncs._core.exponentials import LOG2_HEAD, LOG2_TAIL, binary_exponent, times_power_of_two
from safefuncs._core.factors import times_each
from safefuncs._core.rules import Ruled
from safefuncs._core.strong_zero import times
from safefuncs._core.tower import Tower

Family = Literal["J", "j", "y", "i", "k"]  # J_n, and the four spherical functions

_MOST_ORDERS = 10**5


def _column(numbers: Any, like: Array) -> Array:
    return jnp.asarray(np.reshape(numbers, (-1,) + (1,) * like.ndim), like.real.dtype)


def _falling(spherical: bool, n: int, zeta: Array) -> tuple[Array, Array]:
    """exp(-zeta) times I of order 0, and the ratios of orders 1 to n to the one below."""
    # If the ratio to start from has underflowed, the recurrence forgets a wrong one within these many steps.
    top = n + 20 + n // 16 + ceil(6 * n ** (1 / 3))
    kernel, info = Cylinder("I", scaled=True, spherical=spherical), jnp.finfo(zeta.dtype)
    zeroth, first, lower, upper = kernel((0, 0), _column([0, 1, top, top + 1], zeta), zeta[None])
    start = jnp.where(plane.larger_part(upper) < float(info.tiny / info.eps), 0, upper * plane.inverse(lower))

    def descend(above: Array, m: Array) -> tuple[Array, Array]:
        divisor = zeta * above + (2 * m + spherical)
        ratio = zeta * plane.inverse(jnp.where(divisor == 0, m * float(info.eps), divisor))
        return ratio, ratio

    ratios = lax.scan(descend, start, jnp.arange(1, top + 1, dtype=info.dtype), reverse=True)[1]
    # Beside a zero of order 0, order 1 has the better digits.
    return jnp.where(plane.larger_part(ratios[0]) > 1, first * plane.inverse(ratios[0]), zeroth), ratios[:n]


def _rising(n: int, zeta: Array) -> tuple[Array, Array]:
    """exp(zeta) times the spherical K of order 0, and the ratios of orders 1 to n to the one below."""
    least = float(jnp.finfo(zeta.dtype).tiny) * 8 * _MOST_ORDERS
    inverse = plane.inverse(jnp.where(plane.larger_part(zeta) < least, least, zeta))

    def climb(ratio: Array, m: Array) -> tuple[Array, Array]:
        return (2 * m + 1) * inverse + plane.inverse(ratio), ratio

    ratios = lax.scan(climb, 1 + inverse, jnp.arange(1, n + 1, dtype=zeta.real.dtype))[1]
    return (pi / 2) * jnp.where(zeta == 0, inverse, plane.inverse(zeta)), ratios


def _products(first: Array, ratios: Array, exponent: Array) -> Array:
    """first exp(exponent), and its running products with the ratios."""
    size = jnp.clip(exponent.real, -(2.0**22), 2.0**22)
    bits = jnp.rint(size * (1 / log(2)))
    rest = accurate.exp(rounded(size - bits * LOG2_HEAD) - bits * LOG2_TAIL)

    def multiply(state: tuple[Array, Array], ratio: Array) -> tuple[tuple[Array, Array], Array]:
        product = state[0] * ratio
        shift = binary_exponent(plane.larger_part(product))
        result = plane.by_parts(lambda part: times_power_of_two(part, state[1]), product)
        return (plane.by_parts(lambda part: times_power_of_two(part, -shift), product), state[1] + shift), result

    start = plane.stretched(plane.turn_anywhere(exponent.imag), rest), bits
    return lax.scan(multiply, start, jnp.concatenate([first[None], ratios]))[1]


def _turned(family: Family, z: Array) -> tuple[Array, Array]:
    """zeta, and z / zeta."""
    z = plane.as_complex(z)
    if family in "ik":
        return jnp.where(z.real < 0, -z, z), jnp.where(z.real < 0, -1, jnp.ones_like(z))
    side = plane.sign_of(z.imag)
    return plane.times_i(z, -side), plane.times_i(jnp.ones_like(z), side)


def _kernel(function: Callable[..., Array]) -> Callable[..., Array]:
    """A function of a family, a highest order and z, whose result is real if z is."""

    @partial(always_jit, static_argnums=(0, 1))
    def kernel(family: Family, n: int, z: Array) -> Array:
        with jax.numpy_dtype_promotion("standard"):
            result = function(family, n, z)
        return result if plane.is_complex(z) else result.real

    return kernel


@_kernel
def _values(family: Family, n: int, z: Array) -> Array:
    zeta, turn = _turned(family, z)

    def regular(factor: Array | float) -> Array:
        zeroth, ratios = _falling(family != "J", n, zeta)
        return _products(zeroth * factor, ratios * turn[None], zeta)

    def singular(factor: Array) -> Array:
        zeroth, ratios = _rising(n, zeta)
        result = _products(zeroth * factor, ratios * jnp.conj(turn)[None], -zeta)
        return jnp.where((z == 0)[None], unbounded(result), result)

    if family == "y":  # DLMF 10.47.11, 10.47.13
        result = singular(turn * (2 / pi)) + (regular(turn) if plane.is_complex(z) else 0)
    elif family == "k":  # DLMF 10.47.17
        signs = _column((-1.0) ** np.arange(n + 1), z)
        left = plane.stretched(regular(-pi), signs)
        result = singular(turn) + jnp.where((z.real < 0)[None], left, 0)
    else:
        result = regular(1.0)
    return jnp.where((jnp.isinf(z.real) & (family in "Jjy"))[None], 0, result)


_all = Ruled(_values, static=2)


@_all.rule
def _change(family: Family, n: int, _: Array, args: tuple[Array], tangents: tuple[Array]) -> Array:
    (z,), orders = args, np.arange(n + 1)
    values = _all(family, n + 1, z)
    share = orders / np.maximum(2 * orders + (family != "J"), 1)
    down, up = (
        _column(w, z) for w in (share * (-1 if family == "k" else 1), (1 - share) * (1 if family == "i" else -1))
    )
    below = plane.stretched(jnp.concatenate([jnp.zeros_like(values[:1]), values[:n]]), down)
    above = plane.stretched(values[1:], up)
    return times(tangents[0][None], jnp.where(jnp.isinf(above), above, below + above))


@partial(Ruled, static=2)
@_kernel
def _ratios(family: Family, n: int, z: Array) -> Array:
    """j_(m+1) / j_m, for m from 0 to n."""
    zeta, turn = _turned(family, z)
    return _falling(True, n + 1, zeta)[1] * turn[None]


@Tower
def _inverse(k: int, z: Array) -> Array:
    return times_each(1 / z, range(-1, -k - 1, -1), 1 / z)


@_ratios.rule
def _ratio_change(family: Family, n: int, _: Array, args: tuple[Array], tangents: tuple[Array]) -> Array:
    ratios = _ratios(family, n + 1, args[0])
    return times(tangents[0][None], times(ratios[:-1], _inverse(args[0])[None] + (ratios[:-1] - ratios[1:])))


def _log_derivatives(family: Family, n: int, z: Array) -> Array:
    inverse = _inverse(z)[None]
    return plane.stretched(inverse, _column(np.arange(1, n + 2), z)) - _ratios(family, n, z)


@partial(always_jit, static_argnums=(0, 1, 2))
def _promoted(function: Callable[..., Array], family: Family, n: int, z: Array) -> Array:
    promotion = Promotion.of(z)
    return promotion.narrow(function(family, n, promotion.widen(z)))


def _call(name: str, family: Family, n: int, z: ArrayLike, function: Any = _all, order: str = "n") -> Array:
    return _promoted(function, family, static_integer(0, _MOST_ORDERS)(name, order, n), array_like(name, "z", z))


def bessel_jn(z: ArrayLike, *, v: int, n_iter: int = 50) -> Array:
    """J_0(z) to J_v(z) along a new first axis, for real or complex z and a static v up to 10^5.

    `n_iter` is accepted, as in JAX, and ignored.

    >>> print(*(f"{y:.5f}" for y in bessel_jn(5.0, v=2)))
    -0.17760 -0.32758 0.04657
    """
    return _call("bessel_jn", "J", v, z, order="v")


def spherical_jn_all(n: int, z: ArrayLike) -> Array:
    """`spherical_jn` of orders 0 to n along a new first axis, for real or complex z and a static n up to 10^5.

    >>> print(*(f"{y:.4f}" for y in spherical_jn_all(2, 1.5)))
    0.6650 0.3962 0.1273
    """
    return _call("spherical_jn_all", "j", n, z)


def spherical_yn_all(n: int, z: ArrayLike) -> Array:
    """`spherical_yn` of orders 0 to n along a new first axis, for real or complex z and a static n up to 10^5.

    >>> print(*(f"{y:.4f}" for y in spherical_yn_all(2, 1.5)))
    -0.0472 -0.6964 -1.3457
    """
    return _call("spherical_yn_all", "y", n, z)


def spherical_in_all(n: int, z: ArrayLike) -> Array:
    """`spherical_in` of orders 0 to n along a new first axis, for real or complex z and a static n up to 10^5.

    >>> print(*(f"{y:.4f}" for y in spherical_in_all(2, 1.5)))
    1.4195 0.6219 0.1757
    """
    return _call("spherical_in_all", "i", n, z)


def spherical_kn_all(n: int, z: ArrayLike) -> Array:
    """`spherical_kn` of orders 0 to n along a new first axis, for real or complex z and a static n up to 10^5.

    >>> print(*(f"{y:.4f}" for y in spherical_kn_all(2, 1.5)))
    0.2337 0.3894 1.0125
    """
    return _call("spherical_kn_all", "k", n, z)


def riccati_log_derivative_all(n: int, z: ArrayLike) -> Array:
    """The logarithmic derivative of z j_m(z), which Mie theory calls D_m, for m from 0 to n along a new first axis.

    It stays in range where j_m does not. z may be real or complex, and n is static, up to 10^5.

    >>> print(f"{riccati_log_derivative_all(2, 1000 + 1000j)[2]:.3f}")
    0.000-1.000j
    """
    return _call("riccati_log_derivative_all", "j", n, z, _log_derivatives)
