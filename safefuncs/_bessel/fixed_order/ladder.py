"""Derivatives of g_n(x) = J_(n+v)(x) / x^v, for v = 0, 1/2 or 1, as weighted sums of its neighbours.

By DLMF 10.6.1, 2 (n + v) g_n' = n g_(n-1) - (n + 2 v) g_(n+1). The weights of any derivative therefore add
up to at most 1 in size, and hold no power of 1 / x. The neighbours come from the three-term recurrence:

    x >= the highest order needed    upwards from g_0 and g_1
    otherwise                        downwards, as the continued fraction for g_n / g_(n-1) (DLMF 10.10.1),
                                     scaled by whichever of g_0 and g_1 is further from its zeros

Y and K grow with the order, so they always go upwards.
"""

from collections import defaultdict
from fractions import Fraction
from functools import cache
from math import floor, log2
from typing import Any

import jax.numpy as jnp
import numpy as np
from jax import Array

from safefuncs._core.double_word import halves, minus_product
from safefuncs._methods.recurrences import recur


def ladder_nth(v: Fraction, n: int, k: int, x: Array, first: Array, second: Array) -> Array:
    """The k-th derivative of g_n for x >= 0, from g_0 and g_1. Any common factor of these carries over."""
    weights = _weights(v, n, k)
    low, top = min(weights), max(weights)
    if top == 0:
        return first
    offset, eps = float(2 * v), float(jnp.finfo(x.dtype).eps)

    def climb(m: Any, pair: tuple[Array, Array]) -> tuple[Array, Array]:
        return pair[1], ((2 * m + offset) * inverse + (2 * m + offset) * inverse_rest) * pair[1] - pair[0]

    def ratio_at(m: Any, above: Array) -> Array:
        denominator = (2 * m + offset) - x * above
        return x / jnp.where(denominator == 0, eps, denominator)

    def descend(m: Any, pair: tuple[Array, Array]) -> tuple[Array, Array]:
        ratio = ratio_at(m, pair[0])
        return ratio, ratio * pair[1]

    inverse, inverse_rest = _split_inverse(x)
    pair = recur(climb, (first, second), range(1, low + 1), x)
    upward = weights[low] * pair[0]
    for m in range(low + 1, top + 1):
        upward = upward + weights[m] * pair[1] if m in weights else upward
        pair = climb(m, pair)

    # `total` is the weighted sum from the current order up, over the neighbour just below it.
    ratio = recur(ratio_at, jnp.zeros_like(x), range(_start(top, x.dtype), top, -1), x)
    total = jnp.zeros_like(x)
    for m in range(top, max(low, 2) - 1, -1):
        ratio, total = descend(m, (ratio, total + weights[m] if m in weights else total))
    ratio, total = recur(descend, (ratio, total), range(low - 1, 1, -1), x)
    ratio = ratio_at(1, ratio)
    downward = (total + weights.get(1, 0)) * jnp.where(abs(ratio) < 1, ratio * first, second)
    return jnp.where(x < top, downward + weights[0] * first if 0 in weights else downward, upward)


def rising_nth(v: Fraction, n: int, k: int, x: Array, first: Array, second: Array, modified: bool) -> Array:
    """`ladder_nth` for a solution that grows with the order, as Y does, or as K does if `modified`."""
    weights = {m: (-1) ** k * abs(weight) if modified else weight for m, weight in _weights(v, n, k).items()}
    low, top = min(weights), max(weights)
    if top < 2 and low == top:
        return weights[top] * (first, second)[top]
    inverse, inverse_rest = _split_inverse(x)

    def climb(m: Any, pair: tuple[Array, Array]) -> tuple[Array, Array]:
        step = ((2 * m + float(2 * v)) * inverse + (2 * m + float(2 * v)) * inverse_rest) * pair[1]
        return pair[1], jnp.where(jnp.isinf(pair[1]), pair[1], step + pair[0] if modified else step - pair[0])

    shrink = 2.0 ** floor(log2(abs(weights[top])))  # or the highest neighbour would overflow before the sum
    weights = {m: weight / shrink for m, weight in weights.items()}
    pair, total = recur(climb, (shrink * first, shrink * second), range(1, low + 1), x), jnp.zeros_like(x)
    for m in range(low, top):
        total = total + weights[m] * pair[0] if m in weights else total
        pair = climb(m + 1, pair)
    return weights[top] * pair[0] + jnp.where(jnp.isinf(pair[0]), 0, total)


def _split_inverse(x: Array) -> tuple[Array, Array]:
    """1 / x in two parts, or every step would repeat one rounding of x."""
    inverse = halves(1 / x)[0]
    return inverse, jnp.where(jnp.isinf(inverse), 0, minus_product(jnp.ones_like(x), inverse, x) / x)


@cache
def _weights(v: Fraction, n: int, k: int) -> dict[int, float]:
    weights = {n: Fraction(1)}
    for _ in range(k):
        following: dict[int, Fraction] = defaultdict(Fraction)
        for m, weight in weights.items():
            share = m / (2 * (m + v)) if m else 0
            if share:
                following[m - 1] += share * weight
            following[m + 1] -= (1 - share) * weight
        weights = following
    return {m: float(weight) for m, weight in weights.items()}


@cache
def _start(top: int, dtype: np.dtype) -> int:
    """Where the continued fraction is cut for x <= top. Its error is 1 over the square of the growing solution."""
    m, below, here = top + 1, 0.0, 1.0
    while here * here * float(jnp.finfo(dtype).eps) < 4:
        m, below, here = m + 1, here, 2 * m / top * here - below
    return m - 1
