"""The Dirichlet distribution. Its slopes are those of the beta distribution of each component against the rest.

The value is a sum of gamma terms (beta_kernel.py). The normaliser is Dirichlet's integral (DLMF 5.14).
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from safefuncs._core.arguments import Promotion, real_sequences
from safefuncs._core.compiling import always_jit, stored
from safefuncs._core.composites import nan_where
from safefuncs._core.double_word import minus_product
from safefuncs._core.rules import Ruled, keep_rules, nonzero
from safefuncs._core.strong_zero import times
from safefuncs._core.tower import Orders, Tower
from safefuncs._densities.beta_kernel import component_term, shape_slope, total_term
from safefuncs._densities.distribution import is_positive_finite
from safefuncs._densities.entropies import dirichlet_entropy
from safefuncs._densities.gamma_kernel import SADDLE_FROM
from safefuncs._densities.saddle import log_nth
from safefuncs._densities.simplex import density_from_log, sum_of_others, surplus_term
from safefuncs._gamma.differences import gammaln_difference
from safefuncs._gamma.polygamma import gammaln_nth_positive
from safefuncs._reductions import rows

_SIMPLEX_TOLERANCE = 1e-6  # JAX's


@Tower
def _one_against_rest(orders: Orders, x: Array, alpha: Array, rest: Array) -> Array:
    """The partials of (alpha - 1) log(x) - betaln(alpha, rest) that involve x or alpha."""
    in_x, in_alpha, in_rest = orders
    if in_x:
        return jnp.zeros_like(x) if in_rest or in_alpha > 1 else log_nth(in_x, x, 1.0 if in_alpha else alpha - 1)
    if in_rest:
        return gammaln_nth_positive(in_alpha + in_rest, alpha + rest)
    return shape_slope(alpha, rest, x, 1 - x) if in_alpha == 1 else gammaln_difference(in_alpha, alpha, rest)


@Ruled
def log_density(x: Array, alpha: Array) -> Array:
    total, concentrated = alpha.sum(-1, keepdims=True), (alpha >= SADDLE_FROM).any(-1, keepdims=True)
    terms = stored(component_term(alpha, x, minus_product(alpha, total, x), total, concentrated))
    terms = rows.total(terms, (terms.ndim - 1,))[..., 0]
    total, concentrated = total[..., 0], concentrated[..., 0]
    shared = total_term(total, jnp.asarray(x.shape[-1], x.dtype), concentrated)
    return terms + shared + jnp.where(concentrated, surplus_term(x, total), 0)


@log_density.sparse_rule
def _change(result: Array, args: tuple[Array, Array], tangents: Any) -> Array:
    x, alpha = args
    rest = sum_of_others(alpha)
    slopes = {i: _one_against_rest.partial((1 - i, i, 0), x, alpha, rest) for i in nonzero(tangents)}
    return sum((times(tangents[i], slope).sum(-1) for i, slope in slopes.items()), jnp.zeros_like(result))


_density = density_from_log(log_density, lambda alpha: alpha - 1)


@partial(always_jit, static_argnums=(0, 1))
def _masked(function: Callable[..., Array], outside: float, x: Array, alpha: Array) -> Array:
    promotion = Promotion.of(x, alpha)
    tolerance = max(_SIMPLEX_TOLERANCE, 2 * float(jnp.finfo(promotion.dtype).eps))

    def evaluate(x: Array, alpha: Array) -> Array:
        x = jnp.moveaxis(x, 0, -1)
        if x.shape[-1] != alpha.size:
            x = jnp.concatenate([x, 1 - x.sum(-1, keepdims=True)], -1)
        inside = (x >= 0).all(-1) & (abs(x.sum(-1) - 1) < tolerance)
        invalid = ~is_positive_finite(alpha).all() | jnp.isnan(x).any(-1)
        result = function(x, jnp.expand_dims(alpha, range(x.ndim - 1)))
        return jnp.where(inside & ~invalid, result, outside) + nan_where(invalid, x.sum(-1) + alpha.sum())

    return promotion.narrow(keep_rules(evaluate)(promotion.widen(x), promotion.widen(alpha)))


def _shapes(name: str, alpha: Any) -> Array:
    (alpha,) = real_sequences(name, alpha=alpha)
    if alpha.ndim != 1 or alpha.size == 0:
        raise ValueError(f"{name}: alpha must be one-dimensional and not empty, but has shape {alpha.shape}")
    return alpha


def _checked(name: str, x: Any, alpha: Any) -> tuple[Array, Array]:
    (x,), alpha = real_sequences(name, x=x), _shapes(name, alpha)
    if not x.ndim or x.shape[0] not in (alpha.size, alpha.size - 1):
        raise ValueError(f"{name}: x must have as many rows as alpha {alpha.shape} or one fewer, not {x.shape}")
    return x, alpha


def logpdf(x: ArrayLike, alpha: ArrayLike) -> Array:
    """The log of Gamma(sum(alpha)) prod(x^(alpha - 1) / Gamma(alpha)), for a vector alpha > 0.

    The components lie along the first axis of x, and the last of them may be left out. It is -inf unless they
    are at least 0 and add up to 1 within 1e-6. Where one is 0, the value and the derivatives are the limits.

    >>> print(f"{stats.dirichlet.logpdf(jnp.array([0.25, 0.25, 0.5]), jnp.array([1e6, 1e6, 2e6])):.3f}")
    15.097
    """
    return _masked(log_density, -jnp.inf, *_checked("dirichlet.logpdf", x, alpha))


def pdf(x: ArrayLike, alpha: ArrayLike) -> Array:
    """The exponential of `logpdf`, with the one-sided derivatives where a component is 0.

    >>> print(f"{stats.dirichlet.pdf(jnp.array([0.2, 0.3]), jnp.ones(3)):.4f}")
    2.0000
    """
    return _masked(_density, 0.0, *_checked("dirichlet.pdf", x, alpha))


@always_jit
def _entropy(alpha: Array) -> Array:
    def evaluate(alpha: Array) -> Array:
        return dirichlet_entropy(alpha) + nan_where(~is_positive_finite(alpha).all(), alpha.sum())

    promotion = Promotion.of(alpha)
    return promotion.narrow(keep_rules(evaluate)(promotion.widen(alpha)))


def entropy(alpha: ArrayLike) -> Array:
    """The mean of minus the log density, in nats, for a vector alpha > 0.

    >>> print(f"{stats.dirichlet.entropy(jnp.full(3, 1e6)):.4f}")
    -13.7242
    """
    return _entropy(_shapes("dirichlet.entropy", alpha))
