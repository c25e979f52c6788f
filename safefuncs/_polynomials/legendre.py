"""Legendre's functions and the spherical harmonics, under SciPy's names and JAX's. The kernel is in associated.py."""

from collections.abc import Callable
from functools import partial
from typing import Any

import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from safefuncs._core import complex_plane as plane
from safefuncs._core.arguments import Promotion, array_like, check_broadcast, integer, static_flag, static_integer
from safefuncs._core.compiling import always_jit
from safefuncs._core.derivative import derivative
from safefuncs._core.jet import Jet
from safefuncs._core.rules import keep_rules
from safefuncs._core.strong_zero import times
from safefuncs._core.tower import Orders, Tower
from safefuncs._elementary.powers import power
from safefuncs._gamma.gamma_function import rgamma
from safefuncs._gamma.pochhammer import poch
from safefuncs._hypergeometric.gauss import hyp2f1
from safefuncs._polynomials import associated, classical
from safefuncs._polynomials.associated import Norm
from safefuncs._polynomials.degrees import Degree, degree, of_degree
from safefuncs._polynomials.ladder import Scaled, every_degree

_LARGEST_TABLE = 10**5
_derivatives, _table_size = static_integer(0, 16), static_integer(0, _LARGEST_TABLE)


def _unless_in_degree(result: Array, orders: Orders) -> Array:
    return result * jnp.nan if any(orders[:2]) else result


@Tower
def _of_cosine(orders: Orders, n: Degree, m: Degree, n_max: int, norm: Norm, cut: Array | int, z: Array) -> Array:
    result = associated.one_function(associated.of_cosine(orders[-1], z, cut), n, m, n_max, norm)
    return _unless_in_degree(associated.at_the_ends(result, orders[-1], z, n, m, cut), orders)


@Tower
def _of_angle(orders: Orders, n: Degree, m: Degree, n_max: int, theta: Array) -> Array:
    return _unless_in_degree(
        associated.one_function(associated.of_angle(orders[-1], theta), n, m, n_max, "sphere"), orders
    )


def _turned(size: Array, m: Degree, k: int, phi: Array) -> Array:
    """size times the k-th derivative of exp(i m phi)."""
    return plane.stretched(plane.quarter_turned(plane.turn_anywhere(m * phi), k), size * (1.0 * m) ** k)


@Tower
def _harmonic(orders: Orders, n: Degree, m: Degree, n_max: int, theta: Array, phi: Array) -> Array:
    return _turned(_of_angle.kernel(orders[:-1], n, m, n_max, theta), m, orders[-1], phi)


# The tables' arguments arrive with an axis of length 1 for each axis of the table.
@Tower
def _legendre_table(orders: Orders, n: int, _: int, z: Array) -> Array:
    place, left = classical.folded(orders[-1:], z[0])
    start = Scaled.first(Jet.of(orders[-1:], jnp.ones_like(z[0])))
    table = every_degree(classical.legendre(), place, start, 0.0, n, jnp.zeros_like(z[0].real))
    is_odd = (jnp.arange(n + 1) % 2 == 1).reshape(-1, *[1] * (z.ndim - 1))
    return jnp.where(jnp.isnan(z), z, jnp.where(left[None] & is_odd, -table, table))


@Tower
def _cosine_table(orders: Orders, n: int, m: int, norm: Norm, cut: Array, z: Array) -> Array:
    table = associated.every_function(associated.of_cosine(orders[-1], z[0], cut[0]), n, m, norm)
    return associated.at_the_ends(table, orders[-1], z, *associated.table_axes(n, m, z[0, 0]), cut)


@Tower
def _angle_table(orders: Orders, n: int, m: int, theta: Array) -> Array:
    return associated.every_function(associated.of_angle(orders[-1], theta[0]), n, m, "sphere")


@Tower
def _harmonic_table(orders: Orders, n: int, m: int, theta: Array, phi: Array) -> Array:
    table = _angle_table.kernel(orders[:-1], n, m, theta)
    return _turned(table, associated.table_axes(n, m, phi[0, 0])[1], orders[-1], phi)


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
    return jnp.stack([derivative(function, k, argnum)(*args) for k in range(_derivatives(name, "diff_n", diff_n) + 1)])


def _with_gradient(name: str, partial_of: Callable[[int, int], Array], diff_n: int | None) -> Any:
    """The value; with it the gradient, and then the Hessian, in the two angles along last axes."""
    order = static_integer(0, 2)(name, "diff_n", diff_n or 0)
    if order == 0:
        return partial_of(0, 0)
    results = [partial_of(0, 0), jnp.stack([partial_of(1, 0), partial_of(0, 1)], axis=-1)]
    if order == 2:
        first, mixed, second = (partial_of(2 - k, k) for k in range(3))
        results.append(jnp.stack([jnp.stack([first, mixed], axis=-1), jnp.stack([mixed, second], axis=-1)], axis=-1))
    return tuple(results)


@partial(always_jit, static_argnums=(0, 1, 2, 3))
def _table(tower: Tower, static: tuple[Any, ...], orders: Orders, axes: int, *args: Array) -> Array:
    promotion = Promotion.of(*args[-len(orders) :])
    widened = jnp.broadcast_arrays(*(promotion.widen(arg, real=not jnp.iscomplexobj(arg)) for arg in args))
    kernel = partial(tower.partial, (0,) * (len(static) + len(args) - len(orders)) + orders, *static)
    result = keep_rules(kernel)(*(jnp.expand_dims(arg, range(axes)) for arg in widened))
    return result if jnp.iscomplexobj(result) else promotion.narrow(result)


def _checked(name: str, n: int, m: int, **arrays: Any) -> tuple[tuple[int, int], list[Any]]:
    arrays = {argument: array_like(name, argument, value) for argument, value in arrays.items()}
    check_broadcast(name, arrays)
    for argument in {"theta", "phi"} & set(arrays):
        if jnp.iscomplexobj(arrays[argument]):
            raise TypeError(f"{name}: {argument} must be real, not complex")
    return (_table_size(name, "n", n), _table_size(name, "m", m)), list(arrays.values())


def _tables(name: str, tower: Tower, static: tuple[Any, ...], diff_n: int, axes: int, args: list[Any]) -> Array:
    return jnp.stack(
        [_table(tower, static, (k,), axes, *args) for k in range(_derivatives(name, "diff_n", diff_n) + 1)]
    )


def legendre_p(n: ArrayLike, z: ArrayLike, *, diff_n: int = 0, n_max: int | None = None) -> Array:
    """The Legendre polynomial P_n(z) and its first `diff_n` derivatives, along a new first axis as in SciPy.

    Here and in the associated functions, a traced degree needs the static bound `n_max`, beyond which it gives NaN.

    >>> print(legendre_p(2, 1.0, diff_n=2))
    [1. 3. 3.]
    """
    return _with_derivatives("legendre_p", _legendre_p, 1, diff_n, n, z, n_max)


def legendre_p_all(n: int, z: ArrayLike, *, diff_n: int = 0) -> Array:
    """`legendre_p` for the degrees 0 to a static n. The shape is (diff_n + 1, n + 1) and then that of z.

    >>> print(legendre_p_all(3, 0.5))
    [[ 1.      0.5    -0.125  -0.4375]]
    """
    return _tables("legendre_p_all", _legendre_table, *_split(_checked("legendre_p_all", n, 0, z=z), diff_n, 1))


def _split(checked: tuple[tuple[int, int], list[Any]], diff_n: int, axes: int, *more: Any) -> tuple[Any, ...]:
    return (*checked[0], *more), diff_n, axes, checked[1]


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


def assoc_legendre_p_all(
    n: int, m: int, z: ArrayLike, *, branch_cut: ArrayLike = 2, norm: bool = False, diff_n: int = 0
) -> Array:
    """`assoc_legendre_p` for the degrees 0 to n and the orders 0, ..., m, -m, ..., -1, with n and m static.

    The shape is (diff_n + 1, n + 1, 2 m + 1) and then that of z.

    >>> print(f"{assoc_legendre_p_all(2, 2, 0.3)[0, 2, -1]:.5f}")
    0.14309
    """
    name = "assoc_legendre_p_all"
    checked = _checked(name, n, m, branch_cut=integer(2, 3)(name, "branch_cut", branch_cut), z=z)
    return _tables(
        name, _cosine_table, *_split(checked, diff_n, 2, "line" if static_flag(name, "norm", norm) else "none")
    )


def sph_legendre_p(n: ArrayLike, m: ArrayLike, theta: ArrayLike, *, diff_n: int = 0, n_max: int | None = None) -> Array:
    """`sph_harm_y` at phi = 0 and its first `diff_n` derivatives in the polar angle, along a new first axis.

    >>> print(*(f"{y:.4f}" for y in sph_legendre_p(2, 1, 0.3, diff_n=1)))
    -0.2181 -0.6376
    """
    return _with_derivatives("sph_legendre_p", _sph_legendre_p, 2, diff_n, n, m, theta, n_max)


def sph_legendre_p_all(n: int, m: int, theta: ArrayLike, *, diff_n: int = 0) -> Array:
    """`sph_legendre_p` for all degrees and orders up to a static n and m, arranged as in `assoc_legendre_p_all`.

    >>> print(f"{sph_legendre_p_all(2, 1, 0.3)[0, 2, 1]:.4f}")
    -0.2181
    """
    name = "sph_legendre_p_all"
    return _tables(name, _angle_table, *_split(_checked(name, n, m, theta=theta), diff_n, 2))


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

    return _with_gradient("sph_harm_y", partial_of, diff_n)


def sph_harm_y_all(n: int, m: int, theta: ArrayLike, phi: ArrayLike, *, diff_n: int = 0) -> Any:
    """`sph_harm_y` for the degrees 0 to n and the orders 0, ..., m, -m, ..., -1, along two new first axes.

    >>> print(f"{sph_harm_y_all(2, 2, 0.3, 0.2)[2, 1]:.4f}")
    -0.2138-0.0433j
    """
    static, args = _checked("sph_harm_y_all", n, m, theta=theta, phi=phi)
    return _with_gradient("sph_harm_y_all", lambda *orders: _table(_harmonic_table, static, orders, 2, *args), diff_n)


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


def _by_order(name: str, m: int, n: int, z: ArrayLike, norm: Norm, k: int) -> Array:
    static, args = _checked(name, n, m, branch_cut=2, z=z)
    return jnp.swapaxes(_table(_cosine_table, (*static, norm), (k,), 2, *args)[:, : static[1] + 1], 0, 1)


def lpmn(m: int, n: int, z: ArrayLike) -> tuple[Array, Array]:
    """JAX's table of `lpmv` for the orders 0 to m and then the degrees 0 to n, and that of its slopes.

    >>> print(f"{lpmn(2, 2, jnp.array([0.5]))[0][1, 2, 0]:.4f}")
    -1.2990
    """
    return _by_order("lpmn", m, n, z, "none", 0), _by_order("lpmn", m, n, z, "none", 1)


def lpmn_values(m: int, n: int, z: ArrayLike, is_normalized: bool) -> Array:
    """The first table of `lpmn`, which may be normalised as the spherical harmonics are.

    >>> print(f"{lpmn_values(1, 1, jnp.array([0.0]), True)[1, 1, 0]:.4f}")
    -0.3455
    """
    return _by_order(
        "lpmn_values", m, n, z, "sphere" if static_flag("lpmn_values", "is_normalized", is_normalized) else "none", 0
    )
