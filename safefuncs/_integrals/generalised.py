"""The generalised exponential integral E_v(x), for real v >= 0 and x >= 0 (DLMF 8.19).

    x < 1        the power series (DLMF 8.19.10). With v = n + d and |d| <= 1/2, its n-th term and the leading
                 Gamma(1 - v) x^(v - 1) have opposite poles at d = 0, and are carried as one
    otherwise    the even part of the continued fraction (DLMF 8.19.17)

A derivative in x lowers the order by 1 (DLMF 8.19.13). The series takes it so, and the fraction as a jet.
"""

import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from safefuncs._core.elementwise import elementwise
from safefuncs._core.exponentials import EXPREL_SERIES
from safefuncs._core.factors import times_each
from safefuncs._core.jet import Jet, Number, where
from safefuncs._core.logarithms import log_positive
from safefuncs._core.series import ByPrecision
from safefuncs._core.tower import Orders, Tower
from safefuncs._methods.continued_fractions import continued_fraction, continued_fraction_as_ratio
from safefuncs._methods.jet_series import over_order, summed
from safefuncs._methods.reciprocal_gamma import SECANT
from safefuncs._methods.recurrences import recur_jets
from safefuncs._methods.split_exponentials import times_exp

_TERMS, _DEPTH = ByPrecision(11, 19), ByPrecision(22, 92)


def _series(v: Jet, x: Array, lowest: int) -> Jet:
    """For an order that rounds to `lowest` or more."""
    n = jnp.rint(v.value)
    offset, log_x = v - n, Jet.of(v.orders, log_positive(x))
    secant = summed(SECANT, -offset, 0.5)
    gamma, power = 1.0 / (1.0 - offset * secant), (offset * log_x).exp()  # Gamma(1 - d) and x^d

    def step(j: Number, term: Jet, pair: Jet, total: Jet) -> list[Jet]:
        """`pair` is (the ratio of the two terms that would meet at j - 1) / d."""
        total = total + term * where(j == n - 1, pair, 1.0 / (-v + (j + 1)))
        return [term * (x * (-1 / (j + 1))), (pair * (j + 1) - 1.0) / (offset + (j + 1)), total]

    start = [
        Jet.of(v.orders, 1.0),
        gamma * (over_order(EXPREL_SERIES, power - 1.0, offset, log_x) + secant),
        Jet.zero(v.orders),
    ]
    total = recur_jets(step, start, range(_TERMS(x) + 2 * v.orders[0]), x * n)[2]
    leading = gamma * power / x
    for j in range(1, 1 - lowest):
        leading = where(n <= -j, leading * ((j - offset) / x), leading)
    return where(n <= 0, leading, 0.0) - total


def _fraction(v: Jet, x: Jet) -> Jet:
    """exp(x) E_v(x)."""
    total, zero = x + v, Jet.zero(v.orders)
    levels = range(_DEPTH(x.value) + 6 * min(sum(v.orders), 8), 0, -1)
    if any(v.orders):
        rest = continued_fraction(lambda n: (v + (n - 1)) * -n, lambda n: total + 2 * n, zero, levels, total.value)
        return 1.0 / (rest + total)
    # Level n is divided by about its size, which is x + v + n.
    unit, order = 1 / (total.value + 8), v.value
    top, bottom = continued_fraction_as_ratio(
        lambda n: (order + (n - 1)) * (unit * unit) * (-n / (_scale(n) * _scale(n - 1))),
        lambda n: (total.value + 2 * n) * unit * (1 / _scale(n)),
        (jnp.zeros_like(unit), jnp.ones_like(unit)),
        levels,
    )
    return Jet.of(v.orders, unit / (top / bottom + total.value * unit))


def _scale(n: float) -> float:
    return 2.0 ** int(n / 16).bit_length()


@Tower
def _expn(orders: Orders, v: Array, x: Array) -> Array:
    a, b = orders
    near = (-1) ** b * _series(Jet.of((a,), v - b, 1.0), x, -b).partial()
    argument = Jet.of(orders, x, None, 1.0)
    far = times_exp((_fraction(Jet.of(orders, v, 1.0), argument) * (-argument).relative_exp()).partial(), -x)
    inverse = 1 / (v - b - 1)
    at_zero = (-1) ** (a + b) * jnp.where(v - b > 1, times_each(inverse, range(1, a + 1), inverse), jnp.inf)
    result = jnp.where(x == 0, at_zero, jnp.where(jnp.isinf(x + v), 0, jnp.where(x < 1, near, far)))
    return jnp.where((v >= 0) & (x >= 0), result, jnp.nan)


@elementwise(_expn, highest=16)
def expn(n: ArrayLike, x: ArrayLike) -> Array:
    """E_n(x), the integral of exp(-x t) / t^n over t > 1, for real n >= 0 and x >= 0.

    Unlike SciPy's, the order need not be whole, and can be differentiated.

    >>> print(f"{expn(0.5, 2.0):.5f} {expn(3, 0.0)}")
    0.05703 0.5
    """
    return _expn(n, x)
