"""gelu and mish: x times a gate that rises from 0 to 1. Leibniz's rule gives their derivatives from the gate's.

gelu                 the normal distribution function (Hendrycks and Gimpel, arXiv 1606.08415)
gelu, approximate    (1 + tanh(u / 2)) / 2 for a cubic u, taken as expit(u) so that the left tail keeps its digits
mish                 tanh(softplus(x)) (Misra, arXiv 1908.08681)
"""

from collections.abc import Callable
from math import exp, pi, sqrt

import jax
import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from safefuncs._core.arguments import boolean_as_integer
from safefuncs._core.chain_rule import bell_polynomials, total
from safefuncs._core.compiling import inlined
from safefuncs._core.elementwise import DECLARED, elementwise
from safefuncs._core.strong_zero import times
from safefuncs._core.tower import Orders, Tower
from safefuncs._elementary.exponential import tanh_nth
from safefuncs._logspace.logistic import softplus_nth
from safefuncs._methods.logistic import FAR, HELD_BACK, SATURATES, gated, gated_slope, logistic_nth
from safefuncs._normal.distribution import ndtr_nth
from safefuncs._normal.gaussian import exp_square, tail_divisor

Nth = Callable[[int, Array], Array]

_LINEAR, _CUBIC = sqrt(8 / pi), sqrt(8 / pi) * 0.044715


def _gated_nth(k: int, x: Array, gate: Nth) -> Array:
    x = jnp.clip(x, -SATURATES, SATURATES)
    return x * gate(k, x) + k * gate(k - 1, x)


def _composed(outer: Nth, inner: Nth) -> Nth:
    def nth(k: int, x: Array) -> Array:
        if k == 0:
            return outer(0, inner(0, x))
        bells = bell_polynomials([inner(j, x) for j in range(1, k + 1)])
        return total([times(outer(m, inner(0, x)), bell) for m, bell in enumerate(bells, 1)])

    return nth


def _cubic_nth(k: int, x: Array) -> Array:
    if k > 2:
        return jnp.full_like(x, 6 * _CUBIC * (k == 3))
    return (x * (_LINEAR + _CUBIC * x * x), _LINEAR + 3 * _CUBIC * x * x, 6 * _CUBIC * x)[k]


@Tower
@inlined
def _gelu(orders: Orders, x: Array, approximate: bool) -> Array:
    if orders[0] == 1 and approximate:
        return gated_slope(x, _cubic_nth(0, x), x * _cubic_nth(1, x))
    if k := orders[0]:
        return _gated_nth(k, x, _composed(logistic_nth, _cubic_nth) if approximate else ndtr_nth)
    if approximate:
        return gated(x, _cubic_nth(0, x))
    size = jnp.minimum(abs(x), SATURATES)
    return jnp.maximum(x, 0) - size / tail_divisor(size) * exp_square(size, -0.5)


@Tower
def _mish(k: int, x: Array) -> Array:
    gate = _composed(tanh_nth, softplus_nth)
    if k:
        return _gated_nth(k, x, gate)
    result = jnp.maximum(x, -SATURATES) * gate(0, jnp.where(x < FAR, x + HELD_BACK, x))
    return jnp.where(x < FAR, result * exp(-HELD_BACK), result)


@elementwise(_gelu, checks={"approximate": lambda _, __, flag: bool(flag)}, highest=32, on_complex=jax.nn.gelu)
def gelu(x: ArrayLike, approximate: bool = True) -> Array:
    """x ndtr(x), or by default its approximation x (1 + tanh(sqrt(2 / pi) (x + 0.044715 x^3))) / 2.

    Both keep their digits in the left tail, and are 0 at -inf.

    >>> print(f"{gelu(-6.0):.3e} {gelu(-6.0, approximate=False):.3e}")
    -8.440e-11 -5.920e-09
    """
    return _gelu(x, approximate)


@elementwise(_mish, highest=32, on_complex=jax.nn.mish, name="mish")
def _mish_of_number(x: ArrayLike) -> Array:
    return _mish(x)


def mish(x: ArrayLike) -> Array:
    """x tanh(softplus(x)), for any real x. Its derivatives keep their digits in both tails, and it is 0 at -inf.

    >>> print(f"{mish(1.0):.5f} {derivative(mish, 2)(20.0):.2e}")
    0.86510 -6.46e-16
    """
    return _mish_of_number(boolean_as_integer(x))


DECLARED[mish] = DECLARED[_mish_of_number]
