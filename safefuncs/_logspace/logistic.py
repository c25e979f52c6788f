"""The logistic function s(x) = 1 / (1 + exp(-x)), its inverse, and the functions whose derivatives it gives.

The derivatives of s are in `_methods/logistic.py`.

    softplus      max(x, 0) + log1p(exp(-|x|))
    logcosh       log1p(cosh x - 1) for |x| < 1, else |x| - log 2 + log1p(exp(-2 |x|))
    silu          x s(x), and Leibniz's rule
    logit         2 arctanh(2 p - 1) from 1/3 to 2/3, else log(p / (1 - p))
"""

from fractions import Fraction
from math import factorial, log

import jax
import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from safefuncs._core.arguments import boolean_as_integer
from safefuncs._core.compiling import inlined
from safefuncs._core.double_word import rounded, unrepeated
from safefuncs._core.elementwise import DECLARED, elementwise
from safefuncs._core.factors import times_constant
from safefuncs._core.logarithms import arctanh_less_linear, log1p_near, log_any
from safefuncs._core.series import Maclaurin
from safefuncs._core.tower import Tower
from safefuncs._logspace.domain import inside
from safefuncs._methods.logistic import decay, gated, gated_slope, logistic_nth, tanh_half

_COSHM1_OVER_SQUARE = Maclaurin(lambda m: Fraction(1, factorial(2 * m + 2)))  # in powers of x^2


def softplus_nth(k: int, x: Array) -> Array:
    return logistic_nth(k - 1, x) if k else jnp.maximum(x, 0) + log1p_near(decay(x))


_expit, _softplus = Tower(logistic_nth), Tower(softplus_nth)


@Tower
def _log_sigmoid(k: int, x: Array) -> Array:
    return softplus_nth(k, -x) if k % 2 else -softplus_nth(k, -x)


@Tower
@inlined
def _silu(k: int, x: Array) -> Array:
    if k < 2:
        return gated_slope(x, x, x) if k else gated(x, x)
    return jnp.where(jnp.isinf(x), 0, x) * logistic_nth(k, x) + k * logistic_nth(k - 1, x)


@Tower
def _logcosh(k: int, x: Array) -> Array:
    if k == 1:
        return tanh_half(2 * x)
    if k:
        return times_constant(logistic_nth(k - 1, 2 * x), 2**k)
    near, square = abs(x) < 1, x * x
    above_one = jnp.where(near, square * _COSHM1_OVER_SQUARE(square, 1), decay(2 * x))
    return unrepeated(jnp.where(near, 0, abs(x) - log(2)) + log1p_near(above_one))


@Tower
def _logit(k: int, p: Array) -> Array:
    q = rounded(1 - p)
    if k == 0:
        u = 4 * p - 2
        return jnp.where(abs(u) < 2 / 3, u + arctanh_less_linear(u), log_any(p / q))
    # (k - 1)! (1 / q^k - 1 / (-p)^k) = (k - 1)! (p^k - (-q)^k) / (p q)^k. The numerator has the factor
    # p + q = 1 for odd k, and p - q for even k, which is taken out so that nothing cancels near 1/2.
    inverse = 1 / abs(p * q)
    if k % 2:
        result = p**k + q**k if k > 1 else jnp.ones_like(p)
    else:
        result = (2 * p - 1) * sum(p ** (2 * j) * q ** (k - 2 - 2 * j) for j in range(k // 2))
    for j in range(k):
        result = rounded(result * (max(j, 1) * inverse))
    return inside(p * q >= 0, result, p)


@elementwise(_expit, on_complex=jax.nn.sigmoid)
def expit(x: ArrayLike) -> Array:
    """The logistic function, 1 / (1 + exp(-x)). `sigmoid` is the same function.

    Its derivatives keep their relative accuracy in both tails, where 1 - expit(x) rounds to 0 or 1.

    >>> print(f"{jax.grad(expit)(30.0):.4e}")
    9.3576e-14
    """
    return _expit(x)


@elementwise(_logit, on_complex=lambda x: jax.scipy.special.logit(x))
def logit(x: ArrayLike) -> Array:
    """The log odds, log(x / (1 - x)), which is the inverse of `expit`.

    It is -inf at 0, inf at 1 and NaN outside [0, 1], and keeps its relative accuracy near 1/2.

    >>> print(f"{logit(0.5 + 2**-20):.4e}")
    3.8147e-06
    """
    return _logit(x)


@elementwise(_softplus, on_complex=jax.nn.softplus, name="softplus")
def _softplus_of_number(x: ArrayLike) -> Array:
    return _softplus(x)


def softplus(x: ArrayLike) -> Array:
    """log(1 + exp(x)), for any real x. Its slope is `expit`.

    >>> print(f"{jax.grad(jax.grad(softplus))(30.0):.4e}")
    9.3576e-14
    """
    return _softplus_of_number(boolean_as_integer(x))


DECLARED[softplus] = DECLARED[_softplus_of_number]


@elementwise(_log_sigmoid, on_complex=jax.nn.log_sigmoid)
def log_sigmoid(x: ArrayLike) -> Array:
    """log(expit(x)) = -softplus(-x), for any real x. `log_expit` is the same function.

    >>> print(f"{log_sigmoid(-200.0):.1f} {log_sigmoid(30.0):.4e}")
    -200.0 -9.3576e-14
    """
    return _log_sigmoid(x)


@elementwise(_silu, on_complex=jax.nn.silu)
def silu(x: ArrayLike) -> Array:
    """The sigmoid linear unit, x expit(x). At -inf it is 0, and at inf its slope is 1.

    >>> print(f"{silu(1.0):.5f} {jax.grad(silu)(jnp.inf)}")
    0.73106 1.0
    """
    return _silu(x)


@elementwise(_logcosh)
def logcosh(x: ArrayLike) -> Array:
    """log(cosh(x)), for any real x. It is accurate near 0 and does not overflow.

    >>> print(f"{logcosh(1e-10):.1e} {logcosh(1000.0):.2f}")
    5.0e-21 999.31
    """
    return _logcosh(x)
