"""The saddle-point form of I_v and K_v (DLMF 10.41.3, 10.41.4), and what else the two kinds share.

Jets in x count in steps of min(x, 1) unless stated.
"""

from math import log, pi

import jax.numpy as jnp
from jax import Array

from safefuncs._bessel.real_order.amplitude import FIRST_KIND, amplitude, held_line
from safefuncs._core.double_word import rounded
from safefuncs._core.factors import times_each
from safefuncs._core.jet import Jet
from safefuncs._core.logarithms import log1p, log_positive
from safefuncs._core.tower import Orders
from safefuncs._methods.scaled_jet import ScaledJet


def at_least_tiny(x: Array) -> Array:
    return jnp.maximum(x, float(jnp.finfo(x.dtype).tiny))


def log_half(x: Jet) -> Jet:
    return x.log(log_positive(x.value) - log(2))


def magnitude(orders: Orders, v: Array) -> Jet:
    """|v| as a function of v. Both kinds are smooth in it, or even, at 0."""
    return Jet.of(orders, abs(v), jnp.where(v < 0, -1, jnp.ones_like(v)))


def in_units(v: Jet, x: Jet) -> tuple[Jet, Jet, Jet, Array]:
    """v, x and hypot(v, x) in a unit that keeps their squares in range, and that unit."""
    unit = jnp.maximum(abs(v.value), x.value)
    order, argument = v / unit, x / unit
    return order, argument, (order * order + argument * argument).sqrt(), unit


def _eta_less_x(v: Jet, x: Jet) -> Jet:
    order, argument, w, unit = in_units(v, x)
    half_tanh = order / (w + argument)
    huge = v.value / x.value > float(jnp.finfo(unit.dtype).max) / 4
    ratio = jnp.where(huge, v.value / 8, v.value) / x.value
    peak = log1p(ratio * (1 + half_tanh.value))  # arcsinh(v / x)
    peak = jnp.where(huge, peak + log(8), peak)
    # eta - x and arcsinh(v / x) are built from their partial derivatives, which have no cancellation.
    shrink = jnp.where(x.value > 2.0**120, 0.125, jnp.ones_like(x.value))  # or 1 / x would underflow
    per_x, direction = (x * shrink).map(rounded).reciprocal(x[0, 1]), v[1, 0]
    angle = Jet.from_gradient(peak, w.reciprocal(order[1, 0]), -(order / w * per_x * shrink).constant_in(0))
    return Jet.from_gradient(
        v.value * (half_tanh.value - peak),
        angle * -direction,
        ((v * shrink).map(rounded) * half_tanh * per_x).constant_in(0),
    )


def saddle_form(kind: int, v: Jet, x: Jet, quadrature: bool = True) -> ScaledJet:
    """I_v(x) or K_v(x) for v >= 0, in the notation of amplitude.py."""
    order, _, w, unit = in_units(v, x)
    scale = 1 / (jnp.sqrt(unit) * jnp.sqrt(w.value * (2 * pi if kind == FIRST_KIND else 2 / pi)))
    exponent = _eta_less_x(v, x) * float(kind) - w.log(0.0) * 0.5
    return ScaledJet(scale, amplitude(kind, order, w, unit, quadrature), exponent, float(kind))


def held_form(v: Jet, x: Jet) -> ScaledJet:
    """K_v(x) by `held_line`."""
    exponent = Jet(v.support, {power: -term for power, term in _eta_less_x(v, x).terms.items() if power[0] < 2})
    return ScaledJet(1.0, held_line(v, x * x)[0], exponent, -1.0)


def log_limit_at_infinity(orders: Orders, x: Array) -> Array:
    """A derivative of log I_v(x), or of -log K_v(x), where x is infinite, or else where v is."""
    a, b = orders
    in_x = {(0, 0): jnp.inf, (0, 1): 1.0}.get((a, b), 0.0)
    if a == 1 and b:  # the limit of that of v log x
        return times_each(1 / x, range(-1, -b, -1), 1 / x)
    return jnp.where(jnp.isinf(x), in_x, jnp.full_like(x, 0.0 if a >= 2 else -((-1) ** b) * jnp.inf))
