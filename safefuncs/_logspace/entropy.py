"""x log y and the entropies built from it, with 0 log 0 = 0.

Every derivative is a power of the arguments or a logarithm, so each tower lists them in closed form.
log(p / q) is found without forming the ratio (DLMF 4.6.4). Where p and q are within a factor 2, the linear terms
of `kl_div` are cancelled algebraically.
"""

import jax
import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from safefuncs._core.elementwise import elementwise
from safefuncs._core.logarithms import arctanh_less_linear, log_any, log_ratio, scaled_log_nth, split_ratio
from safefuncs._core.tower import Orders, Tower
from safefuncs._elementary.logarithm import log1p_nth
from safefuncs._logspace.domain import inside


def _x_times_log_nth(orders: Orders, x: Array, y: Array, log_y: Array) -> Array:
    i, j = orders
    if i == j == 0:
        return jnp.where((x == 0) & ~jnp.isnan(y), 0, x * log_y)
    if i == 0:  # where x is 0, y is moved into the domain
        return scaled_log_nth(j, x, jnp.where(x == 0, abs(y) + 1, jnp.where(y < 0, jnp.nan, y)))
    slope = 0.0 if i > 1 else scaled_log_nth(j, 1.0, y) if j else log_y
    return inside((y >= 0) & ~jnp.isnan(x), slope, y)


@Tower
def _xlogy(orders: Orders, x: Array, y: Array) -> Array:
    return _x_times_log_nth(orders, x, y, log_any(y))


@Tower
def _xlog1py(orders: Orders, x: Array, y: Array) -> Array:
    return _x_times_log_nth(orders, x, 1 + y, log1p_nth(0, y))


@Tower
def _entr(k: int, p: Array) -> Array:
    if k == 0:
        return jnp.where(p < 0, -jnp.inf, jnp.where(p == 0, 0, -p * log_any(p)))
    return -1 - log_any(p) if k == 1 else inside(p >= 0, scaled_log_nth(k - 1, -1.0, p), p)


def _divergence_partial(orders: Orders, p: Array, q: Array) -> Array:
    """A partial of order 2 or more, which `rel_entr` and `kl_div` share; or the slope of the first in q."""
    i, j = orders
    if i == 0:
        return jnp.where(p == 0, 0, scaled_log_nth(j, -p, q))
    if j == 0:
        return scaled_log_nth(i - 1, 1.0, p)
    return scaled_log_nth(j, -1.0, q) if i == 1 else jnp.zeros_like(p)


def _on_quadrant(p: Array, q: Array, partial: Array, at_origin: float = 0) -> Array:
    return inside((p >= 0) & (q >= 0), jnp.where((p == 0) & (q == 0), at_origin, partial), p)


def _extended(p: Array, q: Array, value: Array, at_zero_p: Array | float) -> Array:
    """The convex extension: infinite off the quadrant."""
    outside = inside(~(jnp.isnan(p) | jnp.isnan(q)), jnp.inf, p)
    return jnp.where((p >= 0) & (q >= 0), jnp.where(p == 0, at_zero_p, value), outside)


@Tower
def _rel_entr(orders: Orders, p: Array, q: Array) -> Array:
    if not any(orders):
        return _extended(p, q, p * log_ratio(p, q), 0)
    return _on_quadrant(p, q, log_ratio(p, q) + 1 if orders == (1, 0) else _divergence_partial(orders, p, q))


@Tower
def _kl_div(orders: Orders, p: Array, q: Array) -> Array:
    if orders == (0, 1):
        return _on_quadrant(p, q, jnp.where(q == jnp.inf, 1 - p / q, (q - p) / abs(q)), at_origin=1)
    if any(orders):
        return _on_quadrant(p, q, log_ratio(p, q) if orders == (1, 0) else _divergence_partial(orders, p, q))
    high, low = jnp.maximum(p, q), jnp.minimum(p, q)
    binades, a, b = split_ratio(p, q)
    b = b * jnp.where(binades > 0, 0.5, jnp.where(binades < 0, 2, jnp.ones_like(b)))
    u = (a - b) / (0.5 * (a + b))
    near = (p - q) * (0.5 * u) + p * arctanh_less_linear(u)  # as p u - (p - q) = (p - q) u / 2
    value = jnp.where(0.5 * high < low, near, p * (log_ratio(p, q) - 1) + q)
    return _extended(p, q, jnp.where(high == jnp.inf, high - low, value), q)


@elementwise(_xlogy, on_complex=lambda x, y: jax.scipy.special.xlogy(x, y))
def xlogy(x: ArrayLike, y: ArrayLike) -> Array:
    """x log(y), but 0 where x is 0 and y is not NaN.

    Where x is 0, its derivatives in y are 0 too, and its slope in x is still log(y).

    >>> print(jax.grad(xlogy, 1)(0.0, 0.0), f"{jax.grad(xlogy)(0.0, 2.0):.5f}")
    0.0 0.69315
    """
    return _xlogy(x, y)


@elementwise(_xlog1py, on_complex=lambda x, y: jax.scipy.special.xlog1py(x, y))
def xlog1py(x: ArrayLike, y: ArrayLike) -> Array:
    """x log(1 + y), but 0 where x is 0 and y is not NaN.

    Where x is 0, its derivatives in y are 0 too, and its slope in x is still log(1 + y).

    >>> print(jax.grad(xlog1py, 1)(0.0, -1.0), f"{xlog1py(3.0, 1e-10):.1e}")
    0.0 3.0e-10
    """
    return _xlog1py(x, y)


@elementwise(_entr)
def entr(x: ArrayLike) -> Array:
    """The entropy term -x log(x).

    At 0 it is 0, with slope inf. For negative x it is -inf, as in SciPy, and its derivatives are NaN.

    >>> print(f"{jax.grad(lambda v: entr(softmax(v)).sum())(jnp.array([0.0, 1.0, -jnp.inf]))[0]:.5f}")
    0.19661
    """
    return _entr(x)


@elementwise(_rel_entr)
def rel_entr(p: ArrayLike, q: ArrayLike) -> Array:
    """The relative entropy term p log(p / q).

    It is 0 where p = 0 and q >= 0, with zero derivatives at the corner p = q = 0. Where either is
    negative it is inf, as in SciPy, and its derivatives are NaN.

    >>> print(f"{rel_entr(1e30, 1e-30):.4e}", jax.grad(rel_entr, 1)(0.0, 0.0))
    1.3816e+32 0.0
    """
    return _rel_entr(p, q)


@elementwise(_kl_div)
def kl_div(p: ArrayLike, q: ArrayLike) -> Array:
    """The Kullback-Leibler term p log(p / q) - p + q, which is never negative.

    It keeps its relative accuracy as p nears q, and is q where p = 0 and q >= 0. Where either is negative
    it is inf, as in SciPy, and its derivatives are NaN.

    >>> print(f"{kl_div(1 + 2**-20, 1.0):.4e}")
    4.5475e-13
    """
    return _kl_div(p, q)
