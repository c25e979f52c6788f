"""The commonest continuous likelihoods, arranged so that a value and its gradient share one logarithm.

They give up a little of the range of the kernels in `stats`, which supply the higher derivatives.

    gamma, by its rate    a (log(r) - (r - 1)) for r = rate x / a, by its series near r = 1
    Student's t           log1p(z^2 / df). Beyond the overflow of z^2 it is not finite
    a normal tail         measured from the density at its bound, if that is beyond the mode
"""

import jax.numpy as jnp
from jax import Array, lax

from safefuncs._core import accurate
from safefuncs._core.composites import no_slope_where
from safefuncs._core.double_word import rounded
from safefuncs._core.series import ByPrecision, horner
from safefuncs._core.strong_zero import times
from safefuncs._core.tower import Orders, Tower
from safefuncs._densities.distribution import guarded, is_positive_finite
from safefuncs._densities.extremes import gumbel_logpdf
from safefuncs._densities.gamma_kernel import digamma_less_log, gamma_nth
from safefuncs._densities.position import Position
from safefuncs._densities.saddle import log_nth
from safefuncs._densities.t_kernel import t_constant_nth, t_nth
from safefuncs._elementary.logarithm import log, log1p_nth
from safefuncs._elementary.roots import reciprocal
from safefuncs._gamma.log_gamma import HALF_LOG_TWO_PI
from safefuncs._gamma.stirling import stirling_remainder_nth
from safefuncs._normal.distribution import log_ndtr_nth
from safefuncs._normal.gaussian import SQRT_TWO_PI, tail_divisor

_SERIES_REACH, _SERIES_TERMS = 0.125, ByPrecision(7, 17)

_once = lax.optimization_barrier  # or XLA repeats the work on a scalar parameter for each observation


def _log_gap(w: Array, log_of_rest: Array) -> Array:
    """-log(1 - w) - w, given that log."""
    series = w * w * horner([1 / (n + 2) for n in range(_SERIES_TERMS(w))], w)
    return jnp.where(abs(w) < _SERIES_REACH, series, -log_of_rest - w)


def _gamma_nth(orders: Orders, x: Array, a: Array, rate: Array) -> Array:
    in_x, in_a, in_rate = orders
    if in_rate and in_x:
        return jnp.full_like(x, -(orders == (1, 0, 1)))
    if in_rate and in_a:
        return log_nth(in_rate, rate) if in_a == 1 else jnp.zeros_like(x)
    if in_rate:
        return a / rate - x if in_rate == 1 else log_nth(in_rate, rate, a)
    if in_x or in_a > 1:
        return gamma_nth(orders, x, a, 1 / rate)
    inverse, log_x = 1 / a, accurate.log(x)
    ratio, shortfall = rounded(rounded(rate * x) * inverse), (a - rate * x) * inverse
    is_lost = ratio < jnp.finfo(x.dtype).tiny
    in_range = accurate.log(jnp.where(is_lost, rate * inverse, ratio))
    log_ratio = in_range + jnp.where(is_lost, log_x, 0)
    if in_a:
        lost = jnp.where(abs(shortfall) < _SERIES_REACH, (1 - ratio) - shortfall, 0)  # in rounding the ratio
        return (log_ratio + lost) - _once(digamma_less_log(a))
    constant = _once(0.5 * accurate.log(a) - HALF_LOG_TWO_PI - stirling_remainder_nth(0, a))
    value = constant - log_x - a * _log_gap(shortfall, log_ratio)
    at_zero = jnp.where(a == 1, in_range, (1 - a) * jnp.inf)
    return jnp.where(x == 0, at_zero, jnp.where(ratio == jnp.inf, -ratio, value))


gamma_by_rate = guarded(_gamma_nth, lambda a, rate: is_positive_finite(a) & is_positive_finite(rate))


@Tower
def student(orders: Orders, y: Array, df: Array, scale: Array) -> Array:
    scale = jnp.where((df > 0) & is_positive_finite(scale), scale, jnp.nan)
    if sum(orders) > 1:
        return t_nth(orders, y, df, scale) + 0 * scale
    finite_df = jnp.minimum(df, float(jnp.finfo(df.dtype).max) ** 0.5)
    per_df, per_scale = 1 / finite_df, 1 / scale
    z = y * per_scale
    u = z * z * per_df
    rest, log_total = 1 / (1 + u), log1p_nth(0, u)
    if orders[0]:
        return z * (rest + 0 * u) * (-(1 + per_df) * per_scale)
    if orders[2]:
        return (z * z - 1) * rest * per_scale
    if orders[1]:
        return t_constant_nth(1, finite_df) + 0.5 * (u * rest * per_df - _log_gap(u * rest, -log_total))
    return _once(t_constant_nth(0, df) - HALF_LOG_TWO_PI - accurate.log(scale)) - (0.5 * finite_df + 0.5) * log_total


@Tower
def _normal_above(orders: Orders, z: Array, a: Array) -> Array:
    in_z, in_a = orders
    if in_z:
        return jnp.zeros_like(z) if in_a or in_z > 2 else -z if in_z == 1 else jnp.full_like(z, -1)
    if in_a > 1:
        return -((-1) ** in_a) * log_ndtr_nth(in_a, -a)
    # The density at the bound, the tail beyond |a| and the mass are scaled alike.
    height, mode = accurate.exp(-0.5 * jnp.minimum(a, 0) ** 2), jnp.maximum(a, 0)
    tail = height / tail_divisor(abs(a))
    mass = jnp.where(a > 0, tail, 1 - tail)
    return (
        height / (SQRT_TWO_PI * mass) if in_a else -0.5 * (z - mode) * (z + mode) - accurate.log(mass) - HALF_LOG_TWO_PI
    )


def normal_above(y: Array, bound: Array, scale: Array) -> Array:
    """The log density of a centred normal variate that is known to be above the bound."""
    per_scale = reciprocal(scale)
    return _normal_above(times(y, per_scale), times(bound, per_scale)) - log(scale)


def weibull(x: Array, c: Array, scale: Array) -> Array:
    at_zero = times(c - 1, -jnp.inf) + log(c) - log(scale) + no_slope_where(x == 0, x)
    return jnp.where(x == 0, at_zero, log(c) - log(x) + gumbel_logpdf(times(c, Position(x, scale).log)))
