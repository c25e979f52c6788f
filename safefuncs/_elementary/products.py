"""The public face of the strong zero: a product and a quotient in which zero wins."""

import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from safefuncs._core.compiling import inlined
from safefuncs._core.elementwise import elementwise
from safefuncs._core.factors import times_each
from safefuncs._core.strong_zero import times_right_zero
from safefuncs._core.tower import Orders, Tower


@elementwise(on_complex=True)
def multiply_no_nan(x: ArrayLike, y: ArrayLike) -> Array:
    """x * y, but 0 wherever y is 0, even if x is infinite or NaN.

    In its derivatives, of any order and in either mode, a zero in either factor wins. Integers are
    promoted to floating point.

    >>> print(multiply_no_nan(jnp.array([jnp.nan, jnp.inf, 2.0]), jnp.array([0.0, 0.0, 3.0])))
    [0. 0. 6.]
    """
    return times_right_zero(x, y)


@Tower
@inlined
def _quotient(orders: Orders, x: Array, y: Array) -> Array:
    in_x, in_y = orders
    numerator = jnp.where(jnp.isnan(x), x, float(in_x == 1)) if in_x else x
    return jnp.where(y == 0, 0, times_each(numerator / y, range(-1, -in_y - 1, -1), 1 / y))


@elementwise(_quotient)
def divide_no_nan(x: ArrayLike, y: ArrayLike) -> Array:
    """x / y for real arguments, but 0 wherever y is 0, even if x is infinite or NaN.

    Every derivative is 0 there too. Elsewhere they form no power of y, which could overflow early.

    >>> print(divide_no_nan(jnp.array([1.0, 3.0]), jnp.array([0.0, 2.0])))
    [0.  1.5]
    """
    return _quotient(x, y)
