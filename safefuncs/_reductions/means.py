"""logmeanexp: the largest element plus log1p of the mean of expm1, unless that mean is near -1."""

from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from safefuncs._core.arguments import Promotion, array_like
from safefuncs._core.compiling import always_jit
from safefuncs._core.exponentials import expm1
from safefuncs._core.logarithms import log1p, log_any
from safefuncs._core.rules import Ruled
from safefuncs._reductions.axes import Axes, Axis, checked_axes, dropped
from safefuncs._reductions.exponentials import logsumexp_along
from safefuncs._reductions.rows import count, largest, total
from safefuncs._reductions.where import checked_where, kept


@partial(Ruled, static=1)
def _log_mean(axes: Axes, x: Array, keep: Array | None) -> Array:
    x, n = kept(keep, x, -jnp.inf), count(keep, x, axes)
    peak = largest(x, axes)
    shortfall = total(kept(keep, expm1(x - peak)), axes) / n
    return jnp.where(shortfall > -0.5, peak + log1p(shortfall), logsumexp_along(axes, x) - log_any(n))


@_log_mean.rule
def _log_mean_change(axes: Axes, _: Array, args: tuple[Array, Any], tangents: tuple[Array, Any]) -> Array:
    return jax.jvp(lambda x: logsumexp_along(axes, kept(args[1], x, -jnp.inf)), args[:1], tangents[:1])[1]


@partial(always_jit, static_argnums=(0, 1))
def _logmeanexp(axes: Axes, keepdims: bool, x: Array, where: Array | None) -> Array:
    promotion = Promotion.of(x)
    if promotion.is_complex:
        return jax.nn.logmeanexp(x, axes, where, keepdims)
    return dropped(_log_mean(axes, promotion.widen(x), where), axes, keepdims).astype(promotion.dtype)


def logmeanexp(x: ArrayLike, axis: Axis = None, where: ArrayLike | None = None, keepdims: bool = False) -> Array:
    """log(mean(exp(x))) along `axis`, over the elements that `where` keeps.

    It keeps its digits where the elements are all near 0. Its derivatives are those of `logsumexp`.

    >>> print(f"{logmeanexp(jnp.array([1e-10, 0.0])):.3e}")
    5.000e-11
    """
    x = array_like("logmeanexp", "x", x)
    axes, where = checked_axes("logmeanexp", axis, jnp.ndim(x)), checked_where("logmeanexp", where, jnp.shape(x))
    return _logmeanexp(axes, bool(keepdims), x, where)
