"""logsumexp, softmax and their relatives: JAX's arguments, checked and promoted."""

from functools import partial
from typing import Any, Literal, overload

import jax
import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from safefuncs._core.arguments import Promotion, array_like, check_broadcast
from safefuncs._core.compiling import always_jit
from safefuncs._core.spelling import spelt
from safefuncs._reductions.axes import Axes, Axis, checked_axes, dropped
from safefuncs._reductions.cumulative import logcumsumexp_along
from safefuncs._reductions.exponentials import is_present, log_softmax_along, logsumexp_along, softmax_along
from safefuncs._reductions.weighted import weighted_logsumexp
from safefuncs._reductions.where import checked_where, kept


@partial(always_jit, static_argnums=(0, 1, 2))
def _logsumexp(axes: Axes, keepdims: bool, signed: bool, a: Array, b: Array | None, where: Array | None) -> Any:
    promotion = Promotion.of(a) if b is None else Promotion.of(a, b)
    if promotion.is_complex:
        return jax.nn.logsumexp(a, axes, b, keepdims, signed, where)
    parts: tuple[Array, ...]
    if b is None:
        result = logsumexp_along(axes, kept(where, promotion.widen(a), -jnp.inf))
        parts = (result, is_present(result)) if signed else (result,)
    else:
        a, b = promotion.widen(a), promotion.widen(b)
        a, b = kept(where, a * jnp.ones_like(b), -jnp.inf), kept(where, b * jnp.ones_like(a))
        parts = weighted_logsumexp(axes, signed, a, b)[: 1 + signed]
    results = tuple(dropped(part, axes, keepdims).astype(promotion.dtype) for part in parts)
    return results if signed else results[0]


@overload
def logsumexp(
    a: ArrayLike,
    axis: Axis = None,
    b: ArrayLike | None = None,
    keepdims: bool = False,
    return_sign: Literal[False] = False,
    where: ArrayLike | None = None,
) -> Array: ...


@overload
def logsumexp(
    a: ArrayLike,
    axis: Axis = None,
    b: ArrayLike | None = None,
    keepdims: bool = False,
    return_sign: bool = False,
    where: ArrayLike | None = None,
) -> Any: ...


def logsumexp(
    a: ArrayLike,
    axis: Axis = None,
    b: ArrayLike | None = None,
    keepdims: bool = False,
    return_sign: bool = False,
    where: ArrayLike | None = None,
) -> Array | tuple[Array, Array]:
    """log(sum(b exp(a))) along `axis`, over the elements that `where` keeps.

    Terms far below the largest still count. A row with no terms (all -inf, masked or of zero weight) gives
    -inf with zero derivatives, and terms of inf share the gradient. The slope in a zero weight is the true
    one. A negative sum is NaN, unless `return_sign` asks for the log of its size and its sign.

    >>> print(f"{logsumexp(jnp.array([0.0, -25.0])):.4e}")
    1.3888e-11
    >>> print(jax.grad(logsumexp)(jnp.array([-jnp.inf, -jnp.inf])))
    [0. 0.]
    """
    arrays = {"a": array_like("logsumexp", "a", a)}
    if b is not None:
        arrays["b"] = array_like("logsumexp", "b", b)
        check_broadcast("logsumexp", arrays)
    shape = jnp.shape(arrays["a"]) if b is None else jnp.broadcast_shapes(*map(jnp.shape, arrays.values()))
    axes, where = checked_axes("logsumexp", axis, len(shape)), checked_where("logsumexp", where, shape)
    return _logsumexp(axes, bool(keepdims), bool(return_sign), arrays["a"], arrays.get("b"), where)


@partial(always_jit, static_argnums=(0, 1))
def _normalised(name: str, axes: Axes, x: Array, where: Array | None) -> Array:
    promotion = Promotion.of(x)
    if promotion.is_complex:
        return getattr(jax.nn, name)(x, axes, where)
    kernel, fill = (softmax_along, 0) if name == "softmax" else (log_softmax_along, -jnp.inf)
    result = kernel(axes, kept(where, promotion.widen(x), -jnp.inf))
    return kept(where, result, fill).astype(promotion.dtype)


def _checked_normalised(name: str, x: Any, axis: Axis, where: Any) -> Array:
    x = array_like(name, "x", x)
    axes, where = checked_axes(name, axis, jnp.ndim(x)), checked_where(name, where, jnp.shape(x))
    ours = partial(_normalised, name, axes, x, where)
    return spelt(ours, lambda: _exp_of_log_softmax(axes, x, where)) if name == "softmax" else ours()


def _exp_of_log_softmax(axes: Axes, x: Array, where: Array | None) -> Array:
    return jnp.exp(_normalised("log_softmax", axes, x, where))


def softmax(x: ArrayLike, axis: Axis = -1, where: ArrayLike | None = None) -> Array:
    """exp(x) / sum(exp(x)) along `axis`, with the arguments of `jax.nn.softmax`.

    Masked elements are 0, and so is a row that is all masked or -inf, with zero derivatives. Elements of inf
    share the whole mass. Derivatives keep their digits where one element rounds to 1.

    >>> print(softmax(jnp.array([[1.0, jnp.inf], [-jnp.inf, -jnp.inf]])))
    [[0. 1.]
     [0. 0.]]
    """
    return _checked_normalised("softmax", x, axis, where)


def log_softmax(x: ArrayLike, axis: Axis = -1, where: ArrayLike | None = None) -> Array:
    """x - logsumexp(x) along `axis`, with the arguments of `jax.nn.log_softmax`.

    Masked elements are -inf, and so is a row that is all masked or -inf; both have zero derivatives. The
    largest element's result and derivatives keep their digits however far ahead it is.

    >>> print(f"{log_softmax(jnp.array([0.0, -25.0]))[0]:.4e}")
    -1.3888e-11
    """
    return _checked_normalised("log_softmax", x, axis, where)


def scipy_softmax(x: ArrayLike, /, *, axis: Axis = None) -> Array:
    """`safefuncs.softmax` with the arguments of `jax.scipy.special.softmax`: by default, over all axes."""
    return softmax(x, axis)


def scipy_log_softmax(x: ArrayLike, /, *, axis: Axis = None) -> Array:
    """`safefuncs.log_softmax` with the arguments of `jax.scipy.special.log_softmax`: by default, over all axes."""
    return log_softmax(x, axis)


@partial(always_jit, static_argnums=(0, 1))
def _logcumsumexp(axis: int, reverse: bool, x: Array) -> Array:
    promotion = Promotion.of(x)
    if promotion.is_complex:
        raise TypeError("logcumsumexp: operand must be real, not complex")
    return logcumsumexp_along(axis, reverse, promotion.widen(x)).astype(promotion.dtype)


def logcumsumexp(operand: ArrayLike, axis: int = 0, reverse: bool = False) -> Array:
    """log(cumsum(exp(operand))) along `axis`, with the arguments of `jax.lax.cumlogsumexp`.

    Each result follows the conventions of `logsumexp`, so leading terms of -inf add nothing to a gradient.

    >>> print(jax.grad(lambda v: logcumsumexp(v)[-1])(jnp.array([-jnp.inf, -jnp.inf, 0.0, 0.0])))
    [0.  0.  0.5 0.5]
    """
    operand = array_like("logcumsumexp", "operand", operand)
    if axis is None or isinstance(axis, (tuple, list, range, str)):
        raise TypeError(f"logcumsumexp: axis must be one integer, not {axis!r}")
    return _logcumsumexp(*checked_axes("logcumsumexp", axis, jnp.ndim(operand)), bool(reverse), operand)
