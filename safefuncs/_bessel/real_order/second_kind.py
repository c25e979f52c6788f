"""K_v(x), which is even in v (DLMF 10.27.3), in its plain, scaled and logarithmic forms.

x < 1/2      the paired series of series.py. Its terms cancel by a factor of at most exp(2 x)
otherwise    the saddle-point form of amplitude.py
complex x    cylinder/kernel.py

At small v and x, high derivatives in v cancel in both, and take that file's held line from x = 1/16 on.
"""

from functools import partial
from math import log

import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from safefuncs._bessel.cylinder.kernel import Cylinder
from safefuncs._bessel.cylinder.ordinary import of_real_order
from safefuncs._bessel.real_order.amplitude import SECOND_KIND, needs_held_line, suits_held_line
from safefuncs._bessel.real_order.expansion import (
    at_least_tiny,
    held_form,
    log_half,
    log_limit_at_infinity,
    magnitude,
    saddle_form,
)
from safefuncs._bessel.real_order.series import even_series, paired_series
from safefuncs._core.elementwise import elementwise
from safefuncs._core.jet import Jet
from safefuncs._core.series import ByPrecision
from safefuncs._core.tower import Orders, TabulatedTower, by_dtype
from safefuncs._gamma.polygamma import gammaln_nth_positive
from safefuncs._methods.scaled_jet import ScaledJet, per_unit

SERIES_BELOW = 0.5
SERIES_LENGTH = ByPrecision(5, 8)


def second_kind(v: Jet, x: Jet, keep_parity: bool) -> ScaledJet:
    """K_v(x) for v >= 0 and x > 0. `keep_parity` gives odd derivatives in v a small relative error near v = 0."""
    length = SERIES_LENGTH(v.value) + sum(v.orders) // 2
    log_half_x, q = log_half(x), x * x * 0.25
    # Where q underflows the later terms vanish, and the floor keeps their other factor finite.
    floor = log(jnp.finfo(v.value.dtype).tiny)
    rounds_to_zero = v.value <= 0.5
    log_q = log_half_x * 2.0
    log_q = log_q.with_value(jnp.where(rounds_to_zero, log_q.value, jnp.maximum(log_q.value, floor)))
    factor, _ = paired_series(v, q, log_q, lambda k: q / (-v + k), length)
    shifted = v.with_value(jnp.where(rounds_to_zero, v.value + 1, v.value))
    near = ScaledJet(0.5, factor, shifted.apply(gammaln_nth_positive) - v * log_half_x, 0.0)
    if keep_parity:
        even = ScaledJet(1.0, even_series(v, q, log_half_x, length)[0], Jet.of(v.orders, 0.0), 0.0)
        near = even.where(rounds_to_zero & (v.value * log_half_x.value > -2), near)
    result = near.where(x.value < SERIES_BELOW, saddle_form(SECOND_KIND, v, x))
    if needs_held_line(v.orders):
        result = held_form(v, x).where(suits_held_line(v.orders, v.value, x.value), result)
    return result


def _expand(orders: Orders, v: Array, x: Array) -> tuple[ScaledJet, Jet, Array]:
    """K_v(x), the jet of x, and its step."""
    positive = at_least_tiny(x)
    step = jnp.minimum(positive, 1)
    argument = Jet.of(orders, positive, None, step)
    return second_kind(magnitude(orders, v), argument, orders[0] % 2 == 1), argument, step


def _signed_infinity(orders: Orders, v: Array) -> Array:
    """Infinity with the sign that a derivative of K has everywhere; 0 for an odd one in v at v = 0."""
    infinity = jnp.full_like(v, (-1) ** orders[1] * jnp.inf)
    return jnp.where(v == 0, 0, jnp.where(v < 0, -infinity, infinity)) if orders[0] % 2 else infinity


def _within_domain(result: Array, v: Array, x: Array) -> Array:
    return jnp.where((x >= 0) & ~jnp.isnan(v) & ~(jnp.isinf(v) & jnp.isinf(x)), result, jnp.nan)


def kv_nth(x_multiple: float, orders: Orders, v: Array, x: Array) -> Array:
    expansion, argument, step = _expand(orders, v, x)
    result = expansion.times_exp(x_multiple).partial(argument, [(step, orders[1])])
    result = jnp.where((x == 0) | jnp.isinf(v), _signed_infinity(orders, v), jnp.where(jnp.isinf(x), 0, result))
    return _within_domain(result, v, x)


KV = TabulatedTower(by_dtype(partial(kv_nth, 0.0), Cylinder("K")))
_kve = TabulatedTower(by_dtype(partial(kv_nth, 1.0), Cylinder("K", scaled=True)))


@TabulatedTower
def _log_kv(orders: Orders, v: Array, x: Array) -> Array:
    a, b = orders
    expansion, argument, step = _expand(orders, v, x)
    result = per_unit(expansion.log(argument).partial(), [(step, b)])
    # As x falls to 0, log K_v approaches gammaln(|v|) - |v| log(x / 2) - log 2.
    at_zero = _signed_infinity(orders, v)
    if a >= 2 and b == 0:
        turned = jnp.where(v < 0, (-1) ** a, jnp.ones_like(v)) * gammaln_nth_positive(a, abs(v))
        at_zero = jnp.where(v == 0, -((-1) ** (a // 2)) * at_zero, turned)
    elif a >= 2:
        at_zero = jnp.where(abs(v) > 0.5, result, jnp.where(result == 0, 0, result * jnp.inf))
    mirror = jnp.where(v < 0, -((-1) ** a), -jnp.ones_like(v))
    result = jnp.where(jnp.isinf(v) | jnp.isinf(x), mirror * log_limit_at_infinity(orders, x), result)
    return _within_domain(jnp.where(x == 0, at_zero, result), v, x)


@of_real_order(KV)
def kv(v: ArrayLike, z: ArrayLike) -> Array:
    """The modified Bessel function of the second kind, K_v(z), for any real order v, and z >= 0 or complex.

    It is even in v and differentiable in both arguments. It is inf at z = 0, and NaN for a real z < 0.

    >>> print(f"{kv(1.7, 0.8):.4f} {jax.grad(kv)(1.7, 0.8):.4f}")
    1.8078 2.3107
    """
    return KV(v, z)


@of_real_order(_kve)
def kve(v: ArrayLike, z: ArrayLike) -> Array:
    """exp(z) K_v(z), for any real order v, and z >= 0 or complex. It is inf at z = 0, and falls as sqrt(pi / (2 z)).

    >>> print(f"{kve(2.5, 1e6):.4e}")
    1.2533e-03
    """
    return _kve(v, z)


@elementwise(_log_kv, highest=16)
def log_kv(v: ArrayLike, z: ArrayLike) -> Array:
    """log K_v(z), for any real order v and z >= 0. It is finite wherever K_v(z) would overflow or underflow.

    >>> print(f"{log_kv(500.0, 1.0):.2f} {log_kv(0.0, 1000.0):.2f}")
    2951.00 -1003.23
    """
    return _log_kv(v, z)
