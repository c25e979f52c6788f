"""Student's t distribution.

The log density is in t_kernel.py. The tails and the quantile are `stdtr`, `log_stdtr` and `stdtrit`.
"""

import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from safefuncs._core.elementwise import elementwise
from safefuncs._densities.distribution import Distribution, is_positive_finite
from safefuncs._densities.power_tails import mirrored, student_lower
from safefuncs._densities.siblings import sibling
from safefuncs._densities.t_kernel import t_nth
from safefuncs._incomplete.beta.stdtrit import stdtrit
from safefuncs._incomplete.beta.student import log_stdtr, stdtr

_T = Distribution(
    t_nth,
    valid=lambda df, scale: (df > 0) & is_positive_finite(scale),
    inside=lambda y, df, scale: jnp.ones((), bool),
    has_scale=True,
)
_cdf = _T.of_standardized(lambda z, df: stdtr(df, z))
_ppf = _T.quantile(lambda q, df: stdtrit(df, q))


@elementwise(_T.log_density, name="t.logpdf")
def logpdf(x: ArrayLike, df: ArrayLike, loc: ArrayLike = 0, scale: ArrayLike = 1) -> Array:
    """The log of (1 + z^2 / df)^(-(df + 1) / 2) / (sqrt(df) B(df / 2, 1 / 2) scale), for z = (x - loc) / scale.

    df and scale are positive. An infinite df gives the normal distribution.

    >>> print(f"{jax.grad(stats.t.logpdf, 1)(1.0, 1e6):.4e}")
    5.0000e-13
    """
    return _T.log_density(x, df, loc, scale)


@elementwise(_cdf, name="t.cdf", highest=16)
def cdf(x: ArrayLike, df: ArrayLike, loc: ArrayLike = 0, scale: ArrayLike = 1) -> Array:
    """`stdtr(df, (x - loc) / scale)`, for df, scale > 0.

    >>> print(f"{stats.t.cdf(-2.0, 4.0):.4f}")
    0.0581
    """
    return _cdf(x, df, loc, scale)


@elementwise(_ppf, name="t.ppf", highest=16)
def ppf(q: ArrayLike, df: ArrayLike, loc: ArrayLike = 0, scale: ArrayLike = 1) -> Array:
    """The inverse of `cdf`, for 0 <= q <= 1.

    >>> print(f"{stats.t.ppf(0.975, 4.0):.3f}")
    2.776
    """
    return _ppf(q, df, loc, scale)


pdf = sibling(logpdf, "pdf", _T.density)
sf = sibling(cdf, "sf", _T.of_standardized(lambda z, df: stdtr(df, -z)))
logcdf = sibling(cdf, "logcdf", _T.of_standardized(lambda z, df: log_stdtr(df, z), remainder=student_lower))
logsf = sibling(cdf, "logsf", _T.of_standardized(lambda z, df: log_stdtr(df, -z), remainder=mirrored(student_lower)))
