"""The binomial coefficient and its logarithm, for real 0 <= k <= n.

With p and q the smaller and the larger of k and n - k:

    n < 1/2      p q times two divided differences of gammaln(1 + x) / x
    otherwise    Stirling's formula (DLMF 5.11.1) at 1 + p, 1 + q and 1 + n, with each term of the order of p

Derivatives of the logarithm are polygamma functions and their differences.
"""

from functools import partial

import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from safefuncs._core import accurate
from safefuncs._core.arguments import static_flag
from safefuncs._core.chain_rule import relative_partials
from safefuncs._core.double_word import over_small_integer
from safefuncs._core.elementwise import elementwise
from safefuncs._core.logarithms import log1p_finite
from safefuncs._core.tower import LongTower, Orders, Tower
from safefuncs._gamma import gamma_tables as tables
from safefuncs._gamma.differences import gammaln_difference, rational_slope, stirling_step, weighted_log1p
from safefuncs._gamma.pochhammer import PRODUCT_UP_TO, is_high_in_start, power_law_if_huge, relative_in_start
from safefuncs._gamma.polygamma import gammaln_nth_positive
from safefuncs._methods.split_exponentials import times_exp_keeping_poles


def log_binomial(a: Array, b: Array) -> Array:
    """log(Gamma(1 + a + b) / (Gamma(1 + a) Gamma(1 + b))) for a, b >= 0, to a few eps of min(a, b) at worst."""
    p, q = jnp.minimum(a, b), jnp.maximum(a, b)
    elementary = weighted_log1p(q + 0.5, p, q + 1) + p * log1p_finite(q / (p + 1))
    small_terms = stirling_step(q + 1, p) - stirling_step(1.0, p) - 0.5 * log1p_finite(p)
    return jnp.where(q == jnp.inf, jnp.where(p == 0, 0, q), elementary + small_terms)


def log_comb_nth_inside(orders: Orders, n: Array, k: Array) -> Array:
    """A partial of log_comb for 0 <= k <= n."""
    in_n, in_k = orders
    rest = n - k
    if in_n and in_k:
        return (-1) ** (in_k + 1) * gammaln_nth_positive(in_n + in_k, rest + 1)
    if in_n:
        return gammaln_difference(in_n, rest + 1, k)
    if in_k % 2:
        difference = gammaln_difference(in_k, jnp.minimum(k, rest) + 1, abs(rest - k))
        return jnp.where(rest < k, -difference, difference)
    if in_k:
        return -gammaln_nth_positive(in_k, k + 1) - gammaln_nth_positive(in_k, rest + 1)
    fit = tables.GAMMALN1P_OVER_X(n)
    small = k * rest * (rational_slope(fit, n, k) + rational_slope(fit, n, rest))
    return jnp.where(n < tables.SMALL_BINOMIAL_BELOW, small, log_binomial(k, rest))


def _on_support(n: Array, k: Array, inside: Array, outside: float) -> Array:
    return jnp.where(jnp.isnan(n) | jnp.isnan(k), jnp.nan, jnp.where((k < 0) | (k > n), outside, inside))


def log_comb_nth(orders: Orders, n: Array, k: Array) -> Array:
    """A partial of log_comb."""
    return _on_support(n, k, log_comb_nth_inside(orders, n, k), 0.0 if any(orders) else -jnp.inf)


def comb_nth(orders: Orders, n: Array, k: Array) -> Array:
    """A partial of comb."""
    logarithm = log_binomial(k, n - k)
    if any(orders):
        if is_high_in_start(orders):
            factor = relative_in_start(orders[0], n - k + 1, k)
        else:
            factor = jnp.asarray(relative_partials(partial(log_comb_nth_inside, n=n, k=k))(orders))
        factored = power_law_if_huge(
            orders, n, k, factor, logarithm, lambda lower: -gammaln_nth_positive(lower[1], k + 1)
        )
        return _on_support(n, k, times_exp_keeping_poles(*factored), 0.0)
    steps = jnp.minimum(k, n - k)
    product = n
    for j in range(1, PRODUCT_UP_TO):
        product = jnp.where(j < steps, over_small_integer(product * (n - j), j + 1), product)
    is_product = (steps >= 1) & (steps <= PRODUCT_UP_TO) & (steps == jnp.rint(steps)) & (product < jnp.inf)
    value = jnp.where(is_product, product, accurate.exp(logarithm))
    return _on_support(n, k, jnp.where((n == jnp.rint(n)) & (k == jnp.rint(k)), jnp.rint(value), value), 0.0)


_log_comb = Tower(log_comb_nth)
_comb = LongTower(comb_nth)


@elementwise(_log_comb)
def log_comb(n: ArrayLike, k: ArrayLike) -> Array:
    """The log of the binomial coefficient, gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1).

    n and k are real. It is 0 at k = 0 and k = n, with the derivatives from inside. For k < 0 or k > n it
    is -inf, the log of `comb`, with zero derivatives.

    >>> print(f"{log_comb(1e9, 3.0):.4f}")
    60.3780
    """
    return _log_comb(n, k)


@elementwise(checks={"repetition": static_flag}, highest=32)
def comb(N: ArrayLike, k: ArrayLike, *, repetition: bool = False) -> Array:
    """The number of ways to choose k of N things, Gamma(N + 1) / (Gamma(k + 1) Gamma(N - k + 1)).

    N and k are real, and integers give an integer. For k < 0 or k > N it is 0, with zero derivatives.
    With `repetition` it is comb(N + k - 1, k), and 1 for k = 0 and N >= 0.

    >>> print(f"{comb(52, 5):.1f} {comb(1e6, 2):.6e}")
    2598960.0 4.999995e+11
    """
    if repetition:
        top = jnp.asarray(N) - 1 + k
        return _comb(jnp.where((k == 0) & (top >= -1) & (top < 0), 0, top), k)
    return _comb(N, k)
