"""log, log2, log10 and log1p. The real values are JAX's, except for float64 log1p on JAX 0.10.

Each derivative is a factorial over a power (DLMF 4.7(i)).
"""

import math

import jax
import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from safefuncs._core import accurate, complex_plane, logarithms
from safefuncs._core.elementwise import elementwise
from safefuncs._core.factors import times_each
from safefuncs._core.tower import Tower


def jax_log1p_is_accurate(x: Array) -> bool:
    """In JAX 0.10, float64 log1p and the arctanh built on it lose two digits."""
    return jax.__version_info__ >= (0, 12, 1) or x.dtype == jnp.float32


def log_nth(k: int, x: Array, log_base: float = 1) -> Array:
    """The k-th derivative of log(x) / log_base, for k > 0."""
    inverse = 1 / jnp.where(x < 0, jnp.nan, abs(x))
    return times_each(inverse * (1 / log_base), range(-1, -k, -1), inverse)


def log1p_nth(k: int, x: Array) -> Array:
    """The k-th derivative of log(1 + x)."""
    if jnp.iscomplexobj(x):
        inverse = complex_plane.inverse(1 + x)
        return times_each(inverse, range(-1, -k, -1), inverse) if k else complex_plane.log1p(x)
    if k:
        return log_nth(k, 1 + x)
    return accurate.log1p(x) if jax_log1p_is_accurate(x) else logarithms.log1p(x)


_log1p = Tower(log1p_nth)


@Tower
def _log(k: int, x: Array) -> Array:
    return log_nth(k, x) if k else accurate.log(x)


@Tower
def _log2(k: int, x: Array) -> Array:
    return log_nth(k, x, math.log(2)) if k else accurate.log2(x)


@Tower
def _log10(k: int, x: Array) -> Array:
    return log_nth(k, x, math.log(10)) if k else accurate.log10(x)


@elementwise(_log, on_complex=jnp.log)
def log(x: ArrayLike, /) -> Array:
    """The natural logarithm, for x >= 0. It and its derivatives are infinite at 0, and NaN below it.

    >>> print(jax.hessian(lambda x: jnp.where(x > 0, log(x), x * x))(0.0))
    2.0
    """
    return _log(x)


@elementwise(_log2, on_complex=jnp.log2)
def log2(x: ArrayLike, /) -> Array:
    """The base-2 logarithm, for x >= 0. It and its derivatives are infinite at 0, and NaN below it.

    >>> print(f"{jax.grad(log2)(1.0):.4f}")
    1.4427
    """
    return _log2(x)


@elementwise(_log10, on_complex=jnp.log10)
def log10(x: ArrayLike, /) -> Array:
    """The base-10 logarithm, for x >= 0. It and its derivatives are infinite at 0, and NaN below it.

    >>> print(f"{jax.grad(log10)(1.0):.4f}")
    0.4343
    """
    return _log10(x)


@elementwise(_log1p, on_complex=True)
def log1p(x: ArrayLike, /) -> Array:
    """log(1 + x), for real or complex x. It and its derivatives are infinite at -1, and NaN for a real x below it.

    >>> print(jax.grad(lambda x: jnp.where(x > -1, log1p(x), 0))(-1.0))
    0.0
    """
    return _log1p(x)
