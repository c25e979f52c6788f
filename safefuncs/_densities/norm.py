"""The normal distribution.

The log density and its partials are closed forms. The tails and quantiles are `ndtr`, `log_ndtr` and `ndtri`.
"""

from math import factorial

import jax.numpy as jnp
from jax import Array
from jax.scipy.stats import norm as jax_norm
from jax.typing import ArrayLike

from safefuncs._core.double_word import rounded
from safefuncs._core.elementwise import elementwise
from safefuncs._core.logarithms import log_positive
from safefuncs._core.tower import Orders
from safefuncs._densities.distribution import Distribution, is_positive_finite
from safefuncs._densities.power_tails import mirrored, normal_lower
from safefuncs._densities.saddle import log_nth
from safefuncs._densities.siblings import sibling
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


_NORMAL = Distribution(normal_nth, valid=is_positive_finite, inside=lambda y, scale: jnp.ones((), bool), has_scale=True)
_cdf = _NORMAL.of_standardized(ndtr)
_ppf = _NORMAL.quantile(ndtri)


@elementwise(_NORMAL.log_density, name="norm.logpdf", on_complex=jax_norm.logpdf)
def logpdf(x: ArrayLike, loc: ArrayLike = 0, scale: ArrayLike = 1) -> Array:
    """-z^2 / 2 - log(scale) - log(2 pi) / 2, for z = (x - loc) / scale and scale > 0, however large or small.

    >>> print(f"{stats.norm.logpdf(1e-30, 0.0, 1e-30):.4f}")
    67.6586
    """
    return _NORMAL.log_density(x, loc, scale)


@elementwise(_cdf, name="norm.cdf", highest=16)
def cdf(x: ArrayLike, loc: ArrayLike = 0, scale: ArrayLike = 1) -> Array:
    """`ndtr((x - loc) / scale)`, for scale > 0.

    >>> print(f"{stats.norm.cdf(-12.0):.4e}")
    1.7765e-33
    """
    return _cdf(x, loc, scale)


@elementwise(_ppf, name="norm.ppf", highest=16)
def ppf(q: ArrayLike, loc: ArrayLike = 0, scale: ArrayLike = 1) -> Array:
    """The inverse of `cdf`, for 0 <= q <= 1.

    >>> print(f"{stats.norm.ppf(0.975):.4f}")
    1.9600
    """
    return _ppf(q, loc, scale)


pdf = sibling(logpdf, "pdf", _NORMAL.density, on_complex=jax_norm.pdf)
sf = sibling(cdf, "sf", _NORMAL.of_standardized(lambda z: ndtr(-z)))
logcdf = sibling(cdf, "logcdf", _NORMAL.of_standardized(log_ndtr, remainder=normal_lower))
logsf = sibling(cdf, "logsf", _NORMAL.of_standardized(lambda z: log_ndtr(-z), remainder=mirrored(normal_lower)))
isf = sibling(ppf, "isf", _NORMAL.quantile(lambda q: -ndtri(q)))
