"""Sparing the elements that are not in a costly region of a kernel."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

import jax
import jax.numpy as jnp
from jax import Array, lax
from jax.extend.core import Primitive
from jax.interpreters import batching, mlir

T = TypeVar("T")
U = TypeVar("U")

WORTH_COMPILING = 2**13  # the fewest elements for which a shortcut pays
_MOST_BATCHES, _SMALLEST_BATCH = 64, 256


def is_partitioned(x: Array) -> bool:
    """Whether x is on a mesh over which the compiler may split it."""
    mesh = jax.typeof(x).sharding.mesh
    return any(size > 1 for name, size in mesh.shape.items() if name not in mesh.manual_axes)


def is_long(x: Array) -> bool:
    """Whether a second, shorter kernel for x would repay the time to compile it."""
    return not jax.export.is_symbolic_dim(x.size) and x.size >= WORTH_COMPILING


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


def by_shortcut(fits: Array, shortcut: Callable[[], T], general: Callable[[], T], fewest: int = 0) -> T:
    """`general()`, or on a CPU `shortcut()` if every element fits that and there are at least `fewest`."""
    if is_partitioned(fits):
        return general()
    return lax.cond(any_on_a_cpu_p.bind(~fits, fewest=fewest), general, shortcut)


def only_where(needed: Array, update: Callable[[Array, U, T], T], inputs: U, results: T, width: int = 0) -> T:
    """`update(needed, inputs, results)` where it is needed, and `results` elsewhere.

    The leaves are scalars, or have the shape of `needed`. The needed elements of a long array are gathered into
    batches, so that the cost follows their number. `width` sets the size of a batch.
    """

    def in_place() -> T:
        return jax.tree.map(partial(jnp.where, needed), update(needed, inputs, results), results)

    size = needed.size
    if jax.export.is_symbolic_dim(size) or size <= 2 * _SMALLEST_BATCH or is_partitioned(needed):
        return lax.cond(any_on_a_cpu_p.bind(needed), in_place, lambda: results)
    width = width or max(-(-size // _MOST_BATCHES), _SMALLEST_BATCH)

    def in_batches() -> T:
        count, place_of = _ranked(needed.ravel())

        def batch(number: Array, flat: T) -> T:
            ranks = number * width + lax.iota(jnp.int32, width)
            index = jnp.where(ranks < count, place_of(ranks), size)
            taken = jax.tree.map(lambda x: x.ravel().at[index].get(mode="clip") if jnp.ndim(x) else x, (inputs, flat))
            return jax.tree.map(lambda x, new: x.at[index].set(new, mode="drop"), flat, update(index < size, *taken))

        flat = lax.fori_loop(jnp.int32(0), -(-count // width), batch, jax.tree.map(jnp.ravel, results))
        return jax.tree.map(lambda x: x.reshape(needed.shape), flat)

    return lax.cond(any_on_a_cpu_p.bind(needed), in_batches, lambda: results)


def _ranked(flags: Array) -> tuple[Array, Callable[[Array], Array]]:
    """How many flags are set, and where the one of a given rank is.

    They are counted a word at a time, since a running count of each would cost a CPU more than a cheap kernel does.
    """
    bits = jnp.pad(flags, (0, -flags.size % 32)).reshape(-1, 32).astype(jnp.int32)
    words = jnp.sum(bits << lax.broadcasted_iota(jnp.int32, bits.shape, 1), 1, jnp.int32)
    ends = jnp.cumsum(lax.population_count(words))

    def place_of(ranks: Array) -> Array:
        row = jnp.searchsorted(ends, ranks, side="right")
        word, from_end = words.at[row].get(mode="clip"), ends.at[row].get(mode="clip") - ranks
        bit = jnp.zeros_like(ranks)
        for step in (16, 8, 4, 2, 1):
            bit = jnp.where(
                lax.population_count(lax.shift_right_logical(word, bit + step)) >= from_end, bit + step, bit
            )
        return row * 32 + bit

    return ends[-1], place_of


def on_each_device(kernel: Callable[..., T], *args: Array) -> T:
    """An elementwise `kernel(*args)`. Under explicit sharding, each device ends its own loops without communicating."""
    like = sum(arg.real for arg in args)
    sharding = jax.typeof(like).sharding
    if not any(sharding.spec):
        return kernel(*args)
    local = jax.shard_map(kernel, mesh=sharding.mesh, in_specs=sharding.spec, out_specs=sharding.spec)
    return local(*(arg + jnp.zeros_like(like) for arg in args))


def _result_type(needed: Any, fewest: int = 0) -> Any:
    return jax.make_jaxpr(jnp.any)(needed).out_avals[0]


def _any(needed: Array, fewest: int = 0) -> Array:
    too_few = not jax.export.is_symbolic_dim(needed.size) and needed.size < fewest
    return jnp.array(True) if too_few else jnp.max(needed.astype("uint8"), initial=0) > 0  # a CPU is slow at `any`


# Under `vmap` it looks along the mapped axis too. A mapped condition would run both branches.
# It is true, unread, of an array of under `fewest` elements, where the work costs less than skipping it.
any_on_a_cpu_p = Primitive("any_on_a_cpu")
any_on_a_cpu_p.def_impl(_any)
any_on_a_cpu_p.def_abstract_eval(_result_type)
batching.primitive_batchers[any_on_a_cpu_p] = lambda args, _, **params: (any_on_a_cpu_p.bind(*args, **params), None)
mlir.register_lowering(any_on_a_cpu_p, mlir.lower_fun(lambda _, fewest=0: jnp.array(True), multiple_results=False))
mlir.register_lowering(any_on_a_cpu_p, mlir.lower_fun(_any, multiple_results=False), platform="cpu")
