"""Maclaurin series of a jet, and the quotients that are 0 / 0 where an order is whole."""

import jax.numpy as jnp

from safefuncs._core.jet import Jet, where
from safefuncs._core.series import Maclaurin

QUOTIENT_FROM = 1.5  # in |mu logarithm|


def summed(series: Maclaurin, y: Jet, radius: float) -> Jet:
    return y.apply(lambda k, value: series(value, radius, k))


def over_order(series: Maclaurin, numerator: Jet, mu: Jet, logarithm: Jet) -> Jet:
    """f(mu logarithm) / mu, where `numerator` is f(mu logarithm) and `series` is that of f(y) / y."""
    y = mu * logarithm
    return where(jnp.abs(y.value) < QUOTIENT_FROM, logarithm * summed(series, y, QUOTIENT_FROM), numerator / mu)
