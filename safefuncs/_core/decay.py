"""exp(t) and exp(t) - 1, for the kernels that a network calls in every layer.

    a short array on a CPU    the back end's exp, and a series for exp(t) - 1 near 0
    any other                 our polynomial, which is as accurate and runs faster, but takes longer to compile

The polynomial also takes an odd length, at which the back end's exp can be scalar code (layout.py).
This is a primitive so that it sees the axes that `vmap` adds.
"""

import jax
import jax.numpy as jnp
from jax import Array
from jax.extend.core import Primitive
from jax.interpreters import batching, mlir

from safefuncs._core import accurate
from safefuncs._core.compiling import always_jit, inlined
from safefuncs._core.double_word import rounded
from safefuncs._core.exponentials import exp_and_expm1_by_polynomial, expm1_near
from safefuncs._core.layout import has_an_odd_length

WORTH_A_POLYNOMIAL = 2**18  # on fewer elements it saves microseconds a call, and it costs milliseconds to compile

decay_p = Primitive("decay")


def exp_in_range(t: Array) -> Array:
    """exp(t), for a t at which that is at most half the largest float."""
    return decay_p.bind(t, less_one=False)


def exp_and_expm1_negative(t: Array) -> tuple[Array, Array]:
    """exp(t) and exp(t) - 1, for t <= 0."""
    return exp_in_range(t), decay_p.bind(t, less_one=True)


def _evaluate(t: Array, *, less_one: bool) -> Array:
    return exp_and_expm1_by_polynomial(t)[less_one]


@inlined
def _evaluate_on_cpu(t: Array, *, less_one: bool) -> Array:
    if jax.export.is_symbolic_dim(t.size) or t.size >= WORTH_A_POLYNOMIAL or has_an_odd_length(t.shape):
        return _evaluate(t, less_one=less_one)
    exp = rounded(accurate.exp(t))
    return jnp.where(t > -0.7, expm1_near(t), exp - 1) if less_one else exp


decay_p.def_impl(always_jit(decay_p.bind, static_argnames="less_one"))
decay_p.def_abstract_eval(lambda t, less_one: t.update(weak_type=False))
batching.primitive_batchers[decay_p] = lambda args, axes, **params: (decay_p.bind(*args, **params), *axes)
mlir.register_lowering(decay_p, mlir.lower_fun(_evaluate, multiple_results=False))
mlir.register_lowering(decay_p, mlir.lower_fun(_evaluate_on_cpu, multiple_results=False), platform="cpu")
