"""The Poisson distribution.

The value is a deviance and a Stirling remainder (Loader's form, saddle.py). The partials are gamma_kernel.py's, and
the tails are incomplete gamma functions (DLMF 8.4.10).
"""

import jax.numpy as jnp
from jax import Array

from safefuncs._core.tower import Orders
from safefuncs._densities.discrete import Discrete
from safefuncs._densities.gamma_kernel import gamma_edge, gamma_nth, power_and_decay_nth
from safefuncs._densities.saddle import deviance_from_mean, log_factorial_rest
from safefuncs._incomplete.gamma.distribution import gammainc, gammaincc, log_gammainc, log_gammaincc


def poisson_nth(orders: Orders, k: Array, mu: Array, whole: bool = True) -> Array:
    in_k, in_mu = orders
    if in_k:
        return gamma_nth((in_mu, in_k, 0), mu, k + 1, jnp.ones((), mu.dtype))
    if in_mu:
        return power_and_decay_nth(in_mu, mu, k, 1.0)
    return -deviance_from_mean(k, mu) - log_factorial_rest(k, whole)


POISSON = Discrete(
    "poisson",
    """The probability of k is mu^k exp(-mu) / k!, for mu >= 0.

    >>> print(f"{stats.poisson.logpmf(10**7, 1e7):.4f} {stats.poisson.cdf(1e6, 1e6):.5f}")
    -8.9780 0.50027
    """,
    shapes="mu",
    valid=lambda mu: mu >= 0,
    kernel=poisson_nth,
    edge=lambda k, mu: gamma_edge(mu, k + 1),
    cdf=lambda k, mu: gammaincc(k + 1, mu),
    sf=lambda k, mu: gammainc(k + 1, mu),
    logcdf=lambda k, mu: log_gammaincc(k + 1, mu),
    logsf=lambda k, mu: log_gammainc(k + 1, mu),
    mean=lambda mu: mu,
    cumulants=lambda mu: (mu, 1.0, 1.0),
)
