"""A costly kernel of a long array and scalar parameters, read from a table that is fitted at run time.

    x = 0                    the kernel's result
    2^-24 <= x < 2^16        a polynomial on each 32nd of a binade, fitted to the kernel by least squares
    any other x, and any     the kernel, on those elements alone
    piece that fits badly

A piece has more nodes than coefficients, and is used only if it meets them all to a few roundings. That cannot see a
spike between two nodes, so the function must have none.
"""

from collections.abc import Callable, Sequence
from functools import cache

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from safefuncs._core.bits import constant_bits, to_bits
from safefuncs._core.series import ByPrecision, horner
from safefuncs._core.skipping import only_where, when_needed

WORTH_A_TABLE = 2**16  # elements, which is four to six times the number of nodes

_LOWEST, _HIGHEST = -24, 16  # binades
_PIECE_BITS = 5
_DEGREE, _NODES = ByPrecision(5, 9), ByPrecision(9, 13)
_ROUNDINGS = 16  # of the result, that a node may miss by, besides one of x


def tabulated(kernel: Callable[..., Sequence[Array]], *args: Array) -> list[Array]:
    """`kernel(*args)`, where only the last argument has more than one element."""
    *parameters, x = args
    shape = jnp.broadcast_shapes(*(arg.shape for arg in args))
    parameters, x = [parameter.reshape(()) for parameter in parameters], x.ravel()
    nodes = _nodes(_NODES(x))
    starts = np.ldexp(np.arange(2**_PIECE_BITS, 2 ** (_PIECE_BITS + 1)), np.arange(_LOWEST, _HIGHEST)[:, None])
    widths = np.repeat(np.ldexp(1.0, np.arange(_LOWEST, _HIGHEST)), 2**_PIECE_BITS)
    points = (starts.ravel() + widths * 0.5 * (1 + nodes[:, None])) / 2**_PIECE_BITS
    samples = kernel(*parameters, jnp.asarray(np.append(points, 0), x.dtype))
    tables = [_fitted(row[:-1].reshape(points.shape)) for row in samples]
    # The branch stores the tables. JAX 0.10 would fit a piece again for each element.
    read = when_needed(x != 0, lambda: [_read(table, x) for table in tables])
    results = [jnp.where(x == 0, row[-1], found) for row, found in zip(samples, read)]
    missed = jnp.isnan(sum(results))
    # Batches of the table's own size share its trace and its compiled code.
    results = only_where(missed, lambda _, some, __: list(kernel(*parameters, some)), x, results, points.size + 1)
    return [result.reshape(shape) for result in results]


@cache
def _nodes(count: int) -> np.ndarray:
    """Chebyshev's extrema, an odd number, shortened so that they are floats in every piece."""
    return np.rint(-np.cos(np.linspace(0, np.pi, count)) * 1024) / 1024


def _fitted(samples: Array) -> list[Array]:
    """Each coefficient, by piece. The first is NaN where a piece fits badly, and in a piece added at each end."""
    info, nodes = jnp.finfo(samples.dtype), _nodes(len(samples))
    middle = samples[len(samples) // 2]
    solution = np.linalg.pinv(np.vander(nodes, _DEGREE(samples) + 1, increasing=True)).astype(samples.dtype)
    first, *later = jnp.matmul(solution, samples - middle, precision=lax.Precision.HIGHEST)
    coefficients = [(middle + first)[None], *(c[None] for c in later)]
    miss = abs(horner(coefficients, jnp.asarray(nodes[:, None], samples.dtype)) - samples)
    moved = abs(samples[-1:] - samples[:1]) * 2**_PIECE_BITS  # at most x times the slope
    meets = miss <= float(info.eps) * (_ROUNDINGS * abs(samples) + moved)
    # Near the ends of the range, the differences of the samples are flushed to zero, or `moved` overflows.
    least, most = float(info.tiny / info.eps), float(info.max * info.eps)
    in_range = ((abs(samples) >= least) & (abs(samples) <= most)).all(0) | (samples == 0).all(0)
    coefficients[0] = jnp.where((meets.all(0) & in_range)[None], coefficients[0], jnp.nan)
    return [jnp.pad(c[0], 1, constant_values=jnp.nan) for c in coefficients]


def _read(table: Sequence[Array], x: Array) -> Array:
    bits, low_bits = to_bits(x), jnp.finfo(x.dtype).nmant - _PIECE_BITS
    before_first = (constant_bits(2.0**_LOWEST, x) >> low_bits) - 1
    piece = jnp.clip((bits >> low_bits).astype("int32") - before_first, 0, len(table[0]) - 1)
    u = (bits & (2**low_bits - 1)).astype(x.dtype) * 2.0 ** (1 - low_bits) - 1
    return horner([c.at[piece].get(mode="promise_in_bounds", wrap_negative_indices=False) for c in table], u)
