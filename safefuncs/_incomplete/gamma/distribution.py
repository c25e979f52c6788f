"""The regularised incomplete gamma functions P and Q (DLMF 8.2.4), and their logs.

A partial in a alone comes from the jet of the direct tail (tail.py), and any other from the density (density.py).
The log of the direct tail is a sum of logs, and that of the other tail is log1p of it. Some mixed partials of
log Q cancel in both, and are in hazard.py. So do the high partials of log P in a near (1, 1), which come from Kummer's
series (DLMF 8.5.1), and those of either log near a large mean, which are in central.py.
"""

from functools import partial
from math import factorial, log, prod

import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from safefuncs._core import accurate
from safefuncs._core.double_word import rounded
from safefuncs._core.elementwise import elementwise
from safefuncs._core.jet import Jet, powers_up_to
from safefuncs._core.logarithms import log1p, log_any, scaled_log_nth
from safefuncs._core.series import ByPrecision
from safefuncs._core.skipping import by_shortcut, is_long
from safefuncs._core.tabulating import tail_table
from safefuncs._core.tower import CostlyTower, Orders
from safefuncs._gamma.polygamma import gammaln_nth_positive
from safefuncs._incomplete.gamma.central import central_log_partial, is_central
from safefuncs._incomplete.gamma.density import density_partial
from safefuncs._incomplete.gamma.fraction import is_modest
from safefuncs._incomplete.gamma.hazard import upper_slope_partial
from safefuncs._incomplete.gamma.point import Point, log_scaled, point_at
from safefuncs._incomplete.gamma.tail import direct_tail, is_upper_series
from safefuncs._methods.recurrences import hypergeometric_sum

_KUMMER_SHAPE, _KUMMER_BEYOND = 5.0, 0.5  # the largest a, and the largest x - a
_KUMMER_TERMS = ByPrecision(22, 34)


def _on_domain(a: Array, x: Array, result: Array) -> Array:
    """NaN for a negative argument, and at the two corners where the limit depends on the path."""
    return jnp.where((a >= 0) & (x >= 0) & ~((a == x) & ((a == 0) | (a == jnp.inf))), result, jnp.nan)


def _point(orders: Orders, a: Array, x: Array, x_step: Array | float = 1.0) -> Point:
    return point_at(powers_up_to(orders), a, x, x - a, log_scaled(a, x), (1.0, x_step))


def probability_partial(upper: bool, orders: Orders, a: Array, x: Array) -> Array:
    """A partial derivative of Q if `upper`, else of P."""
    in_a, in_x = orders
    if in_x:
        slope = density_partial(in_a, in_x - 1, abs(a), abs(x))
        return _on_domain(a, x, -slope if upper else slope)

    def by_tail(modest: bool = False) -> Array:
        tail = direct_tail(_point(orders, abs(a), abs(x)), looped=in_a > 2, modest=modest)
        direct = tail.jet().partial(orders)
        return _on_domain(a, x, jnp.where(tail.upper == upper, direct, (0 if in_a else 1) - direct))

    if in_a or a.size != 1 or x.dtype != jnp.float64 or not is_long(x):
        return by_tail()
    return by_shortcut(is_modest(a), partial(by_tail, modest=True), by_tail)


def _smaller_tail(a: Array, x: Array) -> Array:
    tail = direct_tail(_point((0, 0), abs(a), abs(x)))
    size = abs(tail.jet().value)
    return _on_domain(a, x, jnp.where(tail.upper, -size, size))


def underflows_outside(a: Array) -> tuple[Array, Array]:
    """The points beyond which Chernoff's bound on a tail, (x / a)^a exp(a - x), is below the smallest normal float."""
    depth = -log(jnp.finfo(a.dtype).tiny) / a
    reach = jnp.sqrt(2 * depth) + depth
    return a * accurate.exp(-reach), a * (1 + reach)


def log_probability_partial(upper: bool, orders: Orders, a: Array, x: Array) -> Array:
    """A partial derivative of log Q if `upper`, else of log P."""
    return _on_domain(a, x, (_log_partial if any(orders) else _log_value)(upper, orders, abs(a), abs(x)))


def _log_value(upper: bool, orders: Orders, a: Array, x: Array) -> Array:
    tail = direct_tail(_point(orders, a, x))
    direct = tail.exponent.value + log_any(tail.factor.value)
    if upper:
        direct = direct + jnp.where(tail.weight.value < 1, log_any(a), 0)
    return jnp.where(tail.upper == upper, direct, log1p(-tail.jet().value))


def _log_partial(upper: bool, orders: Orders, a: Array, x: Array) -> Array:
    in_a, in_x = orders
    looped = in_a + in_x > 1
    # The series for Q involves log(x), whose derivatives stay in range only in units of x.
    x_step = jnp.where(is_upper_series(a, x, log_scaled(a, x), looped), x, 1) if in_x and upper else 1.0
    if upper and in_x and in_a + in_x > 2:  # and far out, those of the fraction would underflow before its log's do
        x_step = jnp.where(x > 2 * a + 16, jnp.minimum(x, float(jnp.finfo(x.dtype).max) ** 0.5), x_step)
    # log P is nearly linear in a small shape, which only its own series shows.
    point = _point(orders, a, x, x_step)
    # The high derivatives of log(1 - P) cancel just below the mean.
    tail = direct_tail(point, lower_series=not upper, looped=looped, margin=0.75 if upper and in_a > 2 else 0.0)
    direct = (tail.exponent + tail.factor.log(tail.factor.value)).partial(orders)
    if upper:
        for _ in range(in_x):
            direct = rounded(direct / x_step)
        if not in_x:
            direct = direct + jnp.where(a <= 1, scaled_log_nth(in_a, 1.0, a), 0)

    terms = dict((-tail.jet()).terms)
    for m, j in powers_up_to(orders):
        if j:
            weight = (-1 if upper else 1) / prod(map(factorial, (m, j)))
            terms[m, j] = weight * density_partial(m, j - 1, a, x)
    other = Jet(powers_up_to(orders), terms) + 1
    # Where the derivative itself is infinite, it dwarfs the products of lower ones.
    linear = other.term(orders)
    complement = jnp.where(jnp.isinf(linear), linear, other.log(other.value).partial(orders))
    result = jnp.where(tail.upper == upper, direct, complement)
    if in_a + in_x > 2:
        result = jnp.where(is_central(point), central_log_partial(point, upper), result)
    if in_a > 1 and in_a + in_x > 2 and not upper:
        by_kummer = (a < _KUMMER_SHAPE) & (x < a + _KUMMER_BEYOND)
        return jnp.where(by_kummer, _log_lower_by_kummer(orders, a, x), result)
    return upper_slope_partial(orders, a, x, is_central(point), result) if upper and in_x and in_a > 1 else result


def _log_lower_by_kummer(orders: Orders, a: Array, x: Array) -> Array:
    """A partial of log P = a log(x) - x - gammaln(a + 1) + log(M(1, a + 1, x)), of at least second order in a."""
    shape, position = Jet.of(orders, a, 1.0), Jet.of(orders, x, None, 1.0)
    terms = _KUMMER_TERMS(x) + sum(orders)
    total = 1 + hypergeometric_sum(lambda n: position / (shape + n), lambda _: 1.0, shape.support, terms, a * x)
    return total.log(total.value).partial() - (0 if orders[1] else gammaln_nth_positive(orders[0], a + 1))


_gammainc, _gammaincc = (
    CostlyTower(partial(probability_partial, upper), 1, tail_table(_smaller_tail, upper, window=underflows_outside))
    for upper in (False, True)
)
_log_gammainc, _log_gammaincc = (
    CostlyTower(partial(log_probability_partial, upper), shapes=1) for upper in (False, True)
)


@elementwise(_gammainc, highest=16)
def gammainc(a: ArrayLike, x: ArrayLike) -> Array:
    """The regularised lower incomplete gamma function: the integral of t^(a - 1) exp(-t) / Gamma(a) from 0 to x.

    Both arguments run from 0 to infinity, and the edges give the limits. The result is NaN for a negative
    argument, at (0, 0) and at (inf, inf).

    >>> print(f"{jax.grad(jax.grad(gammainc))(3.0, 2.0):.4f}")
    0.0988
    """
    return _gammainc(a, x)


@elementwise(_gammaincc, highest=16)
def gammaincc(a: ArrayLike, x: ArrayLike) -> Array:
    """1 - gammainc(a, x), on the same domain, with a small relative error where it is small.

    >>> print(f"{gammaincc(2e6, 2.001e6):.5f}")
    0.23971
    """
    return _gammaincc(a, x)


@elementwise(_log_gammainc, highest=16)
def log_gammainc(a: ArrayLike, x: ArrayLike) -> Array:
    """log(gammainc(a, x)), on the same domain. It is finite where that underflows, and -inf at x = 0.

    >>> print(f"{log_gammainc(100.0, 0.01):.2f}")
    -824.27
    """
    return _log_gammainc(a, x)


@elementwise(_log_gammaincc, highest=16)
def log_gammaincc(a: ArrayLike, x: ArrayLike) -> Array:
    """log(gammaincc(a, x)), on the same domain. It is finite where that underflows, and -inf at a = 0.

    >>> print(f"{log_gammaincc(3.0, 1000.0):.2f}")
    -986.88
    """
    return _log_gammaincc(a, x)
