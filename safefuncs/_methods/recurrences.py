"""Recurrences of fixed length, and the one policy for unrolling them.

Unrolled code fuses, so it runs faster; a loop compiles faster. A recurrence is unrolled if it carries no derivative
and has at most `_LONGEST_UNROLLED` steps. A kernel overrides that with `looped` only where it has measured a gain.
A complex recurrence is always a loop, which is the faster way to run it too.

The steps are counted by a range, or given by the rows of a table, such as the nodes of a quadrature.
"""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import TypeVar

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from safefuncs._core.complex_plane import is_complex
from safefuncs._core.jet import Jet, Number, Operand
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


def recur_jets(
    step: Callable[..., Sequence[Jet]], start: Sequence[Jet], counts: Counts, like: Array, looped: bool | None = None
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

    return sparse(_loop(lambda k, state: dense(step(k, *sparse(state))), dense(start), counts, like))


def _loop(step: Callable[[Number, State], State], start: State, counts: Counts, like: Array, unroll: int = 1) -> State:
    rows = np.array(counts, jnp.finfo(like.dtype).dtype)
    return lax.scan(lambda state, k: (step(list(k) if k.ndim else k, state), None), start, rows, unroll=unroll)[0]


def jet_sum(term: Callable[..., Jet], rows: Sequence[Sequence[float]], orders: Orders, like: Array) -> Jet:
    """The sum of term(*row) over a table, in a loop."""
    return recur_jets(lambda row, total: [total + term(*row)], [Jet.zero(orders)], rows, like, looped=True)[0]


def hypergeometric_sum(
    ratio: Callable[[Number], Jet], weight: Callable[[Number], Operand], beyond: Jet, count: int, like: Array
) -> Jet:
    """The sum of weight(n) ratio(1) ... ratio(n) for n from 1 to `count`, smallest term first.

    `beyond` estimates the later terms, in units of the last product of ratios.
    """
    return recur_jets(lambda n, total: [(total + weight(n)) * ratio(n)], [beyond], range(count, 0, -1), like)[0]
