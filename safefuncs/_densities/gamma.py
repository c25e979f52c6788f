"""The gamma distribution.

The log density is in gamma_kernel.py. The tails are P and Q (DLMF 8.2.4), and the quantile is the inverse of P.
"""

import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from safefuncs._core.elementwise import elementwise
from safefuncs._densities.distribution import Distribution, is_positive_finite
from safefuncs._densities.gamma_kernel import gamma_edge, gamma_nth
from safefuncs._densities.power_tails import gamma_lower, gamma_upper
from safefuncs._densities.siblings import sibling
from safefuncs._incomplete.gamma.distribution import gammainc, gammaincc, log_gammainc, log_gammaincc
from safefuncs._incomplete.gamma.quantile import gammaincinv

GAMMA = Distribution(
    gamma_nth,
    valid=lambda a, scale: is_positive_finite(a) & is_positive_finite(scale),
    inside=lambda y, a, scale: y >= 0,
    has_scale=True,
    edge=gamma_edge,
)

_cdf = GAMMA.tail(gammainc, 0)
_ppf = GAMMA.quantile(lambda q, a: gammaincinv(a, q))


@elementwise(GAMMA.log_density, name="gamma.logpdf")
def logpdf(x: ArrayLike, a: ArrayLike, loc: ArrayLike = 0, scale: ArrayLike = 1) -> Array:
    """The log of z^(a - 1) exp(-z) / (Gamma(a) scale), for z = (x - loc) / scale >= 0 and a, scale > 0.

    At z = 0 the value and the derivatives are the limits from above.

    >>> print(f"{stats.gamma.logpdf(1e7, 1e7):.4f}")
    -8.9780
    """
    return GAMMA.log_density(x, a, loc, scale)


@elementwise(_cdf, name="gamma.cdf", highest=16)
def cdf(x: ArrayLike, a: ArrayLike, loc: ArrayLike = 0, scale: ArrayLike = 1) -> Array:
    """`gammainc(a, z)` for z = (x - loc) / scale >= 0, and 0 below.

    >>> print(f"{stats.gamma.cdf(2.0, 3.0):.4f}")
    0.3233
    """
    return _cdf(x, a, loc, scale)


@elementwise(_ppf, name="gamma.ppf", highest=16)
def ppf(q: ArrayLike, a: ArrayLike, loc: ArrayLike = 0, scale: ArrayLike = 1) -> Array:
    """The inverse of `cdf`, for 0 <= q <= 1.

    >>> print(f"{stats.gamma.ppf(0.5, 3.0):.3f}")
    2.674
    """
    return _ppf(q, a, loc, scale)


pdf = sibling(logpdf, "pdf", GAMMA.density)
sf = sibling(cdf, "sf", GAMMA.tail(gammaincc, 1))
logcdf = sibling(cdf, "logcdf", GAMMA.tail(log_gammainc, -jnp.inf, remainder=gamma_lower))
logsf = sibling(cdf, "logsf", GAMMA.tail(log_gammaincc, 0, remainder=gamma_upper))
