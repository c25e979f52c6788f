"""A product in which zero wins over inf and NaN, in both modes and at every order.

It is a primitive because it has to be bilinear to JAX: a `select` inside a `custom_jvp` loses the
derivative of the factor that it tests. On a mesh, sharding and manual axes are delegated to JAX's
own multiplication, so the primitive accepts the operands that `x * y` does.
"""

import operator
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax
from jax.extend.core import Primitive
from jax.extend.mlir.dialects import stablehlo as hlo
from jax.interpreters import ad, batching, mlir
from jax.typing import ArrayLike

from safefuncs._core.batching import aligned
from safefuncs._core.compiling import always_jit, inlined

_SHORT_ROW, _MANY = 8, 2**13  # elements

strong_product_p = Primitive("strong_product")


def times(x: ArrayLike, y: ArrayLike) -> Array:
    """x * y, but 0 where either factor is 0."""
    return _bind(x, y, symmetric=True)


def times_right_zero(x: ArrayLike, y: ArrayLike) -> Array:
    """x * y, but 0 where y is 0. Its derivatives are those of `times`."""
    return _bind(x, y, symmetric=False)


def _bind(x: ArrayLike, y: ArrayLike, symmetric: bool, apart: bool = False) -> Array:
    """With `apart`, a CPU stores x and the result."""
    dtype = jnp.result_type(x, y)
    x, y = (v if jax.typeof(v).dtype == dtype else jnp.asarray(v, dtype) for v in (x, y))
    return strong_product_p.bind(x, y, symmetric=symmetric, apart=apart)


@inlined
def _evaluate(x: Array, y: Array, *, symmetric: bool, apart: bool) -> Array:
    product = x * y
    return jnp.where(x == 0, 0, jnp.where(y == 0, y, product)) if symmetric else jnp.where(y == 0, 0, product)


def _is_plain(result: Any) -> bool:
    """Whether it has a static shape, and is on no mesh."""
    return result.sharding.mesh.empty and not any(map(jax.export.is_symbolic_dim, result.shape))


def _spread(shape: tuple[int, ...], value: Any) -> Any:
    like = mlir.ir.RankedTensorType.get(shape, value.type.element_type)
    axes = mlir.dense_int_array(range(len(shape) - value.type.rank, len(shape)))
    return value if value.type == like else hlo.broadcast_in_dim(like, value, axes)


def _compare(relation: str, x: Any, y: Any) -> Any:
    return hlo.compare(x, y, comparison_direction=hlo.ComparisonDirectionAttr.get(relation))


def _lower(context: Any, *operands: Any, symmetric: bool, apart: bool, by_bits: bool = False) -> Any:
    """A high derivative has hundreds of these, and tracing each would be half of the time to lower it."""
    (result,) = context.avals_out
    if not _is_plain(result):
        return mlir.lower_fun(_evaluate, multiple_results=False)(context, *operands, symmetric=symmetric, apart=apart)
    x, y, zero = (_spread(result.shape, value) for value in (*operands, mlir.ir_constant(np.zeros((), result.dtype))))
    product = hlo.multiply(x, y)
    if not symmetric:
        vanishes = _compare("EQ", y, zero)
    elif by_bits:
        vanishes = _smaller_factor_vanishes(result, x, y)
    else:  # in this form nothing is left where x is the constant 1, as in the gradient of a sum
        if context.avals_in[1].size < context.avals_in[0].size:
            x, y = y, x  # LLVM copies a row's loop for a repeated factor's test, and this leaves one copy empty
        vanishes, product = _compare("EQ", x, zero), hlo.select(_compare("EQ", y, zero), y, product)
    return [hlo.select(vanishes, zero, product)]


def _smaller_factor_vanishes(result: Any, *factors: Any) -> Any:
    """One test that depends on both factors, for a CPU, which reads a subnormal as 0.

    LLVM splits a row's loop on a test that is the same along it, and with AVX-512 then leaves it as scalar code.
    """
    bits = np.array(np.finfo(result.dtype).tiny).view(f"int{8 * result.dtype.itemsize}")
    tiny = _spread(result.shape, mlir.ir_constant(bits))
    return _compare("LT", hlo.minimum(*(hlo.bitcast_convert(tiny.type, hlo.abs(x)) for x in factors)), tiny)


def _gains_by_smaller_factor(result: Any) -> bool:
    if jax.__version_info__ < (0, 12, 1) or result.dtype not in (np.float32, np.float64):  # older ones gain nothing
        return False
    return _is_plain(result) and result.size >= _MANY and 1 < result.shape[-1] <= _SHORT_ROW


def _lower_on_cpu(context: Any, x: Any, y: Any, **params: bool) -> Any:
    by_bits = _gains_by_smaller_factor(*context.avals_out)
    stored = hlo.optimization_barrier if params["apart"] else lambda values: values[0]
    return [stored(_lower(context, stored([x]), y, by_bits=by_bits, **params))]


def product_type(x: Any, y: Any, **_: bool) -> Any:
    if x.sharding.mesh.empty and y.sharding.mesh.empty:  # far faster than tracing
        shape = lax.broadcast_shapes(x.shape, y.shape)
        return (x if x.ndim == len(shape) else y).update(shape=shape, weak_type=x.weak_type and y.weak_type)
    return jax.make_jaxpr(inlined(operator.mul))(x, y).out_avals[0]


def _transpose(cotangent: Any, x: Any, y: Any, **_: bool) -> list[Array | None]:
    if isinstance(cotangent, ad.Zero):
        return [None, None]
    linear, known = (x, y) if ad.is_undefined_primal(x) else (y, x)
    # A mapped product's cotangent has many uses. A CPU would repeat it in each, and in a transpose as scalar code.
    ours, theirs = linear.aval.shape, jnp.shape(known)
    is_mapped = ours != theirs and len(ours) == len(theirs) and ours[-1] == theirs[-1]
    result = unbroadcast(_bind(cotangent, known, symmetric=True, apart=is_mapped), linear.aval)
    return [result, None] if linear is x else [None, result]


def unbroadcast(cotangent: Array, operand: Any) -> Array:
    """Sum a cotangent over the array and mesh axes along which its operand was repeated."""
    if jax.typeof(cotangent).update(weak_type=False) == operand.update(weak_type=False):
        return cotangent
    if jax.typeof(cotangent).sharding.mesh.empty:  # far faster than tracing
        lengths = (None,) * (cotangent.ndim - operand.ndim) + operand.shape
        repeated = [axis for axis, length in enumerate(lengths) if length != cotangent.shape[axis]]
        return lax.reshape(lax.reduce_sum(cotangent, repeated), operand.shape)
    ones = jnp.ones_like(cotangent)
    return jax.linear_transpose(lambda v: v * ones, operand)(cotangent)[0]


def _batch(args: tuple[Array, Array], axes: tuple[int | None, ...], **params: bool) -> tuple[Array, int]:
    return strong_product_p.bind(*aligned(args, axes), **params), 0


strong_product_p.def_impl(always_jit(_evaluate, static_argnames=("symmetric", "apart")))
strong_product_p.def_abstract_eval(product_type)
mlir.register_lowering(strong_product_p, _lower)
mlir.register_lowering(strong_product_p, _lower_on_cpu, platform="cpu")
ad.defjvp(
    strong_product_p,
    lambda dx, x, y, **_: times(dx, y),
    lambda dy, x, y, **_: times(x, dy),
)
ad.primitive_transposes[strong_product_p] = _transpose
batching.primitive_batchers[strong_product_p] = _batch
