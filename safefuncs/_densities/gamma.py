"""The gamma distribution, and the chi-squared and inverse gamma, which are made from it.

The log density is in gamma_kernel.py. The tails are P and Q (DLMF 8.2.4), and the quantiles are their inverses.
The inverse gamma is the gamma with the variable and the scale exchanged.
"""

from collections.abc import Callable

import jax.numpy as jnp
from jax import Array

from safefuncs._core.composites import Formula, no_slope_where
from safefuncs._core.logarithms import log_ratio
from safefuncs._core.tower import Orders
from safefuncs._densities.continuous import HALF_LINE, Continuous, Position
from safefuncs._densities.entropies import gamma_entropy
from safefuncs._densities.gamma_kernel import gamma_edge, gamma_nth
from safefuncs._densities.methods import ContinuousMethods, publish
from safefuncs._densities.power_tails import gamma_lower, gamma_upper
from safefuncs._densities.saddle import log_nth
from safefuncs._densities.special_tails import SpecialTail
from safefuncs._elementary.roots import reciprocal
from safefuncs._incomplete.gamma.distribution import gammainc, gammaincc, log_gammainc, log_gammaincc
from safefuncs._incomplete.gamma.quantile import gammainccinv, gammaincinv

GAMMA = Continuous(
    "gamma",
    """The density is z^(a - 1) exp(-z) / Gamma(a), for z >= 0 and a > 0.

    >>> print(f"{stats.gamma.logpdf(1e7, 1e7):.4f} {stats.gamma.logsf(1000.0, 3.0):.1f}")
    -8.9780 -986.9
    """,
    shapes="a",
    support=HALF_LINE,
    kernel=gamma_nth,
    edge=lambda at, a: gamma_edge(at.z, a),
    cdf=SpecialTail(gammainc),
    sf=SpecialTail(gammaincc),
    logcdf=SpecialTail(log_gammainc, gamma_lower),
    logsf=SpecialTail(log_gammaincc, gamma_upper),
    ppf=lambda q, a: gammaincinv(a, q),
    isf=lambda q, a: gammainccinv(a, q),
    entropy=gamma_entropy,
)


def _by_gamma(method: Formula) -> Formula:
    return lambda *args: method(*args[:-3], 0.5 * args[-3], args[-2], 2 * args[-1])


CHI2 = publish(
    ContinuousMethods,
    "chi2",
    """The gamma distribution with shape df / 2 and twice the scale, for df > 0.

    >>> print(f"{stats.chi2.logpdf(2e7, 2e7):.4f} {stats.chi2.sf(100.0, 1.0):.3e}")
    -9.6711 1.524e-23
    """,
    "df",
    list(map(_by_gamma, GAMMA.methods)),
)


def _inverse_nth(orders: Orders, y: Array, a: Array, scale: Array) -> Array:
    in_y, in_a, in_scale = orders
    if in_a or (in_y and in_scale):
        return gamma_nth(orders[::-1], scale, a, y)
    if in_y:
        return -log_nth(in_y, y, (a + 1) - in_y * (scale / y))
    if in_scale:
        return log_nth(in_scale, scale, a - scale / y if in_scale == 1 else a)
    return jnp.where(y == 0, -jnp.inf, gamma_nth(orders, scale, a, y) + log_ratio(scale, y))


def _exchanged(method: Formula, at_zero: float) -> Formula:
    def tail(at: Position, a: Array) -> Array:
        return jnp.where((at.y == 0) & (at_zero > -jnp.inf), at_zero, method(at.scale, a, 0, at.y))

    return tail


def _inverse_quantile(of_gamma: Formula) -> Callable[[Array, Array], Array]:
    return lambda q, a: reciprocal(of_gamma(a, q)) + no_slope_where((q == 0) | (q == 1), q)


INVGAMMA = Continuous(
    "invgamma",
    """The density is z^(-a - 1) exp(-1 / z) / Gamma(a), for z >= 0 and a > 0.

    >>> print(f"{stats.invgamma.logpdf(1e-7, 1e7):.3f} {stats.invgamma.logsf(1e20, 3.0):.2f}")
    23.258 -139.95
    """,
    shapes="a",
    support=HALF_LINE,
    kernel=_inverse_nth,
    cdf=_exchanged(GAMMA.methods.sf, 0),
    sf=_exchanged(GAMMA.methods.cdf, 1),
    logcdf=_exchanged(GAMMA.methods.logsf, -jnp.inf),
    logsf=_exchanged(GAMMA.methods.logcdf, 0),
    ppf=_inverse_quantile(gammainccinv),
    isf=_inverse_quantile(gammaincinv),
    entropy=lambda a: gamma_entropy(a, -1.0),
)
