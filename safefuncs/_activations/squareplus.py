"""squareplus(x, b) = (x + h) / 2 with h = sqrt(x^2 + b) (Barron, arXiv 2112.11687).

the value and its slope in x    for x < 0 the sum is taken as b / (h - x). Past sqrt(b), the value is x + that at -x
every other partial             a polynomial in x / h and b / h^2, over a power of h
"""

from fractions import Fraction
from functools import cache

import jax
import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from safefuncs._core.chain_rule import total
from safefuncs._core.double_word import midpoint, rounded
from safefuncs._core.elementwise import elementwise
from safefuncs._core.factors import times_each
from safefuncs._core.tower import Orders, Tower
from safefuncs._methods.polynomials import Polynomial, variables


@cache
def _form(in_x: int, in_b: int) -> Polynomial:
    """A partial of h, in c = x / h, s = b / h^2 and r = 1 / h."""
    c, s, r = variables(3)
    if in_x:
        return _form(in_x - 1, in_b).derivative(s * r, -2 * c * s * r, -1 * c * r**2)
    half = Fraction(-1, 2)
    return _form(0, in_b - 1).derivative(half * c * r**2, c**2 * r**2, half * r**3) if in_b else r**-1


@Tower
def _squareplus(orders: Orders, x: Array, b: Array) -> Array:
    root = jnp.sqrt(b)
    h = jnp.hypot(x, root)
    mean, inverse = midpoint(h, abs(x)), 1 / h
    c, ratio = jnp.where(jnp.isinf(x), jnp.sign(x), x / h), rounded(root / h)
    if not any(orders):
        return jnp.where((x >= 0) & (x <= root), mean, jnp.maximum(x, 0) + 0.25 * b / mean)
    if orders == (1, 0):
        return jnp.where(h == 0, 0.5, jnp.where(x < 0, 0.5 * ratio * ratio / (1 - c), 0.5 + 0.5 * c))
    form = total([float(a / 2) * c**i * ratio ** (2 * j) for (i, j, _), a in _form(*orders).terms.items()])
    return times_each(form, [1] * (orders[0] + 2 * orders[1] - 1), inverse)


@elementwise(_squareplus, highest=32, on_complex=jax.nn.squareplus)
def squareplus(x: ArrayLike, b: ArrayLike = 4) -> Array:
    """(x + sqrt(x^2 + b)) / 2, for b >= 0. It keeps its digits for negative x, and is 0 at -inf.

    At the kink x = b = 0 its slope in x is 1/2, and its other derivatives are NaN.

    >>> print(f"{squareplus(-1e6):.4e}")
    1.0000e-06
    """
    return _squareplus(x, b)
