"""The normal distribution truncated to a <= z <= b, in units of its scale.

In a far tail the log of the normal density and that of the mass are both huge. So values are measured from
the density at the bound nearer to 0.
"""

import jax.numpy as jnp
from jax import Array

from safefuncs._core import accurate
from safefuncs._core.composites import from_slopes
from safefuncs._core.double_word import midpoint, quotient
from safefuncs._core.logarithms import log_positive
from safefuncs._core.strong_zero import times
from safefuncs._core.tower import Orders, Tower
from safefuncs._densities.continuous import Continuous
from safefuncs._densities.norm import normal_nth
from safefuncs._densities.truncnorm_entropy import truncated_entropy
from safefuncs._densities.truncnorm_quantile import truncated_quantile
from safefuncs._elementary.exponential import exp
from safefuncs._gamma.log_gamma import HALF_LOG_TWO_PI
from safefuncs._logspace.differences import log1mexp
from safefuncs._normal.interval import interval_log_mass, log_mass_over_peak, log_ndtr_diff_nth


def _standard_log_density(z: Array, a: Array, b: Array) -> Array:
    log_mass, mode = log_mass_over_peak(a, b)
    return (-log_mass - HALF_LOG_TWO_PI) - (abs(z) - mode) * midpoint(abs(z), mode)


def _log_nth(orders: Orders, y: Array, a: Array, b: Array, scale: Array) -> Array:
    in_y, in_a, in_b, in_scale = orders
    if not any(orders):
        return _standard_log_density(quotient(y, scale), a, b) - log_positive(scale)
    if in_a or in_b:
        return jnp.zeros_like(y) if in_y or in_scale else -log_ndtr_diff_nth((in_a, in_b), a, b)
    return normal_nth((in_y, in_scale), y, scale)


def _log_share_below(z: Array, a: Array, b: Array) -> Array:
    """log(cdf) to a small absolute error: at any point below z, the ratio of two densities is that of their masses."""
    point = jnp.clip(0, a, z)
    return jnp.where(z > a, _standard_log_density(point, a, b) - _standard_log_density(point, a, z), -jnp.inf)


def _log_cdf_value(z: Array, a: Array, b: Array) -> Array:
    below, above = _log_share_below(z, a, b), _log_share_below(-z, -b, -a)
    return jnp.where(below < above, below, log1mexp(-above))


# Both are for a <= z <= b. The mirror image of the cdf is the sf.
_standard_cdf: Tower = from_slopes(
    lambda z, a, b: accurate.exp(_log_cdf_value(z, a, b)),
    lambda z, a, b: exp(TRUNCNORM.law.unshifted(z, a, b, jnp.ones((), z.dtype))),
    lambda z, a, b: times(interval_log_mass.partial((1, 0), a, b), _standard_cdf(-z, -b, -a)),
    lambda z, a, b: -times(interval_log_mass.partial((0, 1), a, b), _standard_cdf(z, a, b)),
)
_standard_log_cdf = from_slopes(
    _log_cdf_value,
    lambda z, a, b: interval_log_mass.partial((0, 1), a, z),
    lambda z, a, b: times(interval_log_mass.partial((1, 0), a, z), _standard_cdf(-z, -b, -a)),
    lambda z, a, b: -interval_log_mass.partial((0, 1), a, b),
)


TRUNCNORM: Continuous = Continuous(
    "truncnorm",
    """The standard normal distribution restricted to a <= z <= b, for a < b. Either bound may be infinite.

    >>> print(f"{stats.truncnorm.logpdf(1e4, 1e4, jnp.inf):.4f} {stats.truncnorm.ppf(0.5, 40.0, jnp.inf):.4f}")
    9.2103 40.0173
    """,
    shapes="a b",
    valid=lambda a, b: a < b,
    support=lambda a, b: (a, b),
    kernel=_log_nth,
    cdf=lambda at, a, b: _standard_cdf(at.z, a, b),
    sf=lambda at, a, b: _standard_cdf(-at.z, -b, -a),
    logcdf=lambda at, a, b: _standard_log_cdf(at.z, a, b),
    logsf=lambda at, a, b: _standard_log_cdf(-at.z, -b, -a),
    ppf=truncated_quantile,
    isf=lambda q, a, b: -truncated_quantile(q, -b, -a),
    entropy=truncated_entropy,
)
