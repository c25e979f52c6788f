"""Tables of Legendre's functions and spherical harmonics for all degrees and orders, at a fixed cost for each entry.

The arguments reach a tower with an axis of length 1 for each axis of its table.
"""

from functools import partial
from typing import Any

import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from safefuncs._core.arguments import Promotion, array_like, check_broadcast, integer, static_flag, static_integer
from safefuncs._core.compiling import always_jit
from safefuncs._core.jet import Jet
from safefuncs._core.rules import keep_rules
from safefuncs._core.tower import Orders, Tower
from safefuncs._polynomials import associated, classical
from safefuncs._polynomials.associated import Norm
from safefuncs._polynomials.ladder import Scaled, every_degree
from safefuncs._polynomials.legendre import derivative_count, turned, with_gradient

_table_size = static_integer(0, 10**5)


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
    return turned(table, associated.table_axes(n, m, phi[0, 0])[1], orders[-1], phi)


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
        [_table(tower, static, (k,), axes, *args) for k in range(derivative_count(name, "diff_n", diff_n) + 1)]
    )


def legendre_p_all(n: int, z: ArrayLike, *, diff_n: int = 0) -> Array:
    """`legendre_p` for the degrees 0 to a static n. The shape is (diff_n + 1, n + 1) and then that of z.

    >>> print(jnp.array_str(legendre_p_all(3, 0.5), precision=4))
    [[ 1.      0.5    -0.125  -0.4375]]
    """
    static, args = _checked("legendre_p_all", n, 0, z=z)
    return _tables("legendre_p_all", _legendre_table, static, diff_n, 1, args)


def assoc_legendre_p_all(
    n: int, m: int, z: ArrayLike, *, branch_cut: ArrayLike = 2, norm: bool = False, diff_n: int = 0
) -> Array:
    """`assoc_legendre_p` for the degrees 0 to n and the orders 0, ..., m, -m, ..., -1, with n and m static.

    The shape is (diff_n + 1, n + 1, 2 m + 1) and then that of z.

    >>> print(f"{assoc_legendre_p_all(2, 2, 0.3)[0, 2, -1]:.5f}")
    0.14309
    """
    name = "assoc_legendre_p_all"
    static, args = _checked(name, n, m, branch_cut=integer(2, 3)(name, "branch_cut", branch_cut), z=z)
    kind = "line" if static_flag(name, "norm", norm) else "none"
    return _tables(name, _cosine_table, (*static, kind), diff_n, 2, args)


def sph_legendre_p_all(n: int, m: int, theta: ArrayLike, *, diff_n: int = 0) -> Array:
    """`sph_legendre_p` for all degrees and orders up to a static n and m, arranged as in `assoc_legendre_p_all`.

    >>> print(f"{sph_legendre_p_all(2, 1, 0.3)[0, 2, 1]:.4f}")
    -0.2181
    """
    static, args = _checked("sph_legendre_p_all", n, m, theta=theta)
    return _tables("sph_legendre_p_all", _angle_table, static, diff_n, 2, args)


def sph_harm_y_all(n: int, m: int, theta: ArrayLike, phi: ArrayLike, *, diff_n: int = 0) -> Any:
    """`sph_harm_y` for the degrees 0 to n and the orders 0, ..., m, -m, ..., -1, along two new first axes.

    >>> print(f"{sph_harm_y_all(2, 2, 0.3, 0.2)[2, 1]:.4f}")
    -0.2138-0.0433j
    """
    static, args = _checked("sph_harm_y_all", n, m, theta=theta, phi=phi)
    return with_gradient("sph_harm_y_all", lambda *orders: _table(_harmonic_table, static, orders, 2, *args), diff_n)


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
