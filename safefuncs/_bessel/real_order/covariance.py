"""The Matern correlation M = 2 q^(nu/2) K_nu(2 sqrt q) / Gamma(nu), with q = nu r2 / 2.

Its derivative in nu vanishes both as r2 falls and as nu grows, while those of its three factors do not. So
neither region forms the product.

    q < 1/16     the paired series of series.py, whose first term is 1. The b-th derivative in r2 is the same
                 series at the order nu - b (DLMF 10.29.4). For b = 0 it also covers r2 < min(nu / 8, 3/4),
                 or nu / 20 from the third derivative on
    otherwise    the saddle-point form of amplitude.py over Stirling's formula, cancelled in closed form

At small nu and q, high derivatives in nu cancel in both, and take the held line of amplitude.py.
"""

from math import log

import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from safefuncs._bessel.real_order.amplitude import SECOND_KIND, amplitude, held_line, needs_held_line, suits_held_line
from safefuncs._bessel.real_order.expansion import at_least_tiny
from safefuncs._bessel.real_order.second_kind import SERIES_BELOW, SERIES_LENGTH
from safefuncs._bessel.real_order.series import paired_series
from safefuncs._core.elementwise import elementwise
from safefuncs._core.jet import Jet, Number, where
from safefuncs._core.logarithms import log1p, log_positive, scaled_log_nth
from safefuncs._core.series import ByPrecision
from safefuncs._core.tower import Orders, TabulatedTower
from safefuncs._gamma.polygamma import gammaln_nth_positive
from safefuncs._gamma.stirling import stirling_remainder_nth_from_half
from safefuncs._methods.log1pmx import log1pmx
from safefuncs._methods.scaled_jet import per_unit, times_exp_per_unit

_NEAR_DISTANCE = 0.75
_SERIES_KEPT_FROM = 2.0  # in nu - b: beyond it the series has no pole near enough to need the held line
_NEAR_LENGTH = ByPrecision(14, 22)
_GAUSSIAN_FROM = ByPrecision(1e25, 1e200)  # from here on, nu changes nothing above the underflow threshold


def _by_series(orders: Orders, nu: Array, step: Array, r2: Array) -> Array:
    a, b = orders
    smoothness = Jet.of((a, 0), nu, step)
    inverse, q = smoothness.reciprocal(), smoothness * (0.5 * r2)
    log_q = smoothness.log(log_positive(nu) + log_positive(at_least_tiny(r2)) - log(2))
    sign = jnp.where(nu <= b, -1, jnp.ones_like(nu))
    u = (smoothness - float(b)) * sign

    def gap_over_nu(k: Number, direction: Number) -> Jet:
        """(k - direction nu) / nu, whose derivatives would cancel as a quotient at large nu."""
        return (inverse * k).with_value((k - direction * nu) * inverse.value)

    length = (SERIES_LENGTH if b else _NEAR_LENGTH)(nu) + a // 2
    total, from_zero = paired_series(
        u, q, log_q, lambda k: gap_over_nu(k + sign * b, sign).reciprocal(0.5 * r2), length
    )
    rounds_to_zero = u.value <= 0.5
    if not b:
        whole = where(r2 == 0, Jet.of(q.orders, 1.0), where(rounds_to_zero, from_zero, total))
        return per_unit(whole.partial(), [(step, a)])

    # The series is multiplied by (-nu / 2)^b / Gamma(nu), its own gamma function, and q^(nu - b) if nu < b.
    above = Jet.of(q.orders, 1.0)
    for j in range(1, b):
        above = above / gap_over_nu(float(j), 1.0) * 0.5
    above = above * where(rounds_to_zero, smoothness * -0.5, gap_over_nu(float(b), 1.0).reciprocal(0.5))
    above = above * where(r2 == 0, where(rounds_to_zero, u.reciprocal(), Jet.of(q.orders, 1.0)), total)
    shifted = u.with_value(jnp.where(rounds_to_zero, u.value + 1, u.value))
    exponent = shifted.apply(gammaln_nth_positive) - (smoothness + 1.0).apply(gammaln_nth_positive)
    exponent = exponent + log_positive(nu) + log_q * smoothness
    below = total * (smoothness / nu) * exponent.relative_exp((-1.0) ** b)
    smooth = nu > b
    # The whole power of r2 is divided out afterwards, as a rounding of nu - b would be magnified by log(r2).
    steps = [(step, a), (jnp.where(smooth, 1, r2), b)]
    result = times_exp_per_unit(where(smooth, above, below).partial(), jnp.where(smooth, 0, exponent.value), steps)
    return jnp.where((r2 == 0) & ~smooth, (-1) ** (a + b) * jnp.inf, result)


def _by_saddle_form(orders: Orders, nu: Array, step: Array, r2: Array) -> Array:
    unit = jnp.maximum(nu, jnp.sqrt(nu) * jnp.sqrt(r2))
    smoothness = Jet.of(orders, nu, step)
    order, distance = (jet / unit for jet in (smoothness, Jet.of(orders, r2, None, 1.0)))
    w = (order * (order + distance * 2.0)).sqrt()
    spread = distance / (w + order)  # (w - nu) / (2 nu)
    mean = spread + 1.0  # of w and nu, over nu
    log_mean = mean.log(log1p(spread.value))
    # The derivatives of log(1 + spread) - spread come from its slope, as they would cancel where spread is small.
    slope_in_nu = spread.apply(_log1pmx_nth)
    leading = Jet.from_gradient(
        nu * (log_mean.value - 2 * spread.value), slope_in_nu * step, mean.reciprocal(-0.5).constant_in(0)
    )
    exponent = leading - (spread * 2.0 + 1.0).log(log1p(2 * spread.value)) * 0.5 - _stirling_remainder(smoothness)
    shape = amplitude(SECOND_KIND, order, w, unit) * exponent.relative_exp()
    return times_exp_per_unit(shape.partial(), exponent.value, [(step, orders[0])])


def _by_held_line(orders: Orders, nu: Array, step: Array, r2: Array) -> Array:
    smoothness = Jet.of(orders, nu, step)
    integral, w = held_line(smoothness, smoothness * Jet.of(orders, r2, None, 1.0) * 2.0)
    mean = (w + nu) * 0.5
    exponent = smoothness * mean.log(log_positive(mean.value)) - w - (smoothness + 1.0).apply(gammaln_nth_positive)
    shape = integral * smoothness * exponent.relative_exp(2.0)
    return times_exp_per_unit(shape.partial(), exponent.value, [(step, orders[0])])


def _log1pmx_nth(k: int, y: Array) -> Array:
    return scaled_log_nth(k, 1.0, 1 + y) if k > 1 else -y / (1 + y) if k else log1pmx(y)


def _stirling_remainder(nu: Jet) -> Jet:
    """Below 1 it is taken from that of nu + 1, so that its pole stays in the units of the jet."""
    small = nu.value < 1
    shifted = nu.with_value(jnp.where(small, nu.value + 1, nu.value))
    log_ratio = shifted.log(log1p(nu.value)) - nu.log(log_positive(nu.value))
    difference = where(small, (nu + 0.5) * log_ratio - 1.0, Jet.zero(nu.orders))
    return shifted.apply(stirling_remainder_nth_from_half) + difference


@TabulatedTower
def _matern(orders: Orders, nu: Array, r2: Array) -> Array:
    smoothness = jnp.minimum(nu, _GAUSSIAN_FROM(nu))
    step = jnp.minimum(smoothness, 1)
    near = smoothness * r2 < 0.5 * SERIES_BELOW**2
    if not orders[1]:
        near |= r2 < jnp.minimum(smoothness / (8 if orders[0] < 3 else 20), _NEAR_DISTANCE)
    result = jnp.where(near, _by_series(orders, smoothness, step, r2), _by_saddle_form(orders, smoothness, step, r2))
    if needs_held_line(orders):
        held = suits_held_line(orders, nu, jnp.sqrt(2 * nu * r2)) & (~near | (nu - orders[1] < _SERIES_KEPT_FROM))
        result = jnp.where(held, _by_held_line(orders, smoothness, step, r2), result)
    return jnp.where((nu > 0) & (r2 >= 0), jnp.where(jnp.isinf(r2), 0, result), jnp.nan)


@elementwise(_matern, highest=16)
def matern(nu: ArrayLike, r2: ArrayLike) -> Array:
    """The Matern correlation of smoothness nu > 0, as a function of the squared distance r2 >= 0.

    It is 2^(1 - nu) z^nu K_nu(z) / Gamma(nu), with z = sqrt(2 nu r2), and is differentiable in both arguments.
    It is exp(-sqrt(r2)) at nu = 1/2 and exp(-r2 / 2) at nu = inf. At r2 = 0 it is 1, and its k-th derivative in
    r2 is finite for k < nu and infinite otherwise. Scale a Gram matrix's r2 with `multiply_no_nan`, so that such
    an infinity on the diagonal stays out of the length scale's gradient.

    >>> print(f"{matern(2.5, 1.0):.4f} {jax.grad(matern, 1)(2.5, 0.0):.4f}")
    0.5240 -0.8333
    """
    return _matern(nu, r2)
