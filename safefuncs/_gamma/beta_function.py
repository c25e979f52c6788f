"""The beta function Gamma(a) Gamma(b) / Gamma(a + b) and its logarithm.

Reflection (DLMF 5.5.3) turns every case into an elementary factor and one binomial coefficient
C(x, y) = Gamma(1 + x + y) / (Gamma(1 + x) Gamma(1 + y)) with x, y >= 0. For p <= q and s = p + q:

    p >= 0               (1 / p + 1 / q) / C(p, q)
    p < 0, s > 0         pi s C(-p, s) / (q sin(pi p))
    p < 0 <= q, s <= 0   sin(pi s) / (q sin(pi p) C(q, -s))
    q < 0                pi sin(pi s) C(-p, -q) / (sin(pi p) sin(pi q))

Derivatives of the logarithm are those of `log_poch`. Derivatives of B follow from them, except that a
nearby zero is factored out first, that mixed ones above -3/8 are in `beta_mixed.py`, and that those beside a pole
which they cancel are in `beta_poles.py`, as are high mixed ones at two negative arguments. High ones in a positive
argument alone come from `poch` where the other is a little below 0.
"""

from math import pi

import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from safefuncs._core.chain_rule import leibniz, relative_partials
from safefuncs._core.double_word import rounded
from safefuncs._core.elementwise import elementwise
from safefuncs._core.logarithms import log_any, log_positive
from safefuncs._core.tower import LongTower, Orders, Tower
from safefuncs._core.trigonometry import sin_cos_pi
from safefuncs._gamma.beta_mixed import mixed_partial_times_binomial
from safefuncs._gamma.beta_poles import is_beside_pole, mixed_partial_by_integral, partial_beside_pole, suits_integral
from safefuncs._gamma.binomial import log_binomial
from safefuncs._gamma.differences import gammaln_difference
from safefuncs._gamma.gamma_function import gamma_nth
from safefuncs._gamma.pochhammer import poch_nth
from safefuncs._gamma.polygamma import gammaln_nth_positive
from safefuncs._gamma.reflection import LOW_ORDERS, Step, sin_cos_pi_of_sum, sparing_reflection
from safefuncs._methods.split_exponentials import times_exp_keeping_poles

_CANCELLED_BY_HAND_ABOVE = -0.375
_POLE_SERIES_UNDERFLOWS = 1e6  # the a + b from which the jets of beta_poles.py are not trusted in one argument
_INTEGRAL_ORDERS = range(3, 9)  # higher ones peak too sharply for its nodes


def betaln_nth(orders: Orders, a: Array, b: Array) -> Array:
    """A partial of betaln."""
    i, j = orders
    if i and j:
        return -Step(a, b).end.log_gamma(i + j)
    if i or j:
        return -Step(a, b).log_ratio(i) if i else -Step(b, a).log_ratio(j)
    factor, exponent = _factored(a, b)
    return jnp.where(jnp.isinf(factor) & (exponent == exponent), jnp.inf, log_any(abs(factor)) + exponent)


def _reciprocal_sum(a: Array, b: Array) -> Array:
    # It underflows only where the binomial's logarithm swamps its own.
    return jnp.maximum(1 / a + 1 / b, float(jnp.finfo(a.dtype).tiny))


def _factored(a: Array, b: Array, without_zero: Array | None = None) -> tuple[Array, Array]:
    """B as factor exp(exponent). Where `without_zero` holds, it is divided by sin(pi s) / pi."""
    p, q, s = jnp.minimum(a, b), jnp.maximum(a, b), a + b
    positive, negative, sum_positive = p >= 0, q < 0, s > 0
    x = jnp.where(positive | negative | sum_positive, abs(p), q)
    y = jnp.where(positive | negative, abs(q), abs(s))
    logarithm = log_binomial(x, y)
    exponent = jnp.where(~positive & (negative | sum_positive), logarithm, -logarithm)

    (sin_p, _), (sin_q, cos_q), (sin_s, _) = sin_cos_pi(p), sin_cos_pi(q), sin_cos_pi_of_sum(a, b)
    share = jnp.where(q == jnp.inf, 1, s / q)
    if without_zero is not None:
        share = jnp.where(without_zero, share * (pi / sin_s), share)
        sin_s = jnp.where(without_zero, pi, sin_s)
        sin_q = jnp.where(without_zero & (q > 0), 1, sin_q)
    cancels = (sin_q == 0) & (q > 0) & ~sum_positive  # B is rational in p, and finite at these integers
    sines = jnp.where(cancels, cos_q, rounded(jnp.where(sum_positive, pi * share, sin_s) / sin_p))
    reflected = sines / jnp.where(sum_positive, 1, jnp.where(negative, sin_q * (1 / pi), q))
    pole = ((sin_p == 0) & ~cancels) | ((sin_q == 0) & (q <= 0))
    factor = jnp.where(positive, _reciprocal_sum(abs(p), abs(q)), jnp.where(pole, jnp.inf, reflected))
    # Every float far enough down the negative axis is a pole.
    is_unscaled = (p == -jnp.inf) | (pole & ~positive & (p <= -1))
    return jnp.where(p == -jnp.inf, jnp.inf, factor), jnp.where(is_unscaled, 0, exponent)


def beta_nth(orders: Orders, a: Array, b: Array) -> Array:
    """A partial of beta."""
    if not any(orders):
        return times_exp_keeping_poles(*_factored(a, b))
    result = _beta_partial(orders, a, b)
    if sum(orders) == 1:
        return result
    first = 0 if all(orders) else 1  # a partial in one argument already cancels the other's pole at 0
    cancels = (is_beside_pole(b, first, orders[0]) | is_beside_pole(a, first, orders[1])) & jnp.isfinite(a + b)
    cancels &= ~(_is_near_axes(a, b) & all(orders))
    if sum(orders) > 2 and all(orders):
        cancels |= (jnp.maximum(a, b) < _CANCELLED_BY_HAND_ABOVE) & (a != jnp.rint(a)) & (b != jnp.rint(b))
    result = jnp.where(cancels, partial_beside_pole(orders, a, b), result)
    if sum(orders) > 2 and not all(orders):
        by_poch = _nearly_polynomial(sum(orders), *((a, b) if orders[0] else (b, a)), result)
        return jnp.where(cancels & (a + b < _POLE_SERIES_UNDERFLOWS), result, by_poch)
    if all(orders) and sum(orders) in _INTEGRAL_ORDERS:
        result = jnp.where(suits_integral(orders, a, b), mixed_partial_by_integral(orders, a, b), result)
    return result


def _nearly_polynomial(k: int, a: Array, b: Array, otherwise: Array) -> Array:
    """The k-th derivative in a as that of Gamma(b) poch(a + b, -b), where that is like a low power of a."""
    applies = (a > 0.5) & (a < jnp.inf) & (b < -0.5) & (b > -k - 1) & (b != jnp.rint(b))
    return jnp.where(applies, gamma_nth(0, b) * poch_nth((k, 0), a + b, -b), otherwise)


def _is_near_axes(a: Array, b: Array) -> Array:
    return jnp.minimum(jnp.minimum(a, b), a + b) > _CANCELLED_BY_HAND_ABOVE


def _beta_partial(orders: Orders, a: Array, b: Array) -> Array:
    if not all(orders):
        if not orders[0]:
            a, b, orders = b, a, orders[::-1]
        # The partials in a have a limit at the pole b = 0, which this floor reaches to working precision.
        info = jnp.finfo(a.dtype)
        floor = jnp.maximum(float(info.eps) / 256 * jnp.minimum(abs(a), 1), float(info.tiny))
        b = jnp.where(abs(b) < floor, jnp.copysign(floor, b), b)
    steps = Step(a, b), Step(b, a)
    total = steps[0].end
    nearest_pole = jnp.minimum(*(abs(step.start.sin) for step in steps))
    if sum(orders) > 1:
        # An argument with no pole of its own moves the zero alone, so no pole cancels it.
        for order, moved, other in zip(orders, steps, steps[::-1]):
            if order:
                nearest_pole = jnp.where(moved.start.reflected | (other.start.sin == 0), nearest_pole, 1)
        if not orders[1]:
            nearest_pole = jnp.where(steps[1].start.reflected, nearest_pole, abs(steps[0].start.sin))
    near_zero = (total.x < 0.25) & (jnp.minimum(a, b) < 0) & (2 * abs(total.sin) < nearest_pole)

    def log_jet(lower: Orders) -> Array:
        k = sum(lower)
        if all(lower):
            return jnp.where(near_zero, 0, total.log_rho(k)) - total.log_smooth(k)
        step = steps[0] if lower[0] else steps[1]
        return -step.log_smooth(k) - jnp.where(near_zero, step.start.log_rho(k), step.log_periodic(k))

    def zero_jet(lower: Orders) -> Array:
        return jnp.where(near_zero, total.rho(sum(lower)), float(not any(lower)))

    factor, exponent = _factored(a, b, near_zero)
    relative = relative_partials(log_jet)
    factor = factor * jnp.where(near_zero, leibniz(zero_jet, relative, orders), relative(orders))
    if all(orders):
        sinc_a, sinc_b, sinc_s = (jnp.where(x < 0, sin_cos_pi(x)[0] / (pi * x), 1) for x in (a, b, a + b))
        by_hand = mixed_partial_times_binomial(orders, a, b) * (sinc_s / (sinc_a * sinc_b))
        factor = jnp.where(_is_near_axes(a, b), by_hand, factor)
    return jnp.where(exponent == -jnp.inf, 0, times_exp_keeping_poles(factor, exponent))


def _betaln_positive(orders: Orders, a: Array, b: Array) -> Array:
    i, j = orders
    if i and j:
        return -gammaln_nth_positive(i + j, a + b)
    if i or j:
        return -gammaln_difference(i, a, b) if i else -gammaln_difference(j, b, a)
    return log_positive(1 / a + 1 / b) - log_binomial(a, b)


def _beta_positive(orders: Orders, a: Array, b: Array) -> Array:
    relative = relative_partials(lambda lower: _betaln_positive(lower, a, b))(orders)
    return times_exp_keeping_poles((1 / a + 1 / b) * relative, -log_binomial(a, b))


_betaln = Tower(sparing_reflection(betaln_nth, _betaln_positive, LOW_ORDERS))
_beta = LongTower(sparing_reflection(beta_nth, _beta_positive, LOW_ORDERS - {(1, 1)}))  # that one would cancel


@elementwise(_betaln)
def betaln(a: ArrayLike, b: ArrayLike) -> Array:
    """log|B(a, b)| = gammaln(a) + gammaln(b) - gammaln(a + b), for any real a and b.

    It and its derivatives keep their digits when one argument dwarfs the other. It is +inf at the poles
    of `beta` and -inf at its zeros.

    >>> print(f"{betaln(1e8, 0.5):.4f} {jax.grad(betaln)(1e8, 0.5):.4e}")
    -8.6380 -5.0000e-09
    """
    return _betaln(a, b)


@elementwise(_beta, highest=32)
def beta(a: ArrayLike, b: ArrayLike) -> Array:
    """The beta function B(a, b) = Gamma(a) Gamma(b) / Gamma(a + b), for any real a and b.

    It is +inf where a or b is a pole of Gamma, and 0 where only a + b is. For a negative integer a and an
    integer 0 < b <= -a it is finite, the limit in a.

    >>> print(f"{beta(2.0, 3.0):.5f} {beta(-2.5, 1.0):.5f}")
    0.08333 -0.40000
    """
    return _beta(a, b)
