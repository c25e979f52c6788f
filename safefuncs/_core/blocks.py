"""Running a costly elementwise kernel over a long array: in long rows, from a table, or one block at a time.

A kernel that carries jets through loops holds scores of arrays at once. In blocks, each has a block's size. This is a
primitive so that it sees the axes that `vmap` adds, and so that a kernel is traced only if its result is used.
"""

from collections.abc import Sequence
from enum import Enum, auto
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
from jax import Array, lax
from jax.extend.core import Primitive
from jax.interpreters import batching, mlir, partial_eval

from safefuncs._core.batching import aligned
from safefuncs._core.compiling import always_jit, stored
from safefuncs._core.layout import has_an_odd_length, has_short_rows, in_rows
from safefuncs._core.skipping import is_partitioned
from safefuncs._core.tabulating import Kernel, Table

_MOST_BLOCKS = 64
_SMALLEST_ON_A_CPU, _SMALLEST_ELSEWHERE = 2**14, 2**20  # an accelerator needs many elements to be busy

in_blocks_p = Primitive("in_blocks")
in_blocks_p.multiple_results = True


class Cost(Enum):
    LIGHT = auto()  # the kernel takes its arrays as they are, and fuses with its neighbours
    LONG = auto()  # it takes them in long rows, where a CPU would otherwise run scalar code
    COSTLY = auto()  # it also takes a long array in blocks


def in_blocks(kernel: Kernel, count: int, cost: Cost, table: Table | None, *args: Array) -> list[Array]:
    """`kernel(*args)`, which is `count` arrays with the type of the sum of the arguments. It has no derivative.

    A `table` is used only on a CPU, for a long real array beside scalars.
    """
    return in_blocks_p.bind(*args, kernel=kernel, count=count, cost=cost, table=table, x64=jax.config.jax_enable_x64)


def _sum(*args: Array) -> Array:
    with jax.numpy_dtype_promotion("standard"):
        total = sum(args[1:], args[0])
    return jnp.asarray(total, total.dtype)


def _evaluate(
    kernel: Kernel, count: int, cost: Cost, table: Table | None, on_a_cpu: bool, *args: Array
) -> Sequence[Array]:
    like, smallest = _sum(*args), _SMALLEST_ON_A_CPU if on_a_cpu else _SMALLEST_ELSEWHERE
    if cost is Cost.LIGHT or jax.export.is_symbolic_dim(like.size) or is_partitioned(like):
        return kernel(*args)
    blocks = 1 if cost is Cost.LONG else min(max(like.size // smallest, 1), _MOST_BLOCKS)
    beside_scalars = all(arg.size == 1 for arg in args[:-1]) and not jnp.iscomplexobj(like)
    table = table if table and on_a_cpu and beside_scalars and like.size >= table.fewest(like) else None
    if on_a_cpu and (has_short_rows(like.shape) or (has_an_odd_length(like.shape) and (table or blocks == 1))):
        return in_rows(partial(_evaluate, kernel, count, cost, table, on_a_cpu), *args)
    if on_a_cpu:  # each pass would work an argument out again, with other roundings, and could find another region
        args = tuple(stored(arg) if arg.size == like.size else arg for arg in args)
    if table:
        with jax.numpy_dtype_promotion("standard"), jax.numpy_rank_promotion("allow"):
            return table.results(partial(_pruned, table.kernel), *args)
    return kernel(*args) if blocks == 1 else _looped(kernel, count, blocks, like, *args)


def _looped(kernel: Kernel, count: int, blocks: int, like: Array, *args: Array) -> Sequence[Array]:
    axis = max(range(-like.ndim, 0), key=lambda i: min(like.shape[i], 4 * blocks))  # the first that is long enough
    length = like.shape[axis]
    width = min(2 * -(-length // (2 * blocks)), length)  # even, for the reason in layout.py

    def block(number: Array, results: list[Array]) -> list[Array]:
        start = number * width  # the last block overlaps the one before it, since a slice stays in bounds

        def part(x: Array) -> Array:
            return lax.dynamic_slice_in_dim(x, start, width, axis) if x.ndim >= -axis and x.shape[axis] > 1 else x

        # The barriers keep the slices and the updates out of the kernel's fusions.
        found = map(lax.optimization_barrier, kernel(*(lax.optimization_barrier(part(x)) for x in args)))
        return [lax.dynamic_update_slice_in_dim(*pair, start, axis) for pair in zip(results, found)]

    return lax.fori_loop(0, -(-length // width), block, [jnp.zeros_like(like)] * count)


def _pruned(kernel: Kernel, *args: Array) -> Sequence[Array]:
    """The kernel without its unused work, which JAX does not look for in what a lowering traces."""
    traced = jax.make_jaxpr(kernel)(*args)
    used = partial_eval.dce_jaxpr(traced.jaxpr, [True] * len(traced.out_avals), instantiate=True)[0]
    return jax.core.eval_jaxpr(used, traced.consts, *args)


def _lower(
    on_a_cpu: bool,
    context: Any,
    *operands: Any,
    kernel: Kernel,
    count: int,
    cost: Cost,
    table: Table | None,
    x64: bool,
) -> Any:
    if getattr(context.module_context.axis_context, "num_devices", 1) > 1:  # on a mesh a slice would communicate
        cost = Cost.LIGHT
    with jax.enable_x64(x64):  # as where it was called
        return mlir.lower_fun(partial(_evaluate, partial(_pruned, kernel), count, cost, table, on_a_cpu))(
            context, *operands
        )


def _batch(args: Sequence[Array], axes: Sequence[int | None], **params: Any) -> tuple[list[Array], list[int]]:
    return in_blocks_p.bind(*aligned(args, axes), **params), [0] * params["count"]


in_blocks_p.def_impl(always_jit(in_blocks_p.bind, static_argnames=("kernel", "count", "cost", "table", "x64")))
in_blocks_p.def_abstract_eval(lambda *types, count, **_: jax.make_jaxpr(_sum)(*types).out_avals * count)
batching.primitive_batchers[in_blocks_p] = _batch
mlir.register_lowering(in_blocks_p, partial(_lower, False))
mlir.register_lowering(in_blocks_p, partial(_lower, True), platform="cpu")
