"""Owen's T function (Owen, Ann. Math. Statist. 27, 1956).

|a| <= 1       a Gauss-Legendre rule, on the part of [0, a] in which the integrand has not died away
|a| > 1        T(a h, 1 / a), and the normal tails at h and a h
derivatives    in closed form: the integrand for a, and -exp(-h^2 / 2) erf(a h / sqrt 2) / sqrt(8 pi) for h
"""

from math import pi, sqrt

import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from safefuncs._core import accurate
from safefuncs._core.chain_rule import leibniz
from safefuncs._core.elementwise import elementwise
from safefuncs._core.exponentials import exp_negative
from safefuncs._core.jet import Jet, Number
from safefuncs._core.series import ByPrecision
from safefuncs._core.strong_zero import times
from safefuncs._core.tower import Orders, Tower
from safefuncs._methods.integral_tables import EVEN_LEGENDRE
from safefuncs._methods.recurrences import recur
from safefuncs._methods.scaled_jet import per_unit
from safefuncs._normal.distribution import ndtr_nth
from safefuncs._normal.error import erf_nth
from safefuncs._normal.gaussian import exp_square, gaussian_nth

_DIES_BY = ByPrecision(5.6, 8.5)  # of h x
_VANISHES_BY = 1e4


def _value(h: Array, a: Array) -> Array:
    h, size = jnp.minimum(abs(h), _VANISHES_BY), abs(a)
    product = jnp.minimum(times(h, size), _VANISHES_BY)
    height, width = jnp.where(size > 1, product, h), jnp.minimum(size, 1 / size)
    width = jnp.minimum(width, _DIES_BY(h) / height)
    decay, spread = -0.5 * (height * width) ** 2, width * width

    def add(row: Number, running: Array) -> Array:
        return running + exp_negative(decay * row[0]) * row[1] / (1 + spread * row[0])

    inner = recur(add, jnp.zeros_like(decay), EVEN_LEGENDRE(h), h) * width * exp_square(height, -0.5) * (0.5 / pi)
    near, far = ndtr_nth(0, -h), ndtr_nth(0, -product)
    return jnp.sign(a) * jnp.where(size > 1, near * (0.5 - far) + 0.5 * far - inner, inner)


@Tower
def _owens_t(orders: Orders, h: Array, a: Array) -> Array:
    if jnp.iscomplexobj(h):  # JAX's accepts complex arrays, and is right only where they are real
        on_the_axis = _owens_t.kernel(orders, h.real, a.real)
        return jnp.where((h.imag == 0) & (a.imag == 0), on_the_axis, jnp.nan).astype(h.dtype)
    in_h, in_a = orders
    if not any(orders):
        return _value(h, a)
    if not in_a:

        def of_erf(lower: Orders) -> Array:
            return times(erf_nth(lower[0], times(h, a) * sqrt(0.5)), (a * sqrt(0.5)) ** lower[0])

        return leibniz(lambda lower: gaussian_nth(lower[0], h, -0.5), of_erf, (in_h - 1,)) * -sqrt(0.125 / pi)
    # The jets count in steps of 1 / unit in h, and of unit in a.
    unit, lower = jnp.maximum(abs(a), 1), (max(in_h - 1, 0), in_a - 1)
    width = Jet.of(lower, jnp.where(jnp.isinf(a), jnp.sign(a), a / unit), None, 1.0)
    height = Jet.of(lower, jnp.clip(times(h, unit), -_VANISHES_BY, _VANISHES_BY), 1.0)
    spread = width * width + unit**-2
    exponent = height * height * spread * -0.5
    gaussian = exponent.relative_exp(accurate.exp(exponent.value))
    # The first derivative in h cancels the denominator, which must be done on paper.
    result = (gaussian * -height if in_h else gaussian / spread).partial() * (0.5 / pi)
    return per_unit(result, [(unit, in_a + 1 - in_h)] if in_a + 1 >= in_h else [(1 / unit, in_h - in_a - 1)])


@elementwise(_owens_t, on_complex=True, highest=16)
def owens_t(h: ArrayLike, a: ArrayLike) -> Array:
    """Owen's T: the integral of exp(-h^2 (1 + x^2) / 2) / (2 pi (1 + x^2)) from 0 to a.

    Its relative error stays small in the tail. A complex argument off the real axis gives NaN.

    >>> print(f"{owens_t(0.0, 1.0):.4f} {owens_t(10.0, 0.5):.4e}")
    0.1250 3.8099e-24
    """
    return _owens_t(h, a)
