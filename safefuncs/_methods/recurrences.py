"""Recurrences of bounded length, and the one policy for unrolling them.

Unrolled code fuses, so it runs faster; a loop compiles faster. A recurrence is unrolled if it carries no derivative
and has at most `_LONGEST_UNROLLED` steps. A kernel overrides that with `looped` only where it has measured a gain.
A complex recurrence is always a loop, which is the faster way to run it too.

The steps are counted by a range, or given by the rows of a table, such as the nodes of a quadrature.
"""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any, TypeVar

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from safefuncs._core.complex_plane import is_complex
from safefuncs._core.jet import Jet, Number, Operand, Support
from safefuncs._core.tower import Orders

State = TypeVar("State")
Counts = range | Sequence[Sequence[float]]

_LONGEST_UNROLLED = 48


def recur(
    step: Callable[[Number, State], State], start: State, counts: Counts, like: Array, looped: bool | None = None
) -> State:
    """The arrays after `state = step(k, state)` for each count k, which has the dtype of `like`."""
    in_the_plane = any(map(is_complex, jax.tree.leaves(start)))
    if looped is None:
        looped = in_the_plane or len(counts) > _LONGEST_UNROLLED
    if not looped:
        return reduce(lambda state, k: step(k, state), np.array(counts, float).tolist(), start)
    return _loop(step, start, counts, like, unroll=1 if in_the_plane else 8)


def recur_in_pairs(
    step: Callable[[Number, Sequence[Array]], Sequence[Array]], start: Sequence[Array], counts: Counts, like: Array
) -> list[Array]:
    """`recur` in a loop, for real arrays of one shape, of which the first two share their work, as do the next two.

    A CPU would repeat that work for each. Carried as one complex number, a pair has it done once.
    """

    def packed(state: Sequence[Array]) -> list[Array]:
        return [*map(lax.complex, state[::2], state[1::2]), *state[len(state) // 2 * 2 :]]

    def unpacked(carry: Sequence[Array]) -> list[Array]:
        return [part for each in carry for part in ((each.real, each.imag) if is_complex(each) else (each,))]

    return unpacked(_loop(lambda k, carry: packed(step(k, unpacked(carry))), packed(start), counts, like, unroll=8))


def recur_jets(
    step: Callable[..., Sequence[Jet]],
    start: Sequence[Jet],
    counts: Counts,
    like: Array,
    looped: bool | None = None,
    unroll: int = 1,
) -> Sequence[Jet]:
    """The jets after `jets = step(k, *jets)` for each count k. `like` has the shape and dtype of the result.

    A jet that is complex at the start stays so beside a real `like`.
    """
    support = start[0].support
    if looped is None:
        looped = len(support) > 1 or len(counts) > _LONGEST_UNROLLED or is_complex(like) or is_complex(start[0].value)
    if not looped:
        return reduce(lambda jets, k: step(k, *jets), np.array(counts, float).tolist(), start)
    zeros = [jnp.zeros_like(like, jet.value.dtype if is_complex(jet.value) else None) for jet in start]

    def dense(jets: Sequence[Jet]) -> list[list[Array]]:
        return [[jet[power] + zero for power in support] for jet, zero in zip(jets, zeros)]

    def sparse(state: list[list[Array]]) -> list[Jet]:
        return [Jet(support, dict(zip(support, terms))) for terms in state]

    return sparse(_loop(lambda k, state: dense(step(k, *sparse(state))), dense(start), counts, like, unroll))


def _loop(step: Callable[[Number, State], State], start: State, counts: Counts, like: Array, unroll: int = 1) -> State:
    rows = np.array(counts, jnp.finfo(like.dtype).dtype)
    return lax.scan(lambda state, k: (step(list(k) if k.ndim else k, state), None), start, rows, unroll=unroll)[0]


def recur_states(
    step: Callable[[Array, State], State],
    start: State,
    most: int,
    like: Array,
    going: Callable[[State], Array] | None = None,
) -> State:
    """A tree of jets and arrays after `state = step(k, state)` for k from 0 to most - 1, in a loop.

    With `going`, the loop ends once that is false everywhere. A step must then leave finished elements as they are.
    """
    dense, sparse = packing(start, like)

    def unfinished(carry: tuple[Array, Any]) -> Array:
        return carry[0] < most if going is None else (carry[0] < most) & jnp.any(going(sparse(carry[1])))

    def advance(carry: tuple[Array, Any]) -> tuple[Array, Any]:
        return carry[0] + 1, dense(step(carry[0], sparse(carry[1])))

    return sparse(lax.while_loop(unfinished, advance, (jnp.zeros((), like.real.dtype), dense(start)))[1])


def packing(start: State, like: Array) -> tuple[Callable[[State], Any], Callable[[Any], State]]:
    """To and from a loop's carry, whose leaves have the shape of `like` and keep their kind of number."""
    leaves, tree = jax.tree.flatten(start)

    def filled(number: Number, first: Number) -> Array:
        zero = jnp.zeros_like(like.real, jnp.result_type(like.real, 1j) if is_complex(first) else None)
        return number | (zero != 0) if jnp.result_type(first).kind == "b" else number + zero

    def dense(state: State) -> Any:
        return [
            [filled(leaf[power], first.value) for power in first.support]
            if isinstance(first, Jet)
            else filled(leaf, first)
            for leaf, first in zip(jax.tree.leaves(state), leaves)
        ]

    def sparse(carry: Any) -> State:
        return jax.tree.unflatten(
            tree,
            [
                Jet(first.support, dict(zip(first.support, terms))) if isinstance(first, Jet) else terms
                for terms, first in zip(carry, leaves)
            ],
        )

    return dense, sparse


def jet_sum(term: Callable[..., Jet], rows: Sequence[Sequence[float]], orders: Orders, like: Array) -> Jet:
    """The sum of term(*row) over a table, in a loop."""
    return recur_jets(lambda row, total: [total + term(*row)], [Jet.zero(orders)], rows, like, looped=True)[0]


def hypergeometric_sum(
    ratio: Callable[[Number], Jet], weight: Callable[[Number], Operand], support: Support, count: int, like: Array
) -> Jet:
    """The sum of weight(n) ratio(1) ... ratio(n) for n from 1 to `count`, smallest term first."""
    zero = Jet(support, {})
    return recur_jets(lambda n, total: [(total + weight(n)) * ratio(n)], [zero], range(count, 0, -1), like)[0]
