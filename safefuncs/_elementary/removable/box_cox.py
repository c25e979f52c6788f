"""The Box-Cox transformations (J. Roy. Stat. Soc. B 26, 1964) and their inverses.

With L = log(x), boxcox is expm1(lmbda L) / lmbda, and its inverse is exp(u) with u = log1p(lmbda y) / lmbda.
Both quotients are kernels already, with every derivative in lmbda. A derivative in x or y is a power, times
a polynomial in lmbda, and Leibniz's rule gives the mixed ones.
"""

from math import comb, prod

import jax
import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from safefuncs._core import accurate
from safefuncs._core.chain_rule import relative_partials, total
from safefuncs._core.double_word import rounded
from safefuncs._core.elementwise import elementwise
from safefuncs._core.exponentials import scaled_exp
from safefuncs._core.factors import times_each
from safefuncs._core.logarithms import log1p_finite
from safefuncs._core.strong_zero import times, times_right_zero
from safefuncs._core.tower import Orders, Tower
from safefuncs._elementary.powers import log_polynomial, product_derivatives
from safefuncs._elementary.removable.exponential import expm1_ratio_nth
from safefuncs._elementary.removable.logarithmic import log1p_ratio_nth
from safefuncs._methods.split_exponentials import times_exp


def _scaled_power(factor: Array, exponent: Array, base: Array, n: int, combined: Array) -> Array:
    """factor exp(exponent) / base^n. Where the base is 0 or inf it is factor exp(combined).

    It is the n-th power of one number, which is in range if the result is. To use `combined` everywhere
    would magnify the rounding of n log(base).
    """
    if n == 0:
        return times_exp(factor, exponent)
    at_edge = (base == 0) | (base == jnp.inf)
    half = accurate.exp(jnp.where(at_edge, combined, exponent) * (0.5 / n))
    root = rounded(half / jnp.where(at_edge, 1, base)) * half
    for _ in range(n):
        factor = times(factor, root)
    return factor


def _box_cox_nth(orders: Orders, base: Array, log_base: Array, lmbda: Array) -> Array:
    in_x, in_lmbda = orders
    if in_x == 0:
        return expm1_ratio_nth(in_lmbda, lmbda, log_base)
    factor = log_polynomial(in_lmbda, range(1, in_x), lmbda, log_base)
    result = _scaled_power(factor, lmbda * log_base, base, in_x, times(lmbda - in_x, log_base))
    return jnp.where(jnp.isnan(log_base) | jnp.isnan(lmbda), jnp.nan, result)


@Tower
def _boxcox(orders: Orders, x: Array, lmbda: Array) -> Array:
    return _box_cox_nth(orders, x, accurate.log(x), lmbda)


@Tower
def _boxcox1p(orders: Orders, x: Array, lmbda: Array) -> Array:
    base = rounded(1 + x)
    edge = jnp.where(base == 0, -jnp.inf, jnp.where(base < 0, jnp.nan, x))
    return _box_cox_nth(orders, base, jnp.where((base > 0) & (base < jnp.inf), log1p_finite(x), edge), lmbda)


def _inverse_factor(orders: Orders, y: Array, lmbda: Array, base: Array) -> Array:
    """A partial derivative of the inverse, divided by base^(1 / lmbda - in_y)."""
    in_y, in_lmbda = orders
    ratio = jnp.where(base == jnp.inf, 1 / lmbda, y / base)
    slopes = [log1p_ratio_nth(j, lmbda, y) for j in range(1, in_lmbda + 1)]
    leading = slopes[:1]
    if in_y:
        slopes = [slope - times_each(in_y * ratio, range(-1, -j - 1, -1), ratio) for j, slope in enumerate(slopes)]
    product = product_derivatives(in_lmbda, [(1 - j * lmbda, -j) for j in range(1, in_y)], lmbda)
    bell = relative_partials(lambda k: slopes[k[0] - 1])
    whole = total([float(comb(in_lmbda, i)) * part * bell((in_lmbda - i,)) for i, part in enumerate(product)])
    return jnp.where(jnp.isinf(leading[0]), product[0] * leading[0] ** in_lmbda, whole) if leading else whole


def _inverse_at_edge(orders: Orders, y: Array, lmbda: Array) -> Array:
    """The limit of a derivative in lmbda as 1 + lmbda y falls to 0, from its most singular term."""
    n, infinity = sum(orders), jnp.full_like(lmbda, jnp.inf)
    coefficient = prod((1 - j * lmbda for j in range(1, n)), start=(y / lmbda) ** orders[1])
    power = accurate.exp(times((1 - n * lmbda) * lmbda, -infinity))
    # If 1 / lmbda is an integer below n, that term vanishes, and the next diverges with this sign.
    next_term = jnp.where((jnp.rint(1 / lmbda) + orders[0]) % 2 == 0, infinity, -infinity)
    return jnp.where(coefficient == 0, next_term, times(coefficient, power))


def _inverse_nth(orders: Orders, y: Array, lmbda: Array) -> Array:
    exponent = log1p_ratio_nth(0, lmbda, y)
    if not any(orders):
        power, _, held_back = scaled_exp(exponent)
        return power * held_back
    base = 1 + rounded(times_right_zero(y, lmbda))
    factor = _inverse_factor(orders, y, lmbda, base)
    result = _scaled_power(factor, exponent, base, orders[0], times(1 - orders[0] * lmbda, exponent))
    if orders[1]:
        result = jnp.where(base == 0, _inverse_at_edge(orders, y, lmbda), result)
    return jnp.where(jnp.isnan(exponent), jnp.nan, jnp.where(jnp.isinf(lmbda), 0, result))


_inv_boxcox = Tower(_inverse_nth)


@Tower
def _inv_boxcox1p(orders: Orders, y: Array, lmbda: Array) -> Array:
    if any(orders):
        return _inverse_nth(orders, y, lmbda)
    _, expm1, held_back = scaled_exp(log1p_ratio_nth(0, lmbda, y))
    return expm1 * held_back


@elementwise(_boxcox, on_complex=lambda x, lmbda: jax.scipy.special.boxcox(x, lmbda))
def boxcox(x: ArrayLike, lmbda: ArrayLike) -> Array:
    """The Box-Cox transformation (x^lmbda - 1) / lmbda, for x >= 0. At lmbda = 0 it is log(x), and smooth.

    >>> print(f"{jax.grad(boxcox, 1)(3.0, 0.0):.4f}")
    0.6035
    """
    return _boxcox(x, lmbda)


@elementwise(_boxcox1p, on_complex=lambda x, lmbda: jax.scipy.special.boxcox1p(x, lmbda))
def boxcox1p(x: ArrayLike, lmbda: ArrayLike) -> Array:
    """boxcox(1 + x, lmbda), for x >= -1, with full precision near x = 0.

    >>> print(f"{boxcox1p(1e-10, 0.5):.4e}")
    1.0000e-10
    """
    return _boxcox1p(x, lmbda)


@elementwise(_inv_boxcox, highest=32)
def inv_boxcox(y: ArrayLike, lmbda: ArrayLike) -> Array:
    """(1 + lmbda y)^(1 / lmbda), the inverse of `boxcox`, for lmbda y >= -1. At lmbda = 0 it is exp(y), and smooth.

    >>> print(f"{jax.grad(inv_boxcox, 1)(1.0, 0.0):.4f}")
    -1.3591
    """
    return _inv_boxcox(y, lmbda)


@elementwise(_inv_boxcox1p, highest=32)
def inv_boxcox1p(y: ArrayLike, lmbda: ArrayLike) -> Array:
    """inv_boxcox(y, lmbda) - 1, the inverse of `boxcox1p`, with full precision near y = 0.

    >>> print(f"{inv_boxcox1p(1e-10, 0.5):.4e}")
    1.0000e-10
    """
    return _inv_boxcox1p(y, lmbda)
