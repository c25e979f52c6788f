"""Factorials, permutations, the binomial coefficient on the whole plane, and the Bernoulli numbers.

binom    0 <= k <= n                 comb
         k or n - k within 16 of 0   poch and rgamma, whose zeros are smooth
         otherwise                   a sine and the beta function, by reflection (DLMF 5.5.3)
"""

from math import pi

import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from safefuncs._core import series
from safefuncs._core.arguments import static_flag, static_integer
from safefuncs._core.chain_rule import relative_partials
from safefuncs._core.elementwise import elementwise
from safefuncs._core.series import ByPrecision, to_float
from safefuncs._core.strong_zero import times
from safefuncs._core.tower import LongTower, Orders
from safefuncs._elementary.half_turns import sinpi
from safefuncs._gamma.beta_function import beta
from safefuncs._gamma.binomial import comb
from safefuncs._gamma.differences import gammaln_difference
from safefuncs._gamma.gamma_function import gamma_nth, rgamma
from safefuncs._gamma.pochhammer import poch, poch_nth
from safefuncs._gamma.polygamma import gammaln_nth_positive
from safefuncs._methods.recurrences import recur

_SHORT_STEP = 16
_DOUBLE_FACTORS = ByPrecision(30, 152)  # a longer product overflows
_LAST_FINITE_BERNOULLI = 258


@LongTower
def _factorial(k: int, n: Array) -> Array:
    if jnp.iscomplexobj(n):
        return jnp.where(n < 0, 0, gamma_nth(k, n + 1))
    # From 1 on, n + 1 would round.
    result = gamma_nth(k, n + 1) if k else gamma_nth(0, jnp.where(n < 1, n + 1, n)) * jnp.maximum(n, 1)
    return jnp.where(n < 0, 0, result)


@LongTower
def _factorial2(k: int, n: Array) -> Array:
    steps = range(_DOUBLE_FACTORS(n) - 1, -1, -1)
    product = recur(lambda j, product: product * jnp.maximum(n - 2 * j, 1), jnp.ones_like(n), steps, n, looped=True)
    return jnp.where(n < 0, 0, jnp.where(n == jnp.rint(n), 0 if k else product, jnp.nan))


@LongTower
def _perm(orders: Orders, n: Array, k: Array) -> Array:
    start = n - k + 1

    def of_log(lower: Orders) -> Array:
        if lower[1]:
            return -((-1) ** lower[1]) * gammaln_nth_positive(sum(lower), start)
        return gammaln_difference(lower[0], start, k)

    result = poch_nth((0 if orders[1] else orders[0], 0), start, k)
    if orders[1]:
        result = result * relative_partials(of_log)(orders)
    elif not orders[0]:
        result = jnp.where((n == jnp.rint(n)) & (k == jnp.rint(k)), jnp.rint(result), result)
    return jnp.where((k < 0) | (k > n), 0, result)


@elementwise(checks={"exact": static_flag}, on_complex=True, highest=32)
def factorial(n: ArrayLike, exact: bool = False) -> Array:
    """Gamma(n + 1) for n >= 0, and 0 for n < 0. As in JAX, `exact=True` is not supported,
    and a complex n is ordered by its real part first.

    >>> print(f"{factorial(10):.1f} {jax.grad(factorial)(0.0):.4f}")
    3628800.0 -0.5772
    """
    if exact:
        raise NotImplementedError("factorial: exact must be False, since the result soon outgrows every integer type")
    return _factorial(n)


@elementwise(_factorial2)
def factorial2(n: ArrayLike) -> Array:
    """The double factorial n (n - 2) (n - 4) ..., as a float. It is 0 for n < 0, and NaN for any other n not whole.

    >>> print(factorial2(jnp.array([0, 7, 8])))
    [  1. 105. 384.]
    """
    return _factorial2(n)


@elementwise(_perm, highest=32)
def perm(N: ArrayLike, k: ArrayLike) -> Array:
    """The number of ways to arrange k of N things, Gamma(N + 1) / Gamma(N - k + 1). For k < 0 or k > N it is 0.

    >>> print(perm(10, 3))
    720.0
    """
    return _perm(N, k)


@elementwise(highest=8)
def binom(x: ArrayLike, y: ArrayLike) -> Array:
    """The binomial coefficient Gamma(x + 1) / (Gamma(y + 1) Gamma(x - y + 1)), for any real x and y.

    Unlike `comb`, it continues smoothly beyond 0 <= y <= x. At x = -1, -2, ... it is NaN, as in SciPy.

    >>> print(f"{binom(52, 5):.1f} {binom(-1.5, 2):.4f} {binom(2.0, 3.5):.5f}")
    2598960.0 1.8750 -0.04850
    """
    n, k = jnp.broadcast_arrays(x, y)
    step = jnp.where(abs(k) <= abs(n - k), k, n - k)
    short = times(poch(n - step + 1, step), rgamma(step + 1))
    excess = jnp.where(k > n, k - n, -k)
    reflected = times(sinpi(excess) * (1 / pi), beta(n + 1, excess))
    result = jnp.where((k >= 0) & (k <= n), comb(n, k), jnp.where(abs(step) <= _SHORT_STEP, short, reflected))
    return result * jnp.where(((n < 0) & (n == jnp.rint(n))) | jnp.isnan(n + k), jnp.nan, jnp.ones_like(n))


def bernoulli(n: int) -> Array:
    """The Bernoulli numbers B_0 to B_n, correctly rounded, with B_1 = -1/2, for a static n up to 10^6.

    >>> print(*(f"{b:.4f}" for b in bernoulli(4)))
    1.0000 -0.5000 0.1667 0.0000 -0.0333
    """
    n, dtype = static_integer(0, 10**6)("bernoulli", "n", n), jnp.result_type(float)
    finite = [to_float(series.bernoulli(j), dtype) for j in range(min(n, _LAST_FINITE_BERNOULLI) + 1)]
    return jnp.array(finite + [(-jnp.inf, 0.0, jnp.inf, 0.0)[j % 4] for j in range(len(finite), n + 1)], dtype)
