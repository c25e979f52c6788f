"""The beta distribution.

log density    the saddle-point form (saddle.py) if a shape is large, and otherwise as written
tails          the incomplete beta function (DLMF 8.17.2), and for the quantile its inverse
"""

import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from safefuncs._core import accurate
from safefuncs._core.elementwise import elementwise
from safefuncs._core.logarithms import log_positive
from safefuncs._core.series import horner
from safefuncs._core.tower import Orders
from safefuncs._densities.beta_kernel import component_term, nearest_edge, shape_slope, total_term
from safefuncs._densities.distribution import Distribution, Edge, is_positive_finite
from safefuncs._densities.gamma_kernel import SADDLE_FROM
from safefuncs._densities.power_tails import beta_lower
from safefuncs._densities.saddle import excess_over_share, log_nth
from safefuncs._densities.siblings import sibling
from safefuncs._gamma.beta_function import betaln
from safefuncs._gamma.differences import gammaln_difference
from safefuncs._gamma.polygamma import gammaln_nth_positive
from safefuncs._incomplete.beta.betainc import betainc, betaincc, log_betainc, log_betaincc
from safefuncs._incomplete.beta.betaincinv import betaincinv


def _log_nth(orders: Orders, y: Array, a: Array, b: Array, scale: Array) -> Array:
    """(a - 1) log(y / scale) + (b - 1) log((scale - y) / scale) - betaln(a, b) - log(scale), and its partials."""
    in_y, in_a, in_b, in_scale = orders
    p, q = y / scale, (scale - y) / scale
    if not any(orders):
        return _standard(a, b, p, q) - log_positive(scale)
    if not in_y and not in_scale:
        return _shapes_nth(in_a, in_b, a, b, p, q)

    def lower(weight: Array | float) -> Array:
        if in_y and in_scale:
            return jnp.zeros_like(p)
        return log_nth(in_y, y, weight) if in_y else -log_nth(in_scale, scale, weight)

    def upper(weight: Array | float) -> Array:
        whole = (-1) ** in_y * log_nth(in_y + in_scale, scale - y, weight)
        return whole if in_y else whole * p * horner([1.0] * in_scale, q)  # the factor is 1 - q^in_scale

    if in_a + in_b > 1:
        return jnp.zeros_like(p)
    if in_a or in_b:
        return lower(1.0) if in_a else upper(1.0)
    return lower(a - 1 if in_y else a) + upper(b - 1)


def _standard(a: Array, b: Array, p: Array, q: Array) -> Array:
    total, excess = a + b, excess_over_share(a, b, p, q)
    concentrated = jnp.maximum(a, b) >= SADDLE_FROM
    terms = component_term(a, p, excess, total, concentrated) + component_term(b, q, -excess, total, concentrated)
    return terms + total_term(total, 2, concentrated)


def _shapes_nth(in_a: int, in_b: int, a: Array, b: Array, p: Array, q: Array) -> Array:
    if in_a and in_b:
        return gammaln_nth_positive(in_a + in_b, a + b)
    if in_b:
        return _shapes_nth(in_b, 0, b, a, q, p)
    return shape_slope(a, b, p, q) if in_a == 1 else gammaln_difference(in_a, a, b)


def _edge(y: Array, a: Array, b: Array, scale: Array) -> Edge:
    return nearest_edge(a - 1, b - 1, y / scale, (scale - y) / scale, -betaln(a, b) - accurate.log(scale))


_BETA = Distribution(
    _log_nth,
    valid=lambda a, b, scale: is_positive_finite(a) & is_positive_finite(b) & is_positive_finite(scale),
    inside=lambda y, a, b, scale: (y >= 0) & (y <= scale),
    has_scale=True,
    edge=_edge,
    bounded=True,
)

_cdf = _BETA.tail(betainc, 0, 1)
_ppf = _BETA.quantile(lambda q, a, b: betaincinv(a, b, q))


@elementwise(_BETA.log_density, name="beta.logpdf")
def logpdf(x: ArrayLike, a: ArrayLike, b: ArrayLike, loc: ArrayLike = 0, scale: ArrayLike = 1) -> Array:
    """The log of z^(a - 1) (1 - z)^(b - 1) / (B(a, b) scale), for z = (x - loc) / scale and a, b, scale > 0.

    At z = 0 and z = 1 the value and the derivatives are the limits from inside.

    >>> print(f"{stats.beta.logpdf(0.25, 1e7, 3e7):.4f}")
    8.6702
    """
    return _BETA.log_density(x, a, b, loc, scale)


@elementwise(_cdf, name="beta.cdf", highest=16)
def cdf(x: ArrayLike, a: ArrayLike, b: ArrayLike, loc: ArrayLike = 0, scale: ArrayLike = 1) -> Array:
    """`betainc(a, b, z)` for z = (x - loc) / scale in [0, 1], and 0 or 1 beyond.

    >>> print(f"{stats.beta.cdf(0.3, 2.5, 4.0):.4f}")
    0.3522
    """
    return _cdf(x, a, b, loc, scale)


@elementwise(_ppf, name="beta.ppf", highest=16)
def ppf(q: ArrayLike, a: ArrayLike, b: ArrayLike, loc: ArrayLike = 0, scale: ArrayLike = 1) -> Array:
    """The inverse of `cdf`, for 0 <= q <= 1.

    >>> print(f"{stats.beta.ppf(0.5, 2.0, 3.0):.4f}")
    0.3857
    """
    return _ppf(q, a, b, loc, scale)


pdf = sibling(logpdf, "pdf", _BETA.density)
sf = sibling(cdf, "sf", _BETA.tail(betaincc, 1, 0))
logcdf = sibling(cdf, "logcdf", _BETA.tail(log_betainc, -jnp.inf, 0, beta_lower))
logsf = sibling(cdf, "logsf", _BETA.tail(log_betaincc, 0, -jnp.inf))
