"""The beta distribution.

log density    the saddle-point form (saddle.py) if a shape is large, and otherwise as written
tails          the incomplete beta function (DLMF 8.17.2), and for the quantile its inverse
"""

import jax.numpy as jnp
from jax import Array

from safefuncs._core.double_word import unrepeated
from safefuncs._core.logarithms import log_positive
from safefuncs._core.series import horner
from safefuncs._core.tower import Orders
from safefuncs._densities.beta_kernel import component_term, nearest_edge, shape_slope, total_term
from safefuncs._densities.continuous import Continuous
from safefuncs._densities.entropies import beta_entropy
from safefuncs._densities.gamma_kernel import SADDLE_FROM
from safefuncs._densities.power_tails import beta_lower
from safefuncs._densities.saddle import excess_over_share, log_nth
from safefuncs._densities.special_tails import SpecialTail
from safefuncs._gamma.beta_function import betaln
from safefuncs._gamma.differences import gammaln_difference
from safefuncs._gamma.polygamma import gammaln_nth_positive
from safefuncs._incomplete.beta.betainc import betainc, betaincc, log_betainc, log_betaincc
from safefuncs._incomplete.beta.betaincinv import betainccinv, betaincinv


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
    return unrepeated(terms + total_term(total, 2, concentrated))


def _shapes_nth(in_a: int, in_b: int, a: Array, b: Array, p: Array, q: Array) -> Array:
    if in_a and in_b:
        return gammaln_nth_positive(in_a + in_b, a + b)
    if in_b:
        return _shapes_nth(in_b, 0, b, a, q, p)
    return shape_slope(a, b, p, q) if in_a == 1 else gammaln_difference(in_a, a, b)


def beta_tail(a: Array, b: Array, x: Array, y: Array, in_logs: bool = False) -> Array:
    """betainc(a, b, x) or its log, from whichever of x and y = 1 - x is smaller."""
    lower, upper = (log_betainc, log_betaincc) if in_logs else (betainc, betaincc)
    args = [jnp.where(x <= y, *pair) for pair in ((a, b), (b, a), (x, y))]
    return jnp.where(x <= y, lower(*args), upper(*args))


BETA = Continuous(
    "beta",
    """The density is z^(a - 1) (1 - z)^(b - 1) / B(a, b), for 0 <= z <= 1 and a, b > 0.

    >>> print(f"{stats.beta.logpdf(0.25, 1e7, 3e7):.4f} {stats.beta.sf(5e-8, 2.0, 1e9):.3e}")
    8.6702 9.837e-21
    """,
    shapes="a b",
    support=(0, 1),
    kernel=_log_nth,
    edge=lambda at, a, b: nearest_edge(a - 1, b - 1, at.y / at.scale, (at.scale - at.y) / at.scale, -betaln(a, b)),
    cdf=SpecialTail(betainc),
    sf=SpecialTail(betaincc),
    logcdf=SpecialTail(log_betainc, beta_lower),
    logsf=SpecialTail(log_betaincc),
    ppf=lambda q, a, b: betaincinv(a, b, q),
    isf=lambda q, a, b: betainccinv(a, b, q),
    entropy=beta_entropy,
)
