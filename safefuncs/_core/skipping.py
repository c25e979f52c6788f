"""Skipping a costly region of a kernel when no element is in it."""

from collections.abc import Callable
from typing import Any, TypeVar

import jax
import jax.numpy as jnp
from jax import Array, lax
from jax.extend.core import Primitive
from jax.interpreters import batching, mlir

T = TypeVar("T")


def is_partitioned(x: Array) -> bool:
    """Whether x is on a mesh over which the compiler may split it."""
    mesh = jax.typeof(x).sharding.mesh
    return any(size > 1 for name, size in mesh.shape.items() if name not in mesh.manual_axes)


def when_needed(needed: Array, compute: Callable[[], T]) -> T:
    """`compute()`, a pytree of arrays that broadcast to `needed`; or zeros, on a CPU, if no element needs it.

    Elsewhere the test would wait for the device, and on a mesh it would communicate. On a CPU the branch also stops XLA
    from repeating the work in each consumer.
    """
    if is_partitioned(needed):
        return compute()

    @jax.jit  # so that it is traced once
    def filled() -> T:
        return jax.tree.map(lambda leaf: jnp.where(needed, leaf, jnp.zeros_like(leaf)), compute())

    def zeros() -> T:
        return jax.tree.map(lambda leaf: jnp.zeros_like(needed, leaf.dtype), jax.eval_shape(filled))

    return lax.cond(any_on_a_cpu_p.bind(needed), filled, zeros)


def _result_type(needed: Any) -> Any:
    return jax.make_jaxpr(jnp.any)(needed).out_avals[0]


# Under `vmap` it looks along the mapped axis too. A mapped condition would run both branches.
any_on_a_cpu_p = Primitive("any_on_a_cpu")
any_on_a_cpu_p.def_impl(jnp.any)
any_on_a_cpu_p.def_abstract_eval(_result_type)
batching.primitive_batchers[any_on_a_cpu_p] = lambda args, _: (any_on_a_cpu_p.bind(*args), None)
mlir.register_lowering(any_on_a_cpu_p, mlir.lower_fun(lambda _: jnp.array(True), multiple_results=False))
mlir.register_lowering(any_on_a_cpu_p, mlir.lower_fun(jnp.any, multiple_results=False), platform="cpu")
