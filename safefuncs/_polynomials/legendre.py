"""Legendre's functions and the spherical harmonics, under SciPy's names and JAX's. The kernel is in associated.py."""

from collections.abc import Callable
from functools import partial
from typing import Any

import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from safefuncs._core import complex_plane as plane
from safefuncs._core.arguments import integer, static_flag, static_integer
from safefuncs._core.derivative import derivative
from safefuncs._core.strong_zero import times
from safefuncs._core.tower import LongTower, Orders, Tower
from safefuncs._elementary.powers import power
from safefuncs._gamma.gamma_function import rgamma
from safefuncs._gamma.pochhammer import poch
from safefuncs._hypergeometric.gauss import hyp2f1
from safefuncs._polynomials import associated, classical
from safefuncs._polynomials.associated import Norm
from safefuncs._polynomials.degrees import Degree, degree, of_degree

derivative_count = static_integer(0, 16)


def _unless_in_degree(result: Array, orders: Orders) -> Array:
    return result * jnp.nan if any(orders[:2]) else result


@LongTower
def _of_cosine(orders: Orders, n: Degree, m: Degree, n_max: int, norm: Norm, cut: Array | int, z: Array) -> Array:
    result = associated.one_function(associated.of_cosine(orders[-1], z, cut), n, m, n_max, norm)
    return _unless_in_degree(associated.at_the_ends(result, orders[-1], z, n, m, cut), orders)


@Tower
def _of_angle(orders: Orders, n: Degree, m: Degree, n_max: int, theta: Array) -> Array:
    return _unless_in_degree(
        associated.one_function(associated.of_angle(orders[-1], theta), n, m, n_max, "sphere"), orders
    )


def turned(size: Array, m: Degree, k: int, phi: Array) -> Array:
    """size times the k-th derivative of exp(i m phi)."""
    return plane.stretched(plane.quarter_turned(plane.turn_anywhere(m * phi), k), size * (1.0 * m) ** k)


@Tower
def _harmonic(orders: Orders, n: Degree, m: Degree, n_max: int, theta: Array, phi: Array) -> Array:
    return turned(_of_angle.kernel(orders[:-1], n, m, n_max, theta), m, orders[-1], phi)


_whole = partial(of_degree, fractional=False)


@_whole(on_complex=True, label="legendre_p")
def _legendre_p(n: Degree, z: Array, n_max: int | None) -> Array:
    return classical.LEGENDRE(classical.mirrored_degree(n, 1), n_max, z)


@_whole(
    real=("m", "branch_cut"),
    checks={"m": degree, "branch_cut": integer(2, 3), "norm": static_flag},
    on_complex=True,
    label="assoc_legendre_p",
)
def _assoc_legendre_p(n: Degree, m: Degree, z: Array, branch_cut: Any, norm: bool, n_max: int | None) -> Array:
    return _of_cosine(n, m, n_max, "line" if norm else "none", branch_cut, z)


@_whole(real=("m",), checks={"m": degree}, label="sph_legendre_p")
def _sph_legendre_p(n: Degree, m: Degree, theta: Array, n_max: int | None) -> Array:
    return _of_angle(n, m, n_max, theta)


@_whole(real=("m", "theta", "phi"), checks={"m": degree}, on_complex=True, always_complex=True, label="sph_harm_y")
def _sph_harm_y(n: Degree, m: Degree, theta: Array, phi: Array, n_max: int | None) -> Array:
    return _harmonic(n, m, n_max, theta, phi)


def _with_derivatives(name: str, function: Callable[..., Array], argnum: int, diff_n: int, *args: Any) -> Array:
    return jnp.stack(
        [derivative(function, k, argnum)(*args) for k in range(derivative_count(name, "diff_n", diff_n) + 1)]
    )


def with_gradient(name: str, partial_of: Callable[[int, int], Array], diff_n: int | None) -> Any:
    """The value; with it the gradient, and then the Hessian, in the two angles along last axes."""
    order = static_integer(0, 2)(name, "diff_n", diff_n or 0)
    if order == 0:
        return partial_of(0, 0)
    results = [partial_of(0, 0), jnp.stack([partial_of(1, 0), partial_of(0, 1)], axis=-1)]
    if order == 2:
        first, mixed, second = (partial_of(2 - k, k) for k in range(3))
        results.append(jnp.stack([jnp.stack([first, mixed], axis=-1), jnp.stack([mixed, second], axis=-1)], axis=-1))
    return tuple(results)


def legendre_p(n: ArrayLike, z: ArrayLike, *, diff_n: int = 0, n_max: int | None = None) -> Array:
    """The Legendre polynomial P_n(z) and its first `diff_n` derivatives, along a new first axis as in SciPy.

    Here and in the associated functions, a traced degree needs the static bound `n_max`, beyond which it gives NaN.

    >>> print(legendre_p(2, 1.0, diff_n=2))
    [1. 3. 3.]
    """
    return _with_derivatives("legendre_p", _legendre_p, 1, diff_n, n, z, n_max)


def assoc_legendre_p(
    n: ArrayLike,
    m: ArrayLike,
    z: ArrayLike,
    *,
    branch_cut: ArrayLike = 2,
    norm: bool = False,
    diff_n: int = 0,
    n_max: int | None = None,
) -> Array:
    """The associated Legendre function P_n^m(z) and its first `diff_n` derivatives, along a new first axis.

    With `branch_cut=2` it is cut along |z| > 1 and has the Condon-Shortley phase. With 3 it is cut along |z| < 1.
    With `norm`, its square integrates to 1 over [-1, 1]. It is 0 for |m| > n.

    >>> print(*(f"{y:.4f}" for y in assoc_legendre_p(2, 1, 0.3, diff_n=1)))
    -0.8585 -2.5788
    """
    return _with_derivatives("assoc_legendre_p", _assoc_legendre_p, 2, diff_n, n, m, z, branch_cut, norm, n_max)


def sph_legendre_p(n: ArrayLike, m: ArrayLike, theta: ArrayLike, *, diff_n: int = 0, n_max: int | None = None) -> Array:
    """`sph_harm_y` at phi = 0 and its first `diff_n` derivatives in the polar angle, along a new first axis.

    >>> print(*(f"{y:.4f}" for y in sph_legendre_p(2, 1, 0.3, diff_n=1)))
    -0.2181 -0.6376
    """
    return _with_derivatives("sph_legendre_p", _sph_legendre_p, 2, diff_n, n, m, theta, n_max)


def sph_harm_y(
    n: ArrayLike, m: ArrayLike, theta: ArrayLike, phi: ArrayLike, diff_n: int | None = None, n_max: int | None = None
) -> Any:
    """The complex spherical harmonic Y_n^m at the polar angle theta and the azimuth phi. It is 0 for |m| > n.

    All four broadcast. With `diff_n` of 1 or 2, it returns the value, the gradient and the Hessian in the two angles,
    as SciPy does. A traced degree needs the static bound `n_max`, beyond which it gives NaN.

    >>> print(f"{sph_harm_y(2, 1, 0.3, 0.2):.4f} {jax.grad(lambda t: sph_harm_y(1, 1, t, 0.0).real)(0.0):.4f}")
    -0.2138-0.0433j -0.3455
    """

    def partial_of(in_theta: int, in_phi: int) -> Array:
        return derivative(derivative(_sph_harm_y, in_theta, 2), in_phi, 3)(n, m, theta, phi, n_max)

    return with_gradient("sph_harm_y", partial_of, diff_n)


@of_degree("v", real=("m",), checks={"m": degree})
def lpmv(m: ArrayLike, v: ArrayLike, x: ArrayLike, *, n_max: int | None = None) -> Array:
    """The associated Legendre function P_v^m(x) of whole order m, for |x| <= 1, with the Condon-Shortley phase.

    A degree that is not whole gives Ferrers' function (DLMF 14.3.4). A traced integer degree needs `n_max`.

    >>> print(f"{lpmv(1, 2, 0.5):.4f} {lpmv(-1, 2, 0.5):.4f}")
    -1.2990 0.2165
    """
    if n_max is not None:
        n = classical.mirrored_degree(v, 1)
        return jnp.where(-1 * m > n, jnp.nan, _of_cosine(n, m, n_max, "none", 2, x))
    return _ferrers(jnp.asarray(m, jnp.result_type(x)), jnp.asarray(v), jnp.asarray(x))


def _ferrers(m: Array, v: Array, x: Array) -> Array:
    size = abs(m)
    weight = jnp.where(m > 0, poch(v - size + 1, 2 * size) * (1 - 2 * (size % 2)), 1) * rgamma(size + 1)
    result = times(
        weight * power((1 - x) * (1 + x) * 0.25, size / 2), hyp2f1(size - v, size + v + 1, size + 1, 0.5 - 0.5 * x)
    )
    return jnp.where(m % 1 == 0, result, jnp.nan)
