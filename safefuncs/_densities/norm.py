"""The normal and log-normal distributions.

The log density and its partials are closed forms. The tails and quantiles are `ndtr`, `log_ndtr` and `ndtri`.
"""

from math import factorial

import jax.numpy as jnp
from jax import Array

from safefuncs._core.composites import no_slope_where
from safefuncs._core.double_word import rounded
from safefuncs._core.logarithms import log_positive
from safefuncs._core.tower import Orders
from safefuncs._densities.continuous import HALF_LINE, Continuous
from safefuncs._densities.entropies import NORMAL_ENTROPY
from safefuncs._densities.power_tails import normal_lower
from safefuncs._densities.saddle import log_nth
from safefuncs._densities.special_tails import SpecialTail
from safefuncs._elementary.exponential import exp
from safefuncs._elementary.logarithm import log
from safefuncs._gamma.log_gamma import HALF_LOG_TWO_PI
from safefuncs._normal.distribution import log_ndtr, ndtr
from safefuncs._normal.quantile import ndtri


def normal_nth(orders: Orders, y: Array, scale: Array) -> Array:
    """-(y / scale)^2 / 2 - log(scale) - log(2 pi) / 2, and its partials."""
    in_y, n = orders
    z = rounded(y / scale)
    if in_y > 2:
        return jnp.zeros_like(z)
    if in_y:
        factor = (-1) ** (n + 1) * float(factorial(n + 1)) * (z if in_y == 1 else 1)
        return factor * rounded(1 / scale) ** (n + in_y)
    if n:
        return -log_nth(n, scale, 1 - (n * (n + 1) / 2) * z * z)
    return -0.5 * z * z - (log_positive(scale) + HALF_LOG_TWO_PI)


NORM = Continuous(
    "norm",
    """The density is exp(-z^2 / 2) / sqrt(2 pi), however large or small the scale is.

    >>> print(f"{stats.norm.logpdf(1e-30, 0.0, 1e-30):.4f} {stats.norm.cdf(-12.0):.4e}")
    67.6586 1.7765e-33
    """,
    kernel=normal_nth,
    symmetric=True,
    cdf=SpecialTail(ndtr),
    logcdf=SpecialTail(log_ndtr, normal_lower),
    ppf=ndtri,
    entropy=lambda: NORMAL_ENTROPY,
    complex_in_jax="logpdf pdf",
)

LOGNORM = Continuous(
    "lognorm",
    """log(z) is normal, with mean 0 and standard deviation s > 0.

    >>> print(f"{stats.lognorm.logsf(1e30, 0.5):.1f}")
    -9549.3
    """,
    shapes="s",
    support=HALF_LINE,
    logpdf=lambda at, s: -at.log * (0.5 * (at.log / s) / s + 1) - (log(s) + HALF_LOG_TWO_PI),
    cdf=lambda at, s: ndtr(at.log / s),
    sf=lambda at, s: ndtr(-at.log / s),
    logcdf=lambda at, s: log_ndtr(at.log / s),
    logsf=lambda at, s: log_ndtr(-at.log / s),
    ppf=lambda q, s: exp(s * ndtri(q)) + no_slope_where(q == 0, q),
    isf=lambda q, s: exp(-s * ndtri(q)) + no_slope_where(q == 1, q),
    entropy=lambda s: log(s) + NORMAL_ENTROPY,
)
