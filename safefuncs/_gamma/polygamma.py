"""gammaln, digamma and polygamma: the levels of one tower (DLMF 5.2.2, 5.15).

levels 0 and 1     log_gamma.py
higher levels      hurwitz.py
a traced order     traced_order.py, which also takes the very large static ones
complex x          complex_gamma.py and complex_polygamma.py
"""

import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from safefuncs._core.arguments import integer
from safefuncs._core.elementwise import elementwise
from safefuncs._core.tower import Orders, Tower
from safefuncs._gamma.complex_gamma import loggamma_nth
from safefuncs._gamma.complex_polygamma import polygamma_complex
from safefuncs._gamma.hurwitz import polygamma_positive, polygamma_real
from safefuncs._gamma.log_gamma import digamma_positive, digamma_real, gammaln_positive, gammaln_real
from safefuncs._gamma.traced_order import polygamma_traced

_LARGEST_UNROLLED_ORDER = 10**4  # the static kernel works out n! exactly while tracing


def gammaln_nth_positive(k: int, x: Array) -> Array:
    """The k-th derivative of gammaln for x >= 0, which is cheaper than on the whole line."""
    return polygamma_positive(k - 1, x) if k > 1 else (gammaln_positive, digamma_positive)[k](x)


def gammaln_nth(k: int, x: Array) -> Array:
    """The k-th derivative of gammaln, or for complex x of loggamma."""
    if jnp.iscomplexobj(x):
        return loggamma_nth(k, x)
    return polygamma_real(k - 1, x) if k > 1 else (gammaln_real, digamma_real)[k](x)


_gammaln, _digamma = Tower(gammaln_nth), Tower(lambda k, x: gammaln_nth(k + 1, x))


@Tower
def _polygamma(orders: Orders, n: int | Array, x: Array) -> Array:
    in_n, k = orders
    if in_n:
        raise NotImplementedError("polygamma: n is an integer, so there is no derivative in it")
    if isinstance(n, int):
        if n <= _LARGEST_UNROLLED_ORDER:
            return gammaln_nth(n + k + 1, x)
        n = jnp.full_like(x.real, float(n))
    if jnp.iscomplexobj(x):
        return jnp.where((n >= 0) & (n == jnp.floor(n)), polygamma_complex(n + k, x), jnp.nan)
    result = polygamma_traced(jnp.maximum(n + k, 1), x)
    if k == 0:
        result = jnp.where(n == 0, digamma_real(x), result)
    # A larger order may have been rounded, and its parity is the result's sign.
    is_exact = n + k < 2.0 ** (jnp.finfo(x.dtype).nmant + 1)
    return jnp.where((n >= 0) & (n == jnp.floor(n)) & is_exact, result, jnp.nan)


@elementwise(_gammaln)
def gammaln(x: ArrayLike) -> Array:
    """log|Gamma(x)|, on the whole real line. It is +inf at 0 and at the negative integers.

    >>> print(f"{gammaln(1.0001):.5e}")
    -5.77229e-05
    """
    return _gammaln(x)


@Tower
def _loggamma(k: int, x: Array) -> Array:
    return loggamma_nth(k, x) if jnp.iscomplexobj(x) else jnp.where(x >= 0, gammaln_nth_positive(k, abs(x)), jnp.nan)


@elementwise(_loggamma, on_complex=True)
def loggamma(x: ArrayLike) -> Array:
    """The principal branch of log Gamma(x), which is analytic off the negative real axis.

    On that cut the sign of the imaginary zero picks the side. A real x < 0 gives NaN; see `gammaln`.

    >>> print(f"{loggamma(-1e7 + 1j):.4e}")
    -1.5118e+08-3.1416e+07j
    """
    return _loggamma(x)


@elementwise(_digamma, on_complex=True)
def digamma(x: ArrayLike) -> Array:
    """The derivative of loggamma, for real or complex x.

    It is -inf at 0, +inf at -0, and NaN at the negative integers, where its two sides differ.

    >>> print(f"{jax.grad(digamma)(-12.5):.4f}")
    9.7927
    """
    return _digamma(x)


@elementwise(_polygamma, checks={"n": integer(0, 2**53)}, on_complex=True, real=["n"])
def polygamma(n: ArrayLike, x: ArrayLike) -> Array:
    """The n-th derivative of digamma, for real or complex x and integers n >= 0.

    n may be an array or traced, and then a negative n gives NaN; one concrete n is much faster. At the
    negative integers the result is +inf for odd n, and NaN for even n, where the two sides differ. The
    relative error grows with n, to about n roundings, and from n = 2^24 in float32 the result is NaN. For complex x it
    is NaN beyond n = 10^4, or beyond 100 if n is an array.

    >>> print(f"{polygamma(2, -9.25):.3f}")
    124.015
    """
    return _polygamma(n, x)
