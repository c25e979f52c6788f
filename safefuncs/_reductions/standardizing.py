"""standardize: deviations from the mean, over the root of the variance plus epsilon.

value          the mean is taken out twice, since the first one's rounding may be large beside the deviations
derivatives    those of the same function in halves.py
"""

from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from safefuncs._core.arguments import Promotion, array_like
from safefuncs._core.compiling import always_jit
from safefuncs._core.rules import Ruled, jvp_in, nonzero
from safefuncs._core.strong_zero import times
from safefuncs._elementary.roots import reciprocal, sqrt
from safefuncs._reductions.axes import Axes, Axis, checked_axes
from safefuncs._reductions.halves import inverse_root, standardised_by_halves


def _deviations(axes: Axes, x: Array, keep: Array | None) -> Array:
    for _ in range(2):
        x = x - jnp.mean(x, axes, keepdims=True, where=keep)
    return x


@partial(Ruled, static=1)
def _standard(axes: Axes, x: Array, epsilon: Array, keep: Array | None) -> Array:
    x = _deviations(axes, x, keep)
    return times(x, inverse_root(jnp.mean(x * x, axes, keepdims=True, where=keep) + epsilon))


@_standard.sparse_rule
def _standard_change(axes: Axes, _: Array, args: tuple[Any, ...], tangents: tuple[Any, ...]) -> Array:
    return jvp_in(partial(standardised_by_halves, axes), args, nonzero(tangents[:2]))[1]


@partial(always_jit, static_argnums=(0, 1))
def _standardize(axes: Axes, algorithm: str, x: Array, mean: Any, variance: Any, epsilon: Any, where: Any) -> Array:
    jax_version = partial(jax.nn.standardize, axis=axes, algorithm=algorithm)  # type: ignore[call-arg]
    given = {"mean": mean, "variance": variance, "epsilon": epsilon, "where": where}
    if mean is not None or jnp.iscomplexobj(x):
        return jax_version(x, **given)
    dtype, x = jax.eval_shape(jax_version, x, **given).dtype, Promotion.of(x).widen(x)
    if variance is None:
        return _standard(axes, x, jnp.asarray(epsilon, x.dtype), where).astype(dtype)
    return times(_deviations(axes, x, where), reciprocal(sqrt(variance + epsilon))).astype(dtype)


def standardize(
    x: ArrayLike,
    axis: Axis = -1,
    mean: ArrayLike | None = None,
    variance: ArrayLike | None = None,
    epsilon: ArrayLike = 1e-5,
    where: ArrayLike | None = None,
    *,
    algorithm: str = "fast",
) -> Array:
    """(x - mean) / sqrt(variance + epsilon) along `axis`, with the arguments of `jax.nn.standardize`.

    With either `algorithm` a large mean costs no digits, equal values give 0, and a variance that overflows gives
    NaN. A call that passes its own `mean` goes to JAX's function.

    >>> print(jnp.array_str(standardize(jnp.array([1e4, 1e4 + 2]), epsilon=0), precision=3))
    [-1.  1.]
    """
    x = array_like("standardize", "x", x)
    if algorithm not in ("fast", "stable"):
        raise ValueError(f"standardize: algorithm must be 'fast' or 'stable', not {algorithm!r}")
    return _standardize(checked_axes("standardize", axis, jnp.ndim(x)), algorithm, x, mean, variance, epsilon, where)
