"""Norms, normalisation and the standard deviation: JAX's arguments, checked and promoted."""

from functools import partial
from math import inf, isnan
from numbers import Real
from typing import Any

import jax
import jax.numpy as jnp
from jax import Array, lax
from jax.typing import ArrayLike, DTypeLike

from safefuncs._core.arguments import Promotion, array_like, check_broadcast
from safefuncs._core.compiling import always_jit
from safefuncs._core.kink import with_kink
from safefuncs._core.rules import keep_rules
from safefuncs._core.spelling import spelt
from safefuncs._core.strong_zero import times
from safefuncs._reductions.axes import Axes, Axis, checked_axes, dropped, positional
from safefuncs._reductions.lengths import extreme, length_along, polar, size_power, spread
from safefuncs._reductions.rows import count, is_short
from safefuncs._reductions.where import checked_where, kept

Order = int | float | str | None

_MATRIX_ORDERS = (None, "fro", "f", "nuc", 1, -1, 2, -2, inf, -inf)


def _parts(z: Array) -> Array:
    return jnp.stack([z.real, z.imag], axis=-1)


def _length(x: Array, axes: Axes) -> Array:
    if jnp.iscomplexobj(x):
        return _length(_parts(x), (*axes, x.ndim))[..., 0]
    return length_along(axes, 2, x)


def _size(x: Array) -> Array:
    return _length(x, ()) if jnp.iscomplexobj(x) else size_power(1)(x)


def _vector_norm(x: Array, axes: Axes, order: float) -> Array:
    if order == 2:
        return _length(x, axes)
    if order == 0:
        return jnp.sum(x != 0, axes, x.real.dtype, keepdims=True)
    if order == 1:
        return jnp.sum(_size(x), axes, keepdims=True)
    if abs(order) == inf:
        return extreme(axes, order > 0, _size(x))
    return length_along(axes, order, _size(x) if jnp.iscomplexobj(x) else x)


def _matrix_norm(x: Array, axes: Axes, order: Any) -> Array:
    if order in (None, "fro", "f"):
        return _length(x, axes)
    if order in ("nuc", 2, -2):
        return _singular_value_norm(x, axes, order)
    summed, compared = axes if abs(order) == 1 else axes[::-1]
    return extreme((compared,), order > 0, _vector_norm(x, (summed,), 1))


def _singular_value_norm(x: Array, axes: Axes, order: Any) -> Array:
    # A zero or non-finite matrix takes its Frobenius norm. The decomposition is spared it, and is given
    # distinct singular values instead, at which every derivative is finite.
    regular = jnp.all(jnp.isfinite(x), axes, keepdims=True) & jnp.any(x != 0, axes, keepdims=True)
    matrices, usable = (jnp.moveaxis(v, axes, (-2, -1)) for v in (x, regular))
    rows, columns = matrices.shape[-2:]
    stand_in = jnp.eye(rows, columns, dtype=x.dtype) * jnp.arange(1, rows + 1).astype(x.dtype)[:, None]
    values = jnp.linalg.svdvals(jnp.where(usable, matrices, jnp.broadcast_to(stand_in, matrices.shape)))
    values, last = jnp.where(values == 0, 0, values), (values.ndim - 1,)
    result = jnp.sum(values, last, keepdims=True) if order == "nuc" else extreme(last, order > 0, values)
    otherwise = _length(x, axes)
    if order == -2:
        otherwise = times(otherwise, jnp.where(otherwise == inf, jnp.nan, jnp.ones_like(otherwise)))
    return jnp.where(regular, jnp.moveaxis(result[..., None], (-2, -1), axes), otherwise)


def _is_euclidean(matrix: bool, order: Any, axes: Axes, x: Array) -> bool:
    """Whether this norm of x is the root of the sum of squares."""
    single = [axis in positional(axes) and x.shape[axis] == 1 for axis in axes]
    if matrix and order in ("nuc", 2, -2):
        return any(single)
    return order in (None, "fro", "f", 2) or all(single)


def _joint_length(axes: Axes, *parts: Array) -> Array:
    return _length(lax.complex(*parts) if len(parts) == 2 else parts[0], axes)


def _kinked_norm(matrix: bool, order: Any, axes: Axes, x: Array) -> Array:
    if is_short(x, axes):
        x = lax.optimization_barrier(x)  # several passes read it, and its tangent
    size = (_matrix_norm if matrix else _vector_norm)(x, axes, order)
    if order == 0:
        return size
    length = _joint_length if _is_euclidean(matrix, order, axes, x) else None
    return with_kink(size, (x.real, x.imag) if jnp.iscomplexobj(x) else (x,), axes, length)


@partial(always_jit, static_argnums=(0, 1, 2, 3))
def _norm(matrix: bool, order: Any, axes: Axes, keepdims: bool, x: Array) -> Array:
    promotion = Promotion.of(x)
    kernel = partial(_kinked_norm, matrix, order, axes)
    return dropped(keep_rules(kernel)(promotion.widen(x)), axes, keepdims).astype(jnp.finfo(promotion.dtype).dtype)


def _plain_norm(order: float, axes: Axes, keepdims: bool, x: Array) -> Array:
    x = Promotion.of(x).widen(x)
    if order != 2:
        return jnp.sum(abs(x) ** order, axes, keepdims=keepdims) ** (1 / order)
    squares = x.real**2 + x.imag**2 if jnp.iscomplexobj(x) else x * x
    return jnp.sqrt(jnp.sum(squares, axes, keepdims=keepdims))


def _spelt_norm(matrix: bool, order: Any, axes: Axes, keepdims: bool, x: Array) -> Array:
    ours = partial(_norm, matrix, order, axes, keepdims, x)
    power = 2 if order in (None, "fro", "f") else 0 if matrix else order
    return ours() if abs(power) in (0, 1, inf) else spelt(ours, partial(_plain_norm, power, axes, keepdims, x))


def _vector_order(function: str, order: Any) -> float:
    if order is None:
        return 2
    if isinstance(order, str) or (isinstance(order, Real) and isnan(order)):
        raise ValueError(f"{function}: ord must be a number for a vector norm, not {order!r}")
    if not isinstance(order, Real):
        raise TypeError(f"{function}: ord must be a static number, not {type(order).__name__}")
    return float(order)


def norm(x: ArrayLike, ord: Order = None, axis: Axis = None, keepdims: bool = False) -> Array:
    """A vector or matrix norm, with the arguments of `jax.numpy.linalg.norm`.

    It overflows or underflows only if the result does. Where it is 0 its gradient is 0, unless the cotangent is
    infinite. `jax.hessian` of a smooth function of the Euclidean norm, such as `norm(v)**2`, is right there.
    Other nestings and higher orders need `harden`, or a function of `v @ v`.

    >>> print(f"{norm(jnp.array([3e25, 4e25])):.1e}", jax.grad(norm)(jnp.zeros(3)))
    5.0e+25 [0. 0. 0.]
    """
    x = array_like("norm", "x", x)
    axes = checked_axes("norm", axis, jnp.ndim(x))
    if len(axes) == 1 or (axis is None and ord is None):
        return _spelt_norm(False, _vector_order("norm", ord), axes, bool(keepdims), x)
    if len(axes) != 2:
        raise ValueError(f"norm: axis must give one axis for a vector norm or two for a matrix norm, not {len(axes)}")
    order = ord if ord is None or isinstance(ord, str) else _vector_order("norm", ord)
    if order not in _MATRIX_ORDERS:
        raise ValueError(f"norm: ord must be one of {_MATRIX_ORDERS} for a matrix norm, not {ord!r}")
    return _spelt_norm(True, order, axes, bool(keepdims), x)


def vector_norm(x: ArrayLike, /, *, axis: Axis = None, keepdims: bool = False, ord: Order = 2) -> Array:
    """sum(|x|^ord)^(1 / ord) over any axes, with the arguments of `jax.numpy.linalg.vector_norm`.

    It overflows or underflows only if the result does, and its gradient is 0 at a kink, as for `norm`.

    >>> print(jax.grad(lambda v: vector_norm(v, ord=1))(jnp.array([-2.0, 0.0, 3.0])))
    [-1.  0.  1.]
    """
    x = array_like("vector_norm", "x", x)
    axes = checked_axes("vector_norm", axis, jnp.ndim(x))
    return _spelt_norm(False, _vector_order("vector_norm", ord), axes, bool(keepdims), x)


@partial(always_jit, static_argnums=0)
def _normalize(axes: Axes, x: Array) -> Array:
    promotion = Promotion.of(x)
    if not promotion.is_complex:
        return polar(axes, 2, promotion.widen(x))[1].astype(promotion.dtype)
    parts = polar((*axes, x.ndim), 2, _parts(x))[1]
    return lax.complex(parts[..., 0], parts[..., 1])


def _plain_direction(axes: Axes, x: Array) -> Array:
    length = _plain_norm(2, axes, True, x)
    return Promotion.of(x).widen(x) / jnp.where(length > 0, length, 1)


def normalize(x: ArrayLike, axis: Axis = -1) -> Array:
    """x over its Euclidean length along `axis`, for real or complex x of any size.

    A zero vector stays zero, with zero derivatives. Infinite elements share the whole length.

    >>> print(jnp.array_str(normalize(jnp.array([[3e-30, 4e-30], [0.0, 0.0]])), precision=3))
    [[0.6 0.8]
     [0.  0. ]]
    """
    x = array_like("normalize", "x", x)
    axes = checked_axes("normalize", axis, jnp.ndim(x))
    return spelt(partial(_normalize, axes, x), partial(_plain_direction, axes, x))


def _kinked_spread(axes: Axes, a: Array, keep: Array | None) -> Array:
    n = jnp.maximum(count(keep, lax.stop_gradient(a), axes), 1)
    scaled = kept(keep, a) * lax.rsqrt(n)
    centred = kept(keep, scaled - jnp.sum(scaled, axes, keepdims=True) / n)
    return with_kink(spread(axes, a, keep)[0], (scaled,), axes, _joint_length, centred)


@partial(always_jit, static_argnums=(0, 1, 2))
def _std(axes: Axes, dtype: Any, keepdims: bool, a: Array, correction: Any, where: Any, mean: Any) -> Array:
    if jnp.iscomplexobj(a) or (dtype is not None and jnp.issubdtype(dtype, jnp.complexfloating)):
        options = {"keepdims": keepdims, "where": where, "mean": mean, "correction": correction}
        return jnp.std(a, axes, dtype, **options)
    result_type = Promotion.of(a).dtype if dtype is None else dtype
    a = Promotion(result_type, weak=False).widen(a)
    n = count(where, a, axes)
    freedom = n - jnp.asarray(correction, a.dtype)
    if mean is None:
        result, weight = keep_rules(partial(_kinked_spread, axes))(a, where), n
    else:
        result = keep_rules(partial(_kinked_norm, False, 2, axes))(kept(where, a - jnp.asarray(mean, a.dtype)))
        weight = jnp.ones_like(n)
    factor = jnp.sqrt(weight / jnp.where(freedom > 0, freedom, jnp.nan))
    result = jnp.where(freedom > 0, times(result, factor), jnp.nan)
    return dropped(result, axes, keepdims).astype(result_type)


def _plain_std(axes: Axes, keepdims: bool, a: Array, correction: Any, where: Any, mean: Any) -> Array:
    a = Promotion.of(a).widen(a)
    if mean is None and not jnp.iscomplexobj(a):  # equal values must give exactly 0, whatever their mean rounds to
        a = a - jnp.max(lax.stop_gradient(a), axes, keepdims=True, where=where, initial=-inf)
    options = {"keepdims": keepdims, "where": where, "mean": mean, "correction": correction}
    return jnp.std(a, axes, **options)


def std(
    a: ArrayLike,
    axis: Axis = None,
    dtype: DTypeLike | None = None,
    out: None = None,
    ddof: int = 0,
    keepdims: bool = False,
    *,
    where: ArrayLike | None = None,
    mean: ArrayLike | None = None,
    correction: int | float | None = None,
) -> Array:
    """The standard deviation, with the arguments of `jax.numpy.std`.

    Equal values give exactly 0, a kink like that of `norm`. The variance is never formed, so it cannot overflow
    or underflow. With no degrees of freedom the result is NaN.

    >>> print(jax.grad(std)(jnp.array([0.1, 0.1, 0.1])), f"{std(jnp.array([-3e38, 3e38])):.1e}")
    [0. 0. 0.] 3.0e+38
    """
    a = array_like("std", "a", a)
    if out is not None:
        raise NotImplementedError("std: out is not supported")
    if correction is not None and not (isinstance(ddof, int) and ddof == 0):
        raise ValueError("std: give ddof or correction, not both")
    if dtype is not None:
        dtype = jax.dtypes.canonicalize_dtype(dtype)
        if not jnp.issubdtype(dtype, jnp.inexact):
            raise ValueError(f"std: dtype must be inexact, not {dtype}")
    if mean is not None:
        mean = array_like("std", "mean", mean)
        check_broadcast("std", {"a": a, "mean": mean})
    correction = array_like("std", "ddof", ddof) if correction is None else array_like("std", "correction", correction)
    axes, where = checked_axes("std", axis, jnp.ndim(a)), checked_where("std", where, jnp.shape(a))
    operands = bool(keepdims), a, correction, where, mean
    return spelt(partial(_std, axes, dtype, *operands), partial(_plain_std, axes, *operands))
