"""Sums of a fixed length for everyday arguments, far cheaper than a search. They are NaN where they cannot vouch.

0F1    the series at b + n, where it does not cancel, and then the recurrence down, in which 0F1 is dominant
1F1    the series, without a division. Scalar parameters give it scalar coefficients, which must be positive
2F1    the series in u = (1 - sqrt(1 - x)) / (1 + sqrt(1 - x)), which converges in the whole cut plane.
       With F = (1 + u)^(2 a) times the sum of h_n u^n, the differential equation (DLMF 15.10.1) gives
       (n + 1) (n + c) h_(n+1) = 2 (2 b - c) (n + a) h_n + (n + 2 a - 1) (n + 2 a - c) h_(n-1)
U      the trapezoid rule for its Laplace integral (DLMF 13.4.4), in t with s = exp(t - exp(-t))
"""

from typing import Any

import jax.numpy as jnp
import numpy as np
from jax import Array

from safefuncs._core import accurate
from safefuncs._core.double_word import rounded, two_sum
from safefuncs._core.jet import Number
from safefuncs._core.logarithms import log1p, log1p_finite, log_positive
from safefuncs._core.series import ByPrecision, split_horner
from safefuncs._gamma.gamma_function import rgamma_nth
from safefuncs._methods.recurrences import recur, recur_in_pairs

_LOWERINGS, _TERMS_ABOVE = 40, ByPrecision(13, 22)
_DEGREE, _UNIT = ByPrecision(72, 128), 32.0
_KUMMER_TERMS, _CONFORMAL_TERMS = ByPrecision(56, 80), ByPrecision(56, 104)
_NODES = ByPrecision((-5.5, 4.3, 1 / 4), (-6.25, 4.6, 1 / 8))  # first, last and step
_MOST_CANCELLATION = 128.0


def confluent_limit(b: Array, z: Array) -> Array:
    def series(lower: Array) -> Array:
        top = bottom = jnp.ones_like(z)
        for k in range(_TERMS_ABOVE(z), 0, -1):
            bottom = bottom * ((lower + (k - 1)) * (1 / _LOWERINGS))
            top = top * (z * (1 / (k * _LOWERINGS))) + bottom
        return top / bottom

    # Both are carried times a product of the denominators, which the last step divides out.
    above, value, scale = series(b + (_LOWERINGS + 1)) / (b + _LOWERINGS), series(b + _LOWERINGS), jnp.ones_like(b)
    for j in range(_LOWERINGS - 1, -1, -1):
        unit = 1 / (j + 4)
        above, value, scale = value * unit, value * ((b + j) * unit) + above * (z * unit), scale * ((b + j) * unit)
    return jnp.where((b > 1e-6) & (b < 100) & (abs(z) <= _LOWERINGS), value / scale, jnp.nan)


def kummer(a: Array, b: Array, x: Array) -> Array:
    if x.ndim and not a.ndim + b.ndim:
        return _kummer_polynomial(a, b, x)
    terms, eps, left, z = _KUMMER_TERMS(x), float(jnp.finfo(x.dtype).eps), x < -1, jnp.where(x < -1, -x, x)
    high, low = two_sum(jnp.where(left, b, 0), jnp.where(left, -a, a))

    def step(row: Number, state: Any) -> Any:
        (k, unit, top_unit), (value, size, product) = row, state
        top, product = (rounded(high + k) + low) * (z * top_unit), product * ((b + k) * unit)
        return value * top + product, size * abs(top) + product, product

    one, rows = jnp.ones_like(high + x), [(k, 1 / (k + 8), 1 / ((k + 1) * (k + 8))) for k in range(terms)]
    value, size, product = recur_in_pairs(step, (one, one * (8 / eps), one), rows[::-1], x)
    holds = (size < abs(value) * (_MOST_CANCELLATION / 4)) & (b > 1e-6) & (product < jnp.inf)
    holds &= (abs(z) * jnp.maximum(abs(high + terms) / (b + terms), 1) < 0.8 * terms) & (a != 0)
    return jnp.where(holds, value / product * accurate.exp(jnp.where(left, x, 0)), jnp.nan)


def _kummer_polynomial(a: Array, b: Array, x: Array) -> Array:
    degree, z = _DEGREE(x), abs(x) * (1 / _UNIT)
    k = jnp.arange(degree, dtype=x.dtype)

    def summed(upper: Array) -> Array:
        ratios = (upper + k) / (b + k) * (_UNIT / (k + 1))
        products = jnp.cumprod(ratios)
        value = split_horner([1.0, *products], z)
        is_sound = (upper > 0) & (b > 0) & (jnp.min(products) > 0) & (jnp.max(products) < jnp.inf)
        is_short = (products[-1] * z**degree < value * (float(jnp.finfo(x.dtype).eps) / 16)) & (value < jnp.inf)
        return jnp.where(is_sound & is_short & (z * jnp.maximum(ratios[-1], _UNIT / degree) < 0.8), value, jnp.nan)

    return jnp.where(x < 0, summed(b - a) * accurate.exp(x), summed(a))


def gauss(a: Array, b: Array, c: Array, x: Array) -> Array:
    terms, eps = _CONFORMAL_TERMS(x), float(jnp.finfo(x.dtype).eps)
    u = x / (1 + jnp.sqrt(1 - x)) ** 2

    def oriented(p: Array, q: Array) -> tuple[Array, Array, Array]:
        """Of a form and Euler's transformation of it, the one whose terms do not alternate."""
        turned = (2 * q - c) * u < 0
        p = jnp.where(turned, c - p, p)
        return p, jnp.where(turned, c - 2 * q, 2 * q - c), turned

    forms = oriented(a, b), oriented(b, a)
    first, second = (jnp.maximum(form[0], -4 * form[0]) for form in forms)
    p, skew, turned = (jnp.where(first <= second, one, other) for one, other in zip(*forms))
    drive, square, twice, less = 2 * skew * u, u * u, 2 * p, 2 * p - c + 1
    # Clenshaw's sum, and the same of the sizes, both times the product of the denominators. The sizes start from
    # 1 / eps, so that they count the terms left out as well as the roundings.

    def step(row: Number, state: Any) -> Any:
        (n, unit, near_unit, far_unit), (value, after, size, size_after, product) = row, state
        bottom = (c + n) * unit
        near, far = (p + n) * (drive * near_unit), (twice + n) * (less + n) * (square * far_unit) * bottom
        product = product * bottom
        larger = size * abs(near) + (size_after * abs(far) + product)
        return value * near + (after * far + product), value, larger, size, product

    rows = [(n, 1 / (n + 16), 1 / ((n + 16) * (n + 1)), 1 / ((n + 2) * (n + 17))) for n in range(terms)]
    start = [jnp.full_like(drive, first) for first in (1, 0, 8 / eps, 8 / eps, 1)]
    value, _, size, _, product = recur_in_pairs(step, start, rows[::-1], x)
    later = jnp.maximum(abs(twice + terms) / terms, 1) * jnp.maximum(abs(less + terms) / (c + terms), 1) * square
    falls = abs(drive) / (c + terms) * jnp.maximum(abs(p + terms) / terms, 1) + later / 0.9 < 0.9
    logs = twice * log1p(u), jnp.where(turned, (c - a - b) * log1p(-x), 0)
    holds = size < abs(value) * (_MOST_CANCELLATION - 0.5 * (abs(logs[0]) + abs(logs[1])))
    holds &= falls & (c > 1e-6) & (product < jnp.inf) & (abs(logs[0] + logs[1]) < 60) & (a * b != 0)
    return jnp.where(holds, value / product * accurate.exp(logs[0] + logs[1]), jnp.nan)


def tricomi(a: Array, b: Array, x: Array) -> Array:
    other, eps, inverse = a - b + 1, float(jnp.finfo(x.dtype).eps), 1 / x
    high, low = jnp.maximum(a, other), jnp.minimum(a, other)
    t = np.arange(*_NODES(x))
    log_s = (t - np.exp(-t)).astype(x.dtype).astype(float)
    rows = np.stack([log_s, np.exp(log_s), _NODES(x)[2] * (1 + np.exp(-t))], axis=1).tolist()

    def term(log_s: Number, s: Number, weight: Number) -> Array:
        return accurate.exp(high * log_s - s - low * log1p_finite(s * inverse)) * weight

    zero = jnp.zeros_like(high + x)
    even, odd = (recur(lambda row, total: total + term(*row), zero, rows[i::2], x, looped=True) for i in (0, 1))
    # Halving the step squares the error, which is the difference of the two halves.
    holds = (abs(even - odd) < eps**0.5 * even) & (term(*rows[0]) + term(*rows[-1]) < eps * even)
    exponent = -a * log_positive(x)
    holds &= (x > 1e-3) & (x < 1e6) & (high > 0) & (jnp.maximum(high, -low) < 16) & (abs(exponent) < 60)
    return jnp.where(holds, (even + odd) * rgamma_nth(0, high) * accurate.exp(exponent), jnp.nan)
