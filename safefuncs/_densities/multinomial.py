"""The multinomial distribution: Poisson terms with means n p, over that of n itself (Loader's form, saddle.py)."""

from collections.abc import Callable
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.typing import ArrayLike

from safefuncs._core.arguments import Promotion, array_like, check_broadcast, real_arrays, would_wrap
from safefuncs._core.compiling import always_jit, stored
from safefuncs._core.composites import nan_where
from safefuncs._core.derivative import derivative
from safefuncs._core.double_word import minus_product
from safefuncs._core.rules import Ruled, keep_rules
from safefuncs._core.strong_zero import times
from safefuncs._densities.saddle import deviance, log_factorial_rest
from safefuncs._densities.simplex import density_from_log, surplus_term
from safefuncs._logspace.entropy import xlogy
from safefuncs._reductions.rows import folded, is_short, total


def _along_row(combine: Any, x: Array) -> Array:
    """A ufunc's reduction. The checks of a few categories fuse with the gradient."""
    last = (x.ndim - 1,)
    return folded(combine, x, last)[..., 0] if is_short(x, last, most=4) else combine.reduce(x, -1)


@Ruled
def log_probability(p: Array, counts: Array) -> Array:
    def summed(terms: Array) -> Array:
        return total(terms, (terms.ndim - 1,))

    n = summed(counts)
    # Shares far above a total of 1 would make the deviances and the surplus cancel, so they take plain logs.
    near_simplex = summed(p) <= 2
    excess = jnp.where(near_simplex, minus_product(counts, n, p), 0)
    deviances = summed(stored(deviance(counts, excess, counts / n, p, near_simplex)))
    rests = log_factorial_rest(n, whole=False) - summed(stored(log_factorial_rest(counts, whole=False)))
    return (rests - deviances)[..., 0] + jnp.where(near_simplex[..., 0], surplus_term(p, n[..., 0]), 0)


@log_probability.rule
def _change(_: Array, args: tuple[Array, Array], tangents: Any) -> Array:
    p, counts = args
    return times(tangents[0], derivative(xlogy, 1, argnum=1)(counts, p)).sum(-1)


_probability = density_from_log(log_probability, lambda counts: counts)


@partial(always_jit, static_argnums=(0, 1))
def _masked(function: Callable[..., Array], outside: float, x: Array, n: Array, p: Array) -> Array:
    promotion = Promotion.of(p)
    drawn = _along_row(jnp.add, x.astype(jax.eval_shape(jnp.sum, x).dtype))  # a sum widens a narrow type
    inside = (drawn == n.astype(drawn.dtype)) & _along_row(jnp.logical_and, x >= 0)
    counts, p = promotion.widen(x), promotion.widen(p)
    counts, p = counts * jnp.ones_like(p), p * jnp.ones_like(counts)  # one shape and one sharding

    def evaluate(p: Array) -> Array:
        invalid = ~_along_row(jnp.logical_and, (p >= 0) & (p < jnp.inf)) | (n < 0)
        return jnp.where(inside & ~invalid, function(p, counts), outside) + nan_where(invalid, p.sum(-1))

    return promotion.narrow(keep_rules(evaluate)(p))


def _checked(name: str, x: Any, n: Any, p: Any) -> tuple[Array, Array, Array]:
    counted = {"x": x, "n": np.int64(n) if isinstance(n, int) else n}
    for argument, counts in counted.items():
        if would_wrap(counts):
            raise ValueError(f"{name}: {argument} has a count of 2**31 or more, which needs jax_enable_x64")
    x, n = (jnp.asarray(array_like(name, argument, value)) for argument, value in counted.items())
    (p,) = real_arrays(name, p=p)
    for argument, counts in (("x", x), ("n", n)):
        if jnp.issubdtype(counts.dtype, jnp.inexact):
            raise ValueError(f"{name}: {argument} must be of integer type, not {counts.dtype}")
    if not x.ndim or not p.ndim:
        raise ValueError(f"{name}: x and p need a last axis of categories, but have shapes {x.shape} and {p.shape}")
    check_broadcast(name, {"x": x, "n": n[..., None], "p": p})
    return x, n, p


def logpmf(x: ArrayLike, n: ArrayLike, p: ArrayLike) -> Array:
    """The log of n! prod(p^x / x!), with the categories along the last axis of x and of p >= 0.

    x and n are of integer type. It is -inf unless x is a set of counts that add up to n. As in JAX, p is not
    normalised, and the derivative in p is x / p.

    >>> print(f"{stats.multinomial.logpmf(jnp.array([1, 1, 2]) * 10**6, 4 * 10**6, jnp.array([0.25, 0.25, 0.5])):.3f}")
    -15.307
    """
    return _masked(log_probability, -jnp.inf, *_checked("multinomial.logpmf", x, n, p))


def pmf(x: ArrayLike, n: ArrayLike, p: ArrayLike) -> Array:
    """The exponential of `logpmf`, with the one-sided derivatives where a probability is 0.

    >>> print(f"{stats.multinomial.pmf(jnp.array([1, 2]), 3, jnp.array([0.5, 0.5])):.4f}")
    0.3750
    """
    return _masked(_probability, 0.0, *_checked("multinomial.pmf", x, n, p))
