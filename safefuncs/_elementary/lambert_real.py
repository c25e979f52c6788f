"""The two real branches of Lambert's W, after Corless, Gonnet, Hare, Jeffrey and Knuth (1996).

    near -1/e    the series in p = +-sqrt(2 (e z + 1)), which gives 1 + W without cancellation
    elsewhere    a first guess from logarithms, then two steps of Fritsch, Shafer and Crowley's iteration

The n-th derivative is exp(-n W) / v^(2 n - 1) times a polynomial in v = 1 + W, whose terms have one sign on
the upper branch. On the lower they cancel, so it solves z (1 + W) W' = W for the Taylor coefficients instead.
"""

from fractions import Fraction
from functools import cache
from math import e, factorial

import jax.numpy as jnp
from jax import Array

from safefuncs._core.double_word import minus_constant, rounded
from safefuncs._core.factors import binary_form, times_each
from safefuncs._core.logarithms import log_positive
from safefuncs._core.series import Maclaurin
from safefuncs._methods.polynomials import derivatives, variables

BRANCH_POINT = (-0.36787944117144233, 1.2428753672788363e-17)  # -1/e; either dtype rounds it downwards
SERIES_REACH = 0.5  # in p
_V, _DECAY = variables(2)  # 1 + W and exp(-W)
_upper_form = derivatives(_V, _DECAY * _V**-1, -1 * _DECAY**2 * _V**-1)


@cache
def _branch_coefficient(m: int) -> Fraction:
    """Of p^m in v = 1 + W, from the differential equation v v' (2 - p^2) = 2 p (1 - v)."""
    if m < 2:
        return Fraction(m)
    c = _branch_coefficient
    square_below = sum((c(i) * c(m - 1 - i) for i in range(1, m - 1)), Fraction(0))
    square = ((m - 1) * square_below / 2 - 2 * c(m - 1)) / (m + 1)
    return (square - sum((c(i) * c(m + 1 - i) for i in range(2, m)), Fraction(0))) / 2


BRANCH_SERIES = Maclaurin(lambda m: _branch_coefficient(m + 1))


def _first_guess(branch: int, z: Array) -> Array:
    if branch == 0:  # Winitzki's approximation
        log1p = log_positive(1 + z)
        return jnp.where(abs(z) < 0.01, z, log1p * (1 - log_positive(1 + log1p) / (2 + log1p)))
    depth = -1 - log_positive(-z)  # y = -1 - W solves y = depth + log(1 + y)
    return -1 - depth - log_positive(1 + jnp.sqrt(2 * depth) + 0.75 * depth)


def _refine(branch: int, z: Array, w: Array) -> Array:
    # On the lower branch z / w can underflow; on the upper, a difference of logarithms would cancel.
    residual = (log_positive(-z) - log_positive(-w) if branch else log_positive(z / w)) - w
    q = 2 * (1 + w) * (1 + w + (2 / 3) * residual)
    return w + w * (residual * (q - residual) / ((1 + w) * (q - 2 * residual)))


def w_and_one_more(branch: int, z: Array) -> tuple[Array, Array]:
    """W and 1 + W, inside the domain."""
    p = jnp.sqrt(2 * e * jnp.maximum(minus_constant(z, *BRANCH_POINT), 0)) * (-1 if branch else 1)
    v = p * BRANCH_SERIES(p, SERIES_REACH)
    w = _refine(branch, z, _refine(branch, z, _first_guess(branch, z)))
    w = jnp.where(z == 0, -jnp.inf, w) if branch else jnp.where((abs(z) < 2.0**-60) | (z == jnp.inf), z, w)
    near = abs(p) < SERIES_REACH
    return jnp.where(near, v - 1, w), jnp.where(near, v, 1 + w)


def upper_nth(n: int, z: Array, w: Array, v: Array) -> Array:
    polynomial = _upper_form(n).coefficients(1 - 2 * n)
    slope, size = jnp.where(z == 0, 1, rounded(w / v) / z), jnp.maximum(abs(v), 1)
    form = binary_form([Fraction(c, factorial(n - 1)) for c in polynomial], v / size, jnp.ones_like(v) / size)
    return jnp.where(z == jnp.inf, 0, times_each(form * slope, range(1, n), slope * (size / v)))


def lower_nth(n: int, z: Array, w: Array, v: Array) -> Array:
    # With W(z + z step h) = w + v A(h), the coefficients of A stay in range up to the branch point,
    # and (1 + A) A' = (w + v A) / (size (1 + step h)).
    size = jnp.maximum(abs(v * v), 1)
    step = v * v / size
    right = w / size
    slopes = [right]  # the coefficients of A'
    for m in range(1, n):
        right = (v / size) * slopes[-1] * (1 / m) - step * right
        # The terms of A A' pair up, as it is half the derivative of A^2.
        pairs = [(j, m + 1 - j) for j in range(1, (m + 1) // 2 + 1)]
        slopes.append(right - sum(slopes[i - 1] * slopes[j - 1] * (1 / i + (i != j) / j) for i, j in pairs))
    result = times_each(rounded(slopes[-1] * size / v) / z, range(1, n), 1 / rounded(step * z))
    return jnp.where(z == 0, -jnp.inf, result)


def real_branch_nth(branch: int, n: int, z: Array) -> Array:
    w, v = w_and_one_more(branch, z)
    result = (lower_nth if branch else upper_nth)(n, z, w, v) if n else w
    inside = z >= BRANCH_POINT[0]
    return jnp.where(inside & (z <= 0) if branch else inside, result, jnp.nan)
