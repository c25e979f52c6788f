"""log 0F1(; b; z), which is log I_(b-1)(2 sqrt z) without its power of z, and its slope as a ratio of two I.

As differences of log I (DLMF 10.39.9) both would lose every digit at small and at large z.

    small w, or |z| <= b    Gauss's continued fraction (DLMF 10.33.1) for the ratio and for derivatives in z; the
                            power series for the value and for derivatives in b alone
    otherwise               Debye's series (amplitude.py), with its elementary part differentiated by hand

From the third derivative in the order on, the fraction cancels for x > 4, and the quadrature of amplitude.py joins
Debye's series.
"""

import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from safefuncs._bessel.real_order.amplitude import FIRST_KIND, amplitude, is_large
from safefuncs._bessel.real_order.expansion import at_least_tiny, in_units
from safefuncs._bessel.real_order.series import LONG_SERIES, gauss_fraction, hyp0f1_tail
from safefuncs._core.double_word import rounded
from safefuncs._core.elementwise import elementwise
from safefuncs._core.jet import Jet, where
from safefuncs._core.logarithms import log1p, log_positive
from safefuncs._core.tower import Orders, TabulatedTower
from safefuncs._gamma.polygamma import gammaln_nth_positive
from safefuncs._gamma.stirling import stirling_remainder_nth_from_half
from safefuncs._methods.scaled_jet import per_unit

_QUADRATURE_FROM = 4.0


def _by_saddle_point(orders: Orders, v: Array, x: Array) -> Array:
    return is_large(v, x) | ((x > jnp.maximum(v, _QUADRATURE_FROM)) & (orders[0] > 2))


def _length(orders: Orders, like: Array) -> int:
    return LONG_SERIES(like) + sum(orders)


def _log_amplitude(v: Jet, w: Jet, unit: Array) -> Jet:
    """log(S_I / sqrt(w)), but with the value of log S_I."""
    factor = amplitude(FIRST_KIND, v, w, unit, quadrature=v.orders[0] > 2)
    return factor.log(log_positive(factor.value)) - w.log(0.0) * 0.5


def _ratio_by_fraction(orders: Orders, v: Array, x: Array) -> Array:
    order, argument, one = Jet.of(orders, v, 1.0), Jet.of(orders, x, None, 1.0), Jet.of(orders, 1.0)
    # In powers of 1 / x the derivatives cancel at small x, and in powers of x they cancel at large x.
    near, half = x < v + 1, argument * 0.5
    slope, numerator = where(near, one, half.reciprocal()), where(near, half * half, one)
    following = where(near, half, one) * gauss_fraction(order + 1.0, slope, numerator, _length(orders, x))
    # The last level has its own choice, since x^2 may underflow where it still outweighs a tiny v.
    near &= (v >= 1) | (half.value <= jnp.sqrt(v))
    return (where(near, half, one) / where(near, order + half * following, order / half + following)).partial()


def _ratio_by_debye(orders: Orders, v: Array, x: Array) -> Array:
    a, b = orders
    deeper = (a, b + 1)
    order, argument, w, unit = in_units(Jet.of(deeper, v - 1, 1.0), Jet.of(deeper, x, None, 1.0))
    span = w + order
    common = (w * span).reciprocal(1 / unit)
    leading = Jet.from_gradient(argument.value / span.value, -(argument * common), (order * common).constant_in(0))
    if a > 1:  # it is (w - v) / x, whose term in v drops out; for x far above v that term is the larger
        leading = where(x > v, ((order / argument) * (order / argument) + 1.0).sqrt(), leading)
    return leading.cut(orders).partial() + _log_amplitude(order, w, unit).partial()


@TabulatedTower
def _iv_ratio(orders: Orders, v: Array, x: Array) -> Array:
    size, b = abs(x), orders[1]
    large = _by_saddle_point(orders, v - 1, size)
    result = jnp.where(large, _ratio_by_debye(orders, v, size), _ratio_by_fraction(orders, v, size))
    # At v = 0 the ratio is 2 / x to leading order, and each derivative in v brings a factor -4 / x^2.
    result = jnp.where((v == 0) & (x == 0), (-1) ** sum(orders) * jnp.inf, result)
    result = jnp.where(jnp.isinf(x), float(not any(orders)), jnp.where(jnp.isinf(v), 0, result))
    defined = (v >= 0) & ~jnp.isnan(x) & ~(jnp.isinf(v) & jnp.isinf(x))
    return jnp.where(defined, jnp.where(x < 0, -((-1) ** b) * result, result), jnp.nan)


def _hyp0f1_by_series(orders: Orders, b: Array, z: Array) -> Array:
    in_b, in_z = orders
    if in_z:
        lower = (in_b, in_z - 1)
        one, argument = Jet.of(lower, 1.0), Jet.of(lower, z, None, 1.0)
        return gauss_fraction(Jet.of(lower, b, 1.0), one, argument, _length(orders, z)).partial()
    step = jnp.minimum(b, 1)
    order = Jet.of(orders, b, step)
    tail = hyp0f1_tail(order, Jet.of(orders, z), _length(orders, z))
    if not in_b:
        series_less_one = rounded(z / b) * tail.value
        return jnp.where(
            jnp.isinf(series_less_one), log_positive(z * tail.value) - log_positive(b), log1p(series_less_one)
        )
    # The function over a constant that keeps it in range.
    size = jnp.maximum(b, z)
    scaled = tail * rounded(z / size) / Jet.of(orders, 1.0, step / b) + b / size
    return per_unit(scaled.log(0.0).partial(), [(step, in_b)])


def _hyp0f1_by_debye(orders: Orders, b: Array, z: Array) -> Array:
    """With c = b + 1, Stirling's formula for Gamma(c) cancels the large terms of Debye's in closed form."""
    unit = jnp.maximum(b, 2 * jnp.sqrt(z))
    inverse = 1 / unit
    v, c = Jet.of(orders, b - 1, 1.0), Jet.of(orders, b + 1, 1.0)
    order, argument = v / unit, Jet.of(orders, z, None, 1.0) / unit
    w = (order * order + argument / unit * 4.0).sqrt()
    per_span = (w + order).reciprocal()
    if orders[1]:  # the elementary part has the slope 2 / (v + w), and the gamma function drops out
        slope = per_span * (2 * inverse)
        if orders[0] > 1:  # it is (w - v) / (2 z), whose term in v drops out
            slope = where(4 * z > b * b, w / argument * 0.5, slope)
        slope = slope.cut((orders[0], orders[1] - 1))
        return slope.partial() + _log_amplitude(order, w, unit).partial()
    gap = argument * per_span * 4.0  # w - v
    mean_offset = (gap - 4.0) * 0.5 / c  # the mean of w and v, over c, less 1
    log_mean = (mean_offset + 1.0).log(log1p(mean_offset.value))
    value = (gap.value - 2) - v.value * log_mean.value
    leading = Jet.from_gradient(value, -log_mean - c.reciprocal(2.0))
    log_b = jnp.where(b < 1, log1p(b) - log_positive(b), log1p(1 / b))
    shift = Jet.from_gradient(log_b, (Jet.of(orders, b, 1.0) * c).reciprocal(-1.0))  # log(c / b)
    correction = amplitude(FIRST_KIND, order, w, unit, quadrature=False)
    spread = (gap - 2.0) / c  # w / c - 1
    rest = correction.log(log_positive(correction.value)) - (spread + 1.0).log(log1p(spread.value)) * 0.5
    return (leading + shift + rest + c.apply(stirling_remainder_nth_from_half)).partial()


@TabulatedTower
def _log_hyp0f1(orders: Orders, b: Array, z: Array) -> Array:
    in_b, in_z = orders
    positive = at_least_tiny(b)
    large = (z > b) & _by_saddle_point(orders if in_z else (0, 0), b - 1, 2 * jnp.sqrt(z))
    result = jnp.where(large, _hyp0f1_by_debye(orders, positive, z), _hyp0f1_by_series(orders, positive, z))
    # As z grows the function approaches 2 sqrt(z) - (b / 2 - 1/4) log z + gammaln(b).
    at_infinity = 0.0 if in_z else (jnp.inf, -jnp.inf)[in_b] if in_b < 2 else gammaln_nth_positive(in_b, b)
    result = jnp.where(z == jnp.inf, at_infinity, jnp.where(b == jnp.inf, 0, result))
    if not in_z:
        result = jnp.where((b == 0) & (z > 0), (-1) ** in_b * jnp.inf, result)
    pole = (-1) ** (in_b + in_z + 1) * jnp.inf if in_z else 0.0
    result = jnp.where((b == 0) & (z == 0), pole, result)
    return jnp.where((b >= 0) & (z >= -b) & ~(jnp.isinf(b) & jnp.isinf(z)), result, jnp.nan)


@elementwise(_iv_ratio, highest=16)
def iv_ratio(v: ArrayLike, x: ArrayLike) -> Array:
    """I_v(x) / I_(v-1)(x), for v >= 0. It is odd in x, and NaN for v < 0.

    With v = d / 2 it is the mean resultant length of a von Mises-Fisher distribution in d dimensions with
    concentration x. For v > 0 it starts as x / (2 v), and it approaches 1.

    >>> print(f"{iv_ratio(384.0, 500.0):.4f} {jax.grad(iv_ratio, 1)(384.0, 0.0):.5f}")
    0.4930 0.00130
    """
    return _iv_ratio(v, x)


@elementwise(_log_hyp0f1, highest=16)
def log_hyp0f1(b: ArrayLike, z: ArrayLike) -> Array:
    """log 0F1(; b; z) = log(Gamma(b) z^((1 - b) / 2) I_(b-1)(2 sqrt z)), for b >= 0 and z >= -b.

    It is smooth through z = 0, where it is 0. With b = d / 2 and z = |k|^2 / 4 it is the log of the mean of
    exp(k . u) over the unit sphere in d dimensions: the von Mises-Fisher normaliser. Below z = -b, where 0F1
    goes on to change sign, it is NaN.

    >>> print(f"{log_hyp0f1(384.0, 1e6):.2f} {jax.grad(log_hyp0f1, 1)(384.0, 0.0):.5f}")
    1212.03 0.00260
    """
    return _log_hyp0f1(b, z)
