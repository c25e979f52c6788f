"""The Pochhammer symbol Gamma(a + m) / Gamma(a) (DLMF 5.2.5) and its logarithm.

`reflection.py` splits the ratio into a periodic factor, which holds every zero and pole, and a smooth
one. Derivatives of the symbol follow by Leibniz's rule, so none is formed as 0 times infinity. Beside a = 0 the high
derivatives of a sine would cancel, so those beyond the second in a are taken from a * poch(a + 1, m - 1).
"""

from functools import cache
from math import comb, factorial, pi, prod

import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from safefuncs._core.chain_rule import Partials, leibniz, relative_partials, total
from safefuncs._core.double_word import rounded
from safefuncs._core.elementwise import elementwise
from safefuncs._core.jet import Jet
from safefuncs._core.logarithms import log_any
from safefuncs._core.series import ByPrecision, to_float
from safefuncs._core.strong_zero import times
from safefuncs._core.tower import CostlyTower, Orders
from safefuncs._gamma.differences import gammaln_difference, signed_gammaln_difference
from safefuncs._gamma.polygamma import gammaln_nth_positive
from safefuncs._gamma.reflection import LOW_ORDERS, Step, sparing_reflection
from safefuncs._methods.split_exponentials import times_exp_keeping_poles

PRODUCT_UP_TO = 8  # whole steps up to this are multiplied out, so that small integers are exact
_POWER_FROM = ByPrecision(2.0**26, 2.0**62)  # from here the symbol is a^m to working precision, or out of range


def log_poch_nth(orders: Orders, a: Array, m: Array) -> Array:
    """A partial of log_poch."""
    step = Step(a, m)
    return step.end.log_gamma(sum(orders)) if orders[1] else step.log_ratio(orders[0])


def poch_nth(orders: Orders, a: Array, m: Array) -> Array:
    """A partial of poch."""
    step = Step(a, m)
    if not any(orders):
        ratio = times_exp_keeping_poles(step.periodic(), step.log_smooth(0))
        return _product_if_short(a, m, jnp.where((m == 0) & jnp.isinf(a), 1, ratio))
    start, zeros = a, _periodic_jet(step)
    if orders[0] > 2:
        beside_zero = step.straddles & (abs(a) < 0.5)
        start = jnp.where(beside_zero, a + 1, a)
        step = Step(start, jnp.where(beside_zero, m - 1, m))
        periodic = _periodic_jet(step)

        def zeros(lower: Orders) -> Array:
            return jnp.where(beside_zero, float(lower == (1, 0)) if any(lower) else a, periodic(lower))

    smooth = relative_partials(lambda lower: step.end.log_smooth(sum(lower)) if lower[1] else step.log_smooth(lower[0]))

    def smooth_part(lower: Orders) -> Array | float:
        if lower[0] < orders[0] - 1 or not is_high_in_start(orders):
            return smooth(lower)
        relative = relative_in_start(lower[0], jnp.where(step.both, 1 - step.high, start), step.m)
        relative = jnp.where(step.both, (-1) ** lower[0] * relative, relative)
        return jnp.where((step.m > 0.5) & ~step.straddles, relative, smooth(lower))

    factor = leibniz(zeros, smooth_part, orders)
    return times_exp_keeping_poles(*power_law_if_huge(orders, a, m, factor, step.log_smooth(0)))


def _product_if_short(a: Array, m: Array, otherwise: Array) -> Array:
    product = a
    for j in range(1, PRODUCT_UP_TO):
        product = product * jnp.where(j < m, a + j, 1)
    return jnp.where((m >= 1) & (m <= PRODUCT_UP_TO) & (m == jnp.rint(m)), product, otherwise)


def _log_poch_positive(orders: Orders, a: Array, m: Array) -> Array:
    return gammaln_nth_positive(sum(orders), a + m) if orders[1] else gammaln_difference(orders[0], a, m)


def _poch_positive(orders: Orders, a: Array, m: Array) -> Array:
    relative = relative_partials(lambda lower: _log_poch_positive(lower, a, m))(orders)
    result = times_exp_keeping_poles(jnp.asarray(relative, a.dtype), gammaln_difference(0, a, m))
    return result if any(orders) else _product_if_short(a, m, result)


def is_high_in_start(orders: Orders) -> bool:
    return orders[0] > 2 and not orders[1]


def relative_in_start(k: int, a: Array, m: Array) -> Array:
    """The k-th derivative in a of poch(a, m), over its value, for a, m > 0.

    At a whole m below k it vanishes, so the nearest such polynomial a (a + 1) ... is taken out as a factor.
    """
    whole = jnp.minimum(jnp.rint(m), k - 1)
    polynomial = Jet.of((k,), jnp.ones_like(a * m))
    for j in range(k - 1):
        polynomial = polynomial * Jet.of((k,), 1.0, jnp.where(j < whole, 1 / (a + j), 0))
    rest = relative_partials(lambda lower: signed_gammaln_difference(lower[0], a + whole, m - whole))
    return leibniz(lambda lower: polynomial[lower] * float(factorial(lower[0])), rest, (k,))


def _periodic_jet(step: Step) -> Partials:
    """The partials of rho(a) / rho(a + m)."""
    start, end = step.start, step.end
    cosecant = relative_partials(lambda k: -end.log_rho(k[0]))
    cosecant_squared = relative_partials(lambda k: -2 * end.log_rho(k[0]))

    @cache
    def jet(orders: Orders) -> Array:
        i, j = orders
        if i == j == 0:
            return step.periodic()
        general = total([comb(i, n) * (start.rho(n) / end.rho(0)) * cosecant((i - n + j,)) for n in range(i + 1)])
        if j:
            return general
        # The ratio is cos(pi m) - sin(pi m) cot(pi (a + m)), which has the small m as a factor.
        along = rounded(pi * step.sin_m / end.sin) / end.sin * cosecant_squared((i - 1,))
        return jnp.where(step.whole, 0, jnp.where(step.both, along, general))

    return jet


def power_law_if_huge(
    orders: Orders, a: Array, m: Array, factor: Array, exponent: Array, log_weight: Partials = lambda lower: 0.0
) -> tuple[Array, Array]:
    """A partial given as factor exp(exponent), replaced by that of weight(m) a^m where a is huge.

    The factor holds a^-i there, which underflows long before the partial does. It moves to the exponent.
    """
    in_a = orders[0]
    if in_a == 0:
        return factor, exponent
    log_a, capped = log_any(a), jnp.minimum(m, in_a + 64)  # a larger power overflows regardless

    def log_jet(lower: Orders) -> Array | float:
        i, j = lower
        if i == 0:
            return log_weight(lower) + (log_a if j == 1 else 0.0)
        return (-1) ** (i - 1) * to_float(factorial(i - 1), a.dtype) * (capped if j == 0 else float(j == 1))

    # At infinity the factor's logs are infinite too, and only the power decides.
    vanishes = (a == jnp.inf) & (m < in_a)
    power = relative_partials(log_jet)(orders) if orders[1] else prod(capped - j for j in range(in_a))
    power = jnp.where(vanishes, 0, power)
    is_power = (a > _POWER_FROM(a)) & (m > 0.25) & (m < a * 2.0**-10) | (a == jnp.inf)
    logarithm = times(m - in_a, log_a) + log_weight((0, 0))
    return jnp.where(is_power, power, factor), jnp.where(is_power, logarithm, exponent)


_log_poch = CostlyTower(sparing_reflection(log_poch_nth, _log_poch_positive, LOW_ORDERS, is_step=True), shapes=2)
# The second derivative in a would cancel beside 0.
_poch = CostlyTower(sparing_reflection(poch_nth, _poch_positive, LOW_ORDERS - {(2, 0)}, is_step=True), shapes=2)


@elementwise(_log_poch)
def log_poch(a: ArrayLike, m: ArrayLike) -> Array:
    """log|Gamma(a + m) / Gamma(a)|, for any real a and m.

    It keeps its digits where gammaln(a + m) - gammaln(a) loses them, at m much smaller than a. It is 0 at
    m = 0, -inf at the zeros of `poch` and +inf at its poles.

    >>> print(f"{log_poch(1e8, 0.5):.4f} {jax.grad(log_poch)(1e8, 0.5):.4e}")
    9.2103 5.0000e-09
    """
    return _log_poch(a, m)


@elementwise(_poch, highest=32)
def poch(z: ArrayLike, m: ArrayLike) -> Array:
    """The rising factorial Gamma(z + m) / Gamma(z), for any real z and m.

    It is 0 where only z is a pole of Gamma, and +inf where only z + m is. Where both are, it is the limit
    in z with m fixed, which is the finite product; it has no derivative in m there.

    >>> print(f"{poch(-5.0, 3.0):.1f} {jax.grad(poch)(0.0, 0.5):.4f}")
    -60.0 1.7725
    """
    return _poch(z, m)
