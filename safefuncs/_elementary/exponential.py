"""exp, expm1 and tanh, whose values are JAX's; and exp2, which is exact at the integers.

A derivative of tanh is a form in tanh(x)^2 and sech(x)^2 (DLMF 4.34). Both come from exp(-2 |x|), so neither is
ever taken as 1 minus the other. High orders are those of the logistic function.
"""

from math import log

import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from safefuncs._core import accurate, complex_plane
from safefuncs._core.compiling import inlined
from safefuncs._core.decay import exp_and_expm1_negative
from safefuncs._core.double_word import rounded
from safefuncs._core.elementwise import elementwise
from safefuncs._core.exponentials import expm1_reduced, times_power_of_two
from safefuncs._core.factors import binary_form, times_constant
from safefuncs._core.tower import OwnSlope, Tower
from safefuncs._methods.logistic import logistic_from
from safefuncs._methods.polynomials import derivatives, variables
from safefuncs._methods.split_exponentials import times_exp

_HIGHEST_FORM = 4  # beyond this its terms cancel
_T, _S = variables(2)  # 2 tanh(x) and sech(x)^2
_doubled_form = derivatives(_T, 2 * _S, -1 * _T * _S)


@inlined
def tanh_nth(k: int, x: Array) -> Array:
    if k == 0:
        return accurate.tanh(x)
    decay, change = exp_and_expm1_negative(-2 * abs(x))
    # XLA stores a quotient, so these two serve every order, and it would repeat a product's work in each use.
    mean = 0.5 + 0.5 * decay
    t, s = jnp.copysign(change, x) / mean, decay / jnp.square(mean)
    if k > _HIGHEST_FORM:
        return times_constant(logistic_from(k, 0.25 * s, 0.5 * t), 2 ** (k + 1))
    form = binary_form([c / 2 for c in _doubled_form(k).coefficients((k + 1) % 2)[::2]], t * t, s)
    return form * (s if k % 2 else s * t)


def exp2_nth(k: int, x: Array) -> Array:
    x = jnp.clip(x, -1e4, 1e4)
    whole = jnp.rint(x)
    return times_power_of_two(rounded(1 + expm1_reduced((x - whole) * log(2))) * log(2) ** k, whole)


_tanh, _exp, _exp2 = Tower(tanh_nth), OwnSlope(lambda k, x: accurate.exp(x)), Tower(exp2_nth)


@Tower
def _expm1(k: int, x: Array) -> Array:
    if jnp.iscomplexobj(x):
        return times_exp(complex_plane.turn_anywhere(x.imag), x.real) if k else complex_plane.expm1(x)
    return accurate.exp(x) if k else accurate.expm1(x)


@elementwise(_exp, on_complex=jnp.exp)
def exp(x: ArrayLike, /) -> Array:
    """The exponential. Where it overflows in an unused branch, it adds nothing to a gradient.

    >>> print(jax.grad(lambda x: jnp.where(x < 0, exp(x), x))(1000.0))
    1.0
    """
    return _exp(x)


@elementwise(_exp2, on_complex=jnp.exp2)
def exp2(x: ArrayLike, /) -> Array:
    """2^x. Where it overflows in an unused branch, it adds nothing to a gradient.

    >>> print(exp2(jnp.array([-3.0, 23.0])).tolist())
    [0.125, 8388608.0]
    """
    return _exp2(x)


@elementwise(_expm1, on_complex=True)
def expm1(x: ArrayLike, /) -> Array:
    """exp(x) - 1, for real or complex x. Its derivatives are exp(x), which keeps its digits where the value is -1.

    >>> print(f"{jax.grad(expm1)(-30.0):.4e}")
    9.3576e-14
    """
    return _expm1(x)


@elementwise(_tanh, on_complex=jnp.tanh)
def tanh(x: ArrayLike, /) -> Array:
    """The hyperbolic tangent. Its derivatives keep their digits where the value rounds to 1 or -1.

    >>> print(f"{jax.grad(tanh)(20.0):.4e}")
    1.6993e-17
    """
    return _tanh(x)
