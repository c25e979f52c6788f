"""A product in which zero wins over inf and NaN, in both modes and at every order.

It is a primitive because it has to be bilinear to JAX: a `select` inside a `custom_jvp` loses the
derivative of the factor that it tests. Broadcasting, sharding and manual axes are delegated to JAX's
own multiplication, so the primitive accepts exactly the operands that `x * y` does.
"""

import operator
from typing import Any

import jax
import jax.numpy as jnp
from jax import Array, lax
from jax.extend.core import Primitive
from jax.interpreters import ad, batching, mlir
from jax.typing import ArrayLike

from safefuncs._core.batching import aligned
from safefuncs._core.compiling import always_jit, inlined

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
    vanishes = (x == 0) | (y == 0) if symmetric else y == 0
    return lax.select(jnp.broadcast_to(vanishes, product.shape), lax.full_like(product, 0), product)


def _evaluate_on_cpu(x: Array, y: Array, *, symmetric: bool, apart: bool) -> Array:
    stored = lax.optimization_barrier if apart else lambda v: v
    return stored(_evaluate(stored(x), y, symmetric=symmetric, apart=apart))


def _result_type(x: Any, y: Any, **_: bool) -> Any:
    if x == y:
        return x
    return jax.make_jaxpr(inlined(operator.mul))(x, y).out_avals[0]


def _transpose(cotangent: Any, x: Any, y: Any, **_: bool) -> list[Array | None]:
    if isinstance(cotangent, ad.Zero):
        return [None, None]
    linear, known = (x, y) if ad.is_undefined_primal(x) else (y, x)
    # A mapped product's cotangent has many uses. A CPU would repeat it in each, and in a transpose as scalar code.
    ours, theirs = linear.aval.shape, jnp.shape(known)
    is_mapped = ours != theirs and len(ours) == len(theirs) and ours[-1] == theirs[-1]
    result = _unbroadcast(_bind(cotangent, known, symmetric=True, apart=is_mapped), linear.aval)
    return [result, None] if linear is x else [None, result]


def _unbroadcast(cotangent: Array, operand: Any) -> Array:
    """Sum a cotangent over the array and mesh axes along which its operand was repeated."""
    if jax.typeof(cotangent).update(weak_type=False) == operand.update(weak_type=False):
        return cotangent
    ones = jnp.ones_like(cotangent)
    return jax.linear_transpose(lambda v: v * ones, operand)(cotangent)[0]


def _batch(args: tuple[Array, Array], axes: tuple[int | None, ...], **params: bool) -> tuple[Array, int]:
    return strong_product_p.bind(*aligned(args, axes), **params), 0


strong_product_p.def_impl(always_jit(_evaluate, static_argnames=("symmetric", "apart")))
strong_product_p.def_abstract_eval(_result_type)
mlir.register_lowering(strong_product_p, mlir.lower_fun(_evaluate, multiple_results=False))
mlir.register_lowering(strong_product_p, mlir.lower_fun(_evaluate_on_cpu, multiple_results=False), platform="cpu")
ad.defjvp(
    strong_product_p,
    lambda dx, x, y, **_: times(dx, y),
    lambda dy, x, y, **_: times(x, dy),
)
ad.primitive_transposes[strong_product_p] = _transpose
batching.primitive_batchers[strong_product_p] = _batch
