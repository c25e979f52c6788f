"""Values of polygamma(n, x) for a static n >= 1, which is (-1)^(n+1) n! times the Hurwitz sum of (x + j)^-(n+1).

    x >= 0                   a fixed number of terms, then the Euler-Maclaurin tail (DLMF 25.11.43). One
                             length serves every n: where the tail converges badly it is negligible
    x < 0, small n           reflection (DLMF 5.15.6), with the derivative of cot as a polynomial in cot
    x < 0, otherwise         the same, with that derivative as two more Hurwitz sums. Midway between
                             two poles, their terms are taken together, as cosh or sinh

n! enters as its (n+1)-th root, inside each power, so that nothing overflows before the result does.
"""

from fractions import Fraction
from functools import cache
from math import exp, factorial, lgamma

import jax.numpy as jnp
import numpy as np
from jax import Array

from safefuncs._core.double_word import rounded
from safefuncs._core.exponentials import expm1
from safefuncs._core.factors import times_constant
from safefuncs._core.logarithms import log1p_near
from safefuncs._core.series import ByPrecision, bernoulli, horner
from safefuncs._core.trigonometry import PI
from safefuncs._gamma.log_gamma import pi_cot_pi
from safefuncs._methods.polynomials import derivatives, variables

DIRECT_TERMS = ByPrecision(5, 10)
TAIL_TERMS = ByPrecision(4, 8)
_LARGEST_COT_ORDER = 16  # beyond this the polynomial's coefficients approach float32's limit
_LARGEST_SHARED_ORDER = 4  # a power multiplies the roundings that a shared division adds
_MIDWAY = 2.0
(_COT,) = variables(1)
_cot_form = derivatives(_COT, 1 + _COT**2)  # up to sign


def polygamma_positive(n: int, x: Array) -> Array:
    """polygamma(n, x) for n >= 1 and x >= 0."""
    return _sign(n) * _scaled_hurwitz(n, x)


def polygamma_real(n: int, x: Array) -> Array:
    """polygamma(n, x) for n >= 1. A pole is +inf for odd n; for even n its two sides differ, so it is NaN."""
    sign = _sign(n)
    mirrored = _scaled_hurwitz(n, jnp.where(x < 0, 1 - x, x))
    offset = x - jnp.rint(x)
    if n <= _LARGEST_COT_ORDER:
        cot = pi_cot_pi(offset)
        periodic = horner(cot_derivative(n), cot * cot) * (1 if n % 2 else -cot)
    else:
        gap = 1 - 2 * abs(offset)
        midway = (n + 1) * gap < _MIDWAY
        near, far = (_scaled_hurwitz(n, jnp.where(midway, t + 1, t)) for t in (abs(offset), 1 - abs(offset)))
        periodic = jnp.where(jnp.isinf(near), near, near + sign * far)
        periodic = jnp.where(midway, _two_poles(n, gap) + jnp.where(jnp.isinf(near), 0, periodic), periodic)
        periodic = periodic if sign > 0 else jnp.where(gap == 0, 0, -jnp.sign(offset) * periodic)
    return polygamma_of_sums(sign, x, periodic, mirrored)


def _two_poles(n: int, gap: Array) -> Array:
    """n! 2^s ((1 - gap)^-s + (-1)^s (1 + gap)^-s) for s = n + 1. As powers, each would be s / 2 roundings out."""
    above, below = (expm1(-(n + 1) * log1p_near(t)) for t in (-gap, gap))
    size = min(factorial(n) << (n + 1), 1 << 2200)  # more overflows with any gap
    return times_constant(2 + above + below if n % 2 else above - below, size)


def polygamma_of_sums(sign: int | Array, x: Array, periodic: Array, mirrored: Array) -> Array:
    """polygamma, from its sign on x > 0, its periodic part, and its size at whichever of x and 1 - x is used."""
    pole = jnp.where(sign > 0, jnp.full_like(x, jnp.inf), jnp.nan)
    at_zero_from_below = (x == 0) & jnp.signbit(x)
    reflected = jnp.where(x - jnp.rint(x) == 0, pole, jnp.where(jnp.isinf(periodic), periodic, periodic - mirrored))
    return jnp.where(x < 0, reflected, jnp.where(at_zero_from_below, jnp.inf, sign * mirrored))


def _sign(n: int) -> int:
    return 2 * (n % 2) - 1


def _scaled_hurwitz(n: int, x: Array) -> Array:
    """n! times the sum over j >= 0 of (x + j)^-(n+1), for x >= 0."""
    far = x + DIRECT_TERMS(x)
    inverse = 1 / far
    series = 1 + inverse * (0.5 * n + inverse * horner(tail_coefficients(n, TAIL_TERMS(x)), inverse * inverse))
    series = jnp.clip(series, 0, 1e30)
    root, leftover = factorial_root(n, x.dtype)
    leading = rounded(root * inverse) ** n * (root / n)
    total = leading * jnp.where(jnp.isfinite(leading), series, 1)
    for ratio in reversed(_over_neighbours(root, x, shared=x.dtype == jnp.float64 and n <= _LARGEST_SHARED_ORDER)):
        total = total + rounded(ratio) ** (n + 1)
    return total * leftover


def _over_neighbours(top: float, x: Array, shared: bool) -> list[Array]:
    """top / (x + j) for the direct terms. If `shared`, the smaller ones take one division for two."""
    alone = 2 if shared else DIRECT_TERMS(x)
    ratios = [top / (x + j) for j in range(alone)]
    x = jnp.minimum(x, jnp.finfo(x.dtype).max / 2)
    for j in range(alone, DIRECT_TERMS(x), 2):
        both = rounded(top / ((x + j) * (x + (j + 1))))  # the product overflows only where these terms are negligible
        ratios += [both * (x + (j + 1)), both * (x + j)]
    return ratios


@cache
def factorial_root(n: int, dtype: np.dtype) -> tuple[float, float]:
    """A float near the (n+1)-th root of n!, and the factor by which its power falls short."""
    root = float(np.asarray(exp(lgamma(n + 1) / (n + 1)), dtype))
    return root, float(factorial(n) / Fraction(root) ** (n + 1))


def tail_coefficients(n: int, count: int) -> list[float]:
    """B_2j (n)_2j / (2j)!, for j from 1."""
    coefficients, rising = [], 1.0
    for j in range(1, count + 1):
        rising = rising * (n + (2 * j - 2)) * (n + (2 * j - 1))
        coefficients.append(rising * float(bernoulli(2 * j) / factorial(2 * j)))
    return coefficients


@cache
def cot_derivative(n: int) -> tuple[float, ...]:
    """|d^n/dx^n pi cot(pi x)| in powers of c^2, for c = pi cot(pi x), less one factor of c for even n."""
    return tuple(float(c * PI ** (n + 1 - power)) for power, c in enumerate(_cot_form(n).coefficients()) if c)
