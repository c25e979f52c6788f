"""CUDA's arithmetic on an x86 CPU, for `pytest --like-cuda` and `python -m bench.device --like-cuda`.

    a b + c                             rounded twice: there is no fused multiply-add
    float32 a / b, sqrt, rsqrt, exp     the right float or either neighbour, by a hash of the operands
    code chosen by platform             CUDA's branch
    subnormal numbers                   kept, in JAX 0.12.2; up to 0.11.2 a CPU flushes them whatever it is told

So two results in three are off, exact ones such as z / z included. A power of two as the divisor or under a root is
spared, as on a card. The order of a reduction, and CUDA's own log, pow and sin, are not imitated.
"""

import os
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import jax
import jax.numpy as jnp
from jax import Array, lax
from jax.extend.core import Primitive
from jax.interpreters import mlir

from safefuncs._core.bits import from_bits, mantissa, normalised_bits_p, to_bits
from safefuncs._core.blocks import in_blocks_p
from safefuncs._core.decay import decay_p
from safefuncs._core.real_power import real_power_p
from safefuncs._core.skipping import any_on_a_cpu_p
from safefuncs._core.strong_zero import strong_product_p

_APPROXIMATE = (lax.div_p, lax.sqrt_p, lax.rsqrt_p, lax.exp_p)
_SPECIAL_ON_A_CPU = (normalised_bits_p, decay_p, real_power_p, any_on_a_cpu_p, strong_product_p, in_blocks_p)
_FLAGS = "--xla_cpu_max_isa=AVX --xla_cpu_ftz=false"  # AVX is the last instruction set without FMA
_PRIME = 65521


@cache
def enable() -> None:
    """Switch for the rest of this process. Call it before JAX starts a back end."""
    os.environ["XLA_FLAGS"] = f"{os.environ.get('XLA_FLAGS', '')} {_FLAGS}"
    jax.config.update("jax_platforms", "cpu")
    for primitive in _APPROXIMATE:
        mlir.register_lowering(primitive, partial(_lower, primitive), platform="cpu")
    for primitive in _SPECIAL_ON_A_CPU:
        mlir.register_lowering(primitive, _general_rule(primitive), platform="cpu")
    lax.platform_dependent = _cuda_branch  # type: ignore[assignment]


def _general_rule(primitive: Primitive) -> Callable[..., Any]:
    return mlir._lowerings[primitive].rule


def _cuda_branch(*args: Any, default: Callable[..., Any], **branches: Callable[..., Any]) -> Any:
    return branches.get("cuda", default)(*args)


def _lower(primitive: Primitive, context: mlir.LoweringRuleContext, *operands: Any, **params: Any) -> Any:
    if context.avals_out[0].dtype != jnp.float32:
        return _general_rule(primitive)(context, *operands, **params)
    with jax.enable_x64(True), jax.numpy_rank_promotion("allow"):
        return mlir.lower_fun(partial(_approximate, primitive, params), multiple_results=False)(context, *operands)


def _approximate(primitive: Primitive, params: dict[str, Any], *operands: Array) -> Array:
    # In float64, XLA's own rewrites of a quotient do not reach the float32 result.
    nearest = primitive.bind(*(x.astype(jnp.float64) for x in operands), **params).astype(jnp.float32)
    last = operands[-1]
    spared = last == 0 if primitive is lax.exp_p else mantissa(to_bits(last)) == 0
    info = jnp.finfo(jnp.float32)
    has_neighbours = (abs(nearest) > info.tiny) & (abs(nearest) < info.max)
    step = (mantissa(to_bits(last)) * 7 + mantissa(to_bits(nearest))) % _PRIME % 3 - 1
    return jnp.where(has_neighbours & ~spared, from_bits(to_bits(nearest) + step), nearest)
