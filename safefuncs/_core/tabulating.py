"""A costly kernel of a long array and scalar parameters, read from a table that is fitted at run time.

    the ends of the axis        the kernel's results
    within the pieces           a polynomial on each (pieces.py), fitted to the kernel by least squares
    any other x, and any        the kernel, on those elements alone
    piece that fits badly

A piece has more nodes than coefficients, and is used only if it meets them all to a few roundings. That cannot see a
spike between two nodes, so the function must have none.

A function that rises from 0 to 1 is held as its smaller tail, whose log is fitted. So it keeps its digits near both
limits, and is known to be constant outside the pieces if it has reached a limit there.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from safefuncs._core import accurate
from safefuncs._core.compiling import stored
from safefuncs._core.double_word import rounded
from safefuncs._core.pieces import FEWEST_BITS, Axis, Pieces, nodes
from safefuncs._core.series import ByPrecision, horner
from safefuncs._core.skipping import only_where

Kernel = Callable[..., Sequence[Array]]
Window = Callable[..., tuple[Array, Array]]

WORTH_A_TABLE = 2**16  # elements, which is four to six times the number of nodes
WORTH_A_TAIL_TABLE = ByPrecision(2**20, 2**18)  # for a kernel that costs only a few times as much as a table

_DEGREE, _NODES = ByPrecision(5, 9), ByPrecision(9, 13)
_ROUNDINGS = 16  # of the result, that a node may miss by, besides those of x or of a tail's log


class Table(NamedTuple):
    """`results(kernel, *args)` serves a last argument of at least `fewest` elements, beside scalars."""

    results: Callable[..., list[Array]]
    kernel: Kernel
    fewest: Callable[[Array], int]


def table_of(kernel: Kernel, mirrored: bool) -> Table:
    return Table(partial(_tabulated, _PlainFit(), mirrored, None), kernel, lambda _: WORTH_A_TABLE)


def tail_table(
    smaller_tail: Callable[..., Array],
    upper: bool,
    mirrored: bool = False,
    window: Window | None = None,
    costly: bool = False,
) -> Table:
    """For a function F that rises from 0 to 1, or for 1 - F if `upper`.

    Args:
        smaller_tail: F, or -(1 - F), whichever is roughly the smaller. The sign of a zero counts.
        window: from the parameters, the points outside which the smaller tail underflows. It need only be rough.
        costly: whether the kernel costs enough to repay a table as early as any other does.
    """

    def results(kernel: Kernel, *args: Array) -> list[Array]:
        return [_side(upper, *_tabulated(_TailFit(), mirrored, window, kernel, *args))]

    fewest = ByPrecision(WORTH_A_TABLE, WORTH_A_TABLE) if costly else WORTH_A_TAIL_TABLE
    return Table(results, jax.jit(lambda *args: [smaller_tail(*args)]), fewest)


def _side(upper: bool | Array, tail: Array) -> Array:
    return jnp.where(jnp.signbit(tail) == upper, abs(tail), 1 - abs(tail))


class _PlainFit:
    def coefficients(self, samples: Array) -> tuple[Array, Array]:
        """By piece: the value at its middle, which is NaN if it fits badly, and the coefficients of the change."""
        info, middle = jnp.finfo(samples.dtype), samples[len(samples) // 2]
        fit, meets = _fitted(samples - middle, _ROUNDINGS * abs(samples) + _moved(samples))
        # Near the ends of the range, the differences of the samples are flushed to zero, or the tolerance overflows.
        least, most = float(info.tiny / info.eps), float(info.max * info.eps)
        in_range = ((abs(samples) >= least) & (abs(samples) <= most)).all(0) | (samples == 0).all(0)
        return jnp.where(meets & in_range, middle + fit[0], jnp.nan), fit[1:]

    def outside(self, samples: Array, ends: Array) -> Array:
        """The results below and above all the pieces."""
        return jnp.full_like(ends, jnp.nan)

    def value(self, middle: Array, change: Array) -> Array:
        return middle + change


class _TailFit(_PlainFit):
    def coefficients(self, samples: Array) -> tuple[Array, Array]:
        middle = samples[len(samples) // 2]
        sizes = _side(jnp.signbit(middle), samples)
        logs = accurate.log(jnp.where(sizes == abs(middle), 1, rounded(sizes / abs(middle))))
        depth = -accurate.log(jnp.where(middle == 0, 1, abs(middle)))
        fit, meets = _fitted(logs, _ROUNDINGS + jnp.minimum(_moved(logs), _ROUNDINGS) + 2 * depth)
        return jnp.where(meets, middle * (1 + fit[0]), jnp.nan), fit[1:]

    def outside(self, samples: Array, ends: Array) -> Array:
        last = jnp.stack([samples[0, 0], samples[-1, -1]])
        return jnp.where((last == ends) & (jnp.signbit(last) == jnp.signbit(ends)), ends, jnp.nan)

    def value(self, middle: Array, change: Array) -> Array:
        return middle * accurate.bare_exp(change)


def _moved(samples: Array) -> Array:
    """At most x times the slope."""
    return abs(samples[-1:] - samples[:1]) * 2**FEWEST_BITS


def _fitted(changes: Array, roundings: Array) -> tuple[Array, Array]:
    """Polynomials for the changes from each piece's middle node, and whether they meet every node."""
    at = nodes(len(changes))
    solution = np.linalg.pinv(np.vander(at, _DEGREE(changes) + 1, increasing=True)).astype(changes.dtype)
    coefficients = jnp.matmul(solution, changes, precision=lax.Precision.HIGHEST)
    miss = abs(horner(list(coefficients), jnp.asarray(at[:, None], changes.dtype)) - changes)
    return coefficients, (miss - float(jnp.finfo(changes.dtype).eps) * roundings <= 0).all(0)


def _tabulated(fit: _PlainFit, mirrored: bool, window: Window | None, kernel: Kernel, *args: Array) -> list[Array]:
    shape = jnp.broadcast_shapes(*(arg.shape for arg in args))
    parameters, x = [parameter.reshape(()) for parameter in args[:-1]], args[-1].ravel()
    axis = Axis(x, mirrored)
    pieces = Pieces(axis, x, window(*parameters) if window else None)
    points, are_exact = pieces.points(_NODES(x))

    def evaluated(some: Array) -> list[Array]:
        # XLA would move the parameters' work out of the loop over batches, and so compile another kernel.
        return list(map(stored, kernel(*lax.optimization_barrier([*parameters, some]))))

    def read(found: Array) -> Array:
        samples, ends = found[:-2].reshape(points.shape), found[-2:]
        first, later = fit.coefficients(samples)
        outside = fit.outside(samples, ends)
        rows = [ends[:1], outside[:1], jnp.where(are_exact, first, jnp.nan), outside[1:], ends[1:]]
        first, later = stored(jnp.append(jnp.concatenate(rows), jnp.nan)), jnp.pad(later.T, ((2, 3), (0, 0)))
        row, u = pieces.locate(x)
        degree, later = later.shape[1], stored(later.ravel())
        return fit.value(_entry(first, row), horner([_entry(later, row * degree + n) for n in range(degree)], u) * u)

    results = list(map(read, evaluated(jnp.append(points, jnp.array([0, axis.end], x.dtype)))))
    missed = jnp.isnan(sum(results))
    # Batches of the table's own size share its trace and its compiled code.
    results = only_where(missed, lambda _, some, __: evaluated(some), x, results, points.size + 2)
    return [result.reshape(shape) for result in results]


def _entry(table: Array, index: Array) -> Array:
    return table.at[index].get(mode="promise_in_bounds", wrap_negative_indices=False)
