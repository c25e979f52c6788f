"""Partials of the beta function beside a pole that they cancel.

The residue of B(a, b) at b = -n is a polynomial of degree n in a, so a partial of higher order in a has no pole there.
By reflection (DLMF 5.5.3), B is a sum of one term for each argument below 1/2. The term for b = d - n is

    (1 + a / b) ... (1 + a / (b + n - 1))  *  pi / (sin(pi d) Gamma(1 - d))  *  W

    a >= 1/2    W = Gamma(a) / Gamma(a + d)
    a < 1/2     W = Gamma(1 - a - d) / Gamma(1 - a), and the term has a factor cos(pi d)

The slope of log W in a is d times a sum of beta_mixed.py, and that d cancels the sine's zero by hand.

For small a and b several such poles are near at once. But then the partial of orders (i, j) is the integral of
log(t)^i log(1 - t)^j t^(a - 1) (1 - t)^(b - 1) (DLMF 5.12.1), which converges for a > -j and b > -i, and has one sign.
"""

from math import factorial, pi, prod

import jax.numpy as jnp
import numpy as np
from jax import Array

from safefuncs._core import accurate
from safefuncs._core.jet import Jet, where
from safefuncs._core.series import ByPrecision
from safefuncs._core.tower import Orders
from safefuncs._core.trigonometry import sin_cos_pi, sine_nth
from safefuncs._elementary.sinc import sinc_nth
from safefuncs._gamma.beta_mixed import Sums
from safefuncs._gamma.differences import signed_gammaln_difference
from safefuncs._gamma.polygamma import gammaln_nth_positive
from safefuncs._methods.split_exponentials import times_exp_keeping_poles

_REACH = 0.375
_INTEGRAL_UP_TO = 3.0
_STEP, _NODES = ByPrecision(0.125, 0.0625), ByPrecision(30, 70)  # on each side, for log(t / (1 - t)) = 3 sinh(s)


def is_beside_pole(x: Array, first: int, order: int) -> Array:
    """Whether x is near one of the poles -n with first <= n < order."""
    n = jnp.rint(-x)
    return (n >= first) & (n < order) & (abs(x + n) <= _REACH)


def partial_beside_pole(orders: Orders, a: Array, b: Array) -> Array:
    return jnp.where(b < 0.5, _term(orders, a, b), 0) + jnp.where(a < 0.5, _term(orders[::-1], b, a), 0)


def suits_integral(orders: Orders, a: Array, b: Array) -> Array:
    return (jnp.minimum(a + orders[1], b + orders[0]) > 1 - _REACH) & (jnp.maximum(a, b) < _INTEGRAL_UP_TO)


def mixed_partial_by_integral(orders: Orders, a: Array, b: Array) -> Array:
    """By the trapezoid rule, with the powers of t and 1 - t that the logs bring moved into the exponent."""
    (i, j), s = orders, _STEP(a) * np.arange(-_NODES(a), _NODES(a) + 1)
    log_t, log_rest = (-np.logaddexp(0, side * 3 * np.sinh(s)) for side in (-1, 1))
    weights = (log_t / np.exp(log_rest)) ** i * (log_rest / np.exp(log_t)) ** j * 3 * np.cosh(s) * _STEP(a)
    a, b = jnp.broadcast_arrays(a + j, b + i)
    weights, log_t, log_rest = (v.astype(a.dtype).reshape(*[1] * a.ndim, -1) for v in (weights, log_t, log_rest))
    return jnp.sum(weights * accurate.exp(a[..., None] * log_t + b[..., None] * log_rest), -1)


def _term(orders: Orders, a: Array, b: Array) -> Array:
    n = jnp.where(is_beside_pole(b, 1, orders[0]), jnp.rint(-b), 0)
    first, d = Jet.of(orders, a, 1.0), Jet.of(orders, b + n, None, 1.0)
    reflected = a < 0.5
    sign = jnp.where(reflected, -1, jnp.ones_like(a))
    start, step = jnp.where(reflected, 1 - a, a), sign * d.value

    sums = Sums(start - 1, step)
    terms = {power: sums.partial(1, power) / prod(map(factorial, power)) for power in d.support if power[0] < orders[0]}
    secant = Jet(d.support, {power: term * sign if sum(power) % 2 else term for power, term in terms.items()})
    secant = secant * -sign  # the slope of log W in a, over d
    log_end = (((first + d) * sign).with_value(start + step)).apply(gammaln_nth_positive) * -sign
    log_w = Jet.from_gradient(-sign * signed_gammaln_difference(0, start, step), secant * d)
    exponent = log_w + log_end.constant_in(0).offset() - (1 - d).apply(gammaln_nth_positive)

    pair = sin_cos_pi(d.value)
    cosine = (d * pi).apply(lambda k, _: sine_nth(k + 1, *pair))
    times_d = exponent.relative_exp() * where(reflected, cosine, 1.0) / d.apply(sinc_nth)
    # The pole is in the part that is constant in a, which the polynomial cannot bring up to this order.
    term = Jet.from_gradient(jnp.zeros_like(a), secant * times_d) if orders[0] else times_d / d
    for k in range(1, orders[0]):
        term = where(k <= n, term * (first / (d - float(k)) + 1), term)
    return times_exp_keeping_poles(term.partial(), exponent.value)
