"""The slope of log Q in x, for its second and higher derivatives in a.

The slope is -h / x, with the hazard h = x^a exp(-x) / (Gamma(a) Q). That is nearly linear in a, so those derivatives
cancel unless the linear part is left out by hand.

    x >= max(1/4, a - 1)    Legendre's fraction (fraction.py) without its first level, unless it is near a large a
    x < 1/4, a <= 1         the series of tail.py, as exp(-x) B / (L - B sum). Here exp(a L) = Gamma(1 + a) / x^a,
                            and B = a L / expm1(a L) is the generating function of the Bernoulli numbers (DLMF 24.2.1)
"""

import jax.numpy as jnp
from jax import Array

from safefuncs._core import accurate
from safefuncs._core.jet import Jet
from safefuncs._core.logarithms import log_positive
from safefuncs._core.tower import Orders
from safefuncs._elementary.removable.bernoulli import inv_exprel_nth
from safefuncs._elementary.removable.logarithmic import log1p_ratio_nth
from safefuncs._incomplete.gamma.fraction import looped_levels
from safefuncs._incomplete.gamma.tail import series_sum
from safefuncs._methods.continued_fractions import continued_fraction
from safefuncs._methods.reciprocal_gamma import reciprocal_gamma_secant
from safefuncs._methods.scaled_jet import per_unit

_FRACTION_FROM = 0.25
_LARGEST_EXPONENT = 8.0  # of a L. Beyond it Q is nearly 1, and nothing cancels


def upper_slope_partial(orders: Orders, a: Array, x: Array, is_central: Array, otherwise: Array) -> Array:
    """A partial of log Q of at least second order in a and first in x, or `otherwise` outside the two regions."""
    below = (orders[0], orders[1] - 1)
    shape = Jet.of(below, a, 1.0)
    in_fraction = (x >= jnp.maximum(_FRACTION_FROM, a - 1)) & (x < jnp.inf) & ~is_central
    in_series = (x < _FRACTION_FROM) & (a <= 1) & (x > 0) & (a * log_positive(x) > -_LARGEST_EXPONENT)
    result = jnp.where(in_series, -per_unit(_by_series(shape, x).partial(), [(x, orders[1])]), otherwise)
    return jnp.where(in_fraction, -hazard_rest(shape, Jet.of(below, x, None, 1.0)).partial(), result)


def hazard_rest(a: Jet, x: Jet, least_x: float = _FRACTION_FROM) -> Jet:
    """h / x, less the part 1 - (a - 1) / x."""
    gap, levels = x - a, looped_levels(x.value, sum(a.orders) + 1, least_x)
    zero = Jet(a.support, {})
    return (
        continued_fraction(lambda n: (a - n) * n, lambda n: gap + (2 * n + 1), zero, levels, gap.value, looped=True) / x
    )


def _by_series(a: Jet, x: Array) -> Jet:
    """h / x, in units of x."""
    relative = Jet.of(a.orders, jnp.ones_like(x), None, 1.0)
    secant = reciprocal_gamma_secant(a)
    length = -(secant * (a * secant).apply(log1p_ratio_nth)) - relative.log(log_positive(x))
    damping = (a * length).apply(inv_exprel_nth)
    hazard = (relative * -x).relative_exp(accurate.exp(-x)) * damping
    return hazard / (length - series_sum(a, relative * x, looped=True) * damping) / relative
