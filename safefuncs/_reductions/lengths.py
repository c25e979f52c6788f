"""The length of a vector along axes, and its direction: the kernels and their derivative rule.

2-norm, std     the plain sum of squares; a row that leaves the range is summed again, scaled by a power of 2.
                A short row's 2-norm always is, which takes fewer passes than choosing
other p-norms   likewise, but scaled by the element that dominates
derivatives     all follow from the direction, x over its length, which is 0 where the length is 0
"""

from collections.abc import Callable
from functools import cache, partial, reduce
from itertools import pairwise
from math import prod

import jax
import jax.numpy as jnp
from jax import Array, lax

from safefuncs._core.compiling import inlined, stored
from safefuncs._core.double_word import leading_power, rounded
from safefuncs._core.rules import Ruled
from safefuncs._core.skipping import is_partitioned
from safefuncs._core.strong_zero import times
from safefuncs._core.tower import Tower
from safefuncs._elementary.products import divide_no_nan
from safefuncs._reductions.axes import Axes
from safefuncs._reductions.deferral import row_kernel
from safefuncs._reductions.exponentials import below
from safefuncs._reductions.halves import standardised_by_halves
from safefuncs._reductions.rows import columns, count, first, folded, is_short, largest, repaired, total
from safefuncs._reductions.symmetric import symmetric
from safefuncs._reductions.tangents import dominant_from_others, dot
from safefuncs._reductions.where import kept

Polar = tuple[Array, Array]  # the length, with its axes kept, and the direction

_ONE_PASS = 3  # the longest row whose two sums of squares a CPU vectorises as one loop


@cache
def size_power(p: float) -> Tower:
    """|x|^p. At 0, a derivative whose limits from the two sides differ is 0."""

    def nth(k: int, x: Array) -> Array:
        if k == 0:
            return _power(abs(x), p)
        result = times(float(prod(p - j for j in range(k))), _power(abs(x), p - k))
        return jnp.where(jnp.isnan(x), x, times(jnp.sign(x), result) if k % 2 else result)

    return Tower(nth)


def _power(size: Array, p: float) -> Array:
    return lax.integer_pow(size, int(p)) if float(p).is_integer() and abs(p) <= 8 else size ** float(p)


def _sixteenths(n: int, like: Array) -> float:
    """The largest float to the power n / 16, as a power of 2."""
    return 2.0 ** (n * jnp.finfo(like.dtype).maxexp // 16)


def _rescaling(squares: Array, may_grow: Array | bool = True) -> Array:
    """A factor for the elements that brings the sum of their squares into range."""
    underflows = (squares < _sixteenths(-10, squares)) & may_grow
    otherwise = jnp.where(jnp.isfinite(squares), jnp.ones_like(squares), _sixteenths(-13, squares))
    return jnp.where(underflows, _sixteenths(10, squares), otherwise)


def _direction(scaled: Array, squares: Array) -> Array:
    return scaled / rounded(jnp.sqrt(jnp.where(squares == 0, 1, squares)))


def _short_length(x: Array, axes: Axes) -> Array:
    """With no direction to find, it needs no count of the infinite elements."""
    scale = _rescaling(folded(jnp.add, x * x, axes))
    return rounded(jnp.sqrt(folded(jnp.add, jnp.square(rounded(x * scale)), axes))) / scale


def _euclidean(x: Array, axes: Axes) -> Polar:
    short, dwarfing = is_short(x, axes), _sixteenths(13, x)

    def summed(term: Callable[[Array], Array]) -> Array:
        return reduce(jnp.add, map(term, columns(x, axes))) if short else total(term(x), axes)

    squares = summed(jnp.square)
    scale = stored(_rescaling(squares)) if short and not is_short(x, axes, _ONE_PASS) else _rescaling(squares)
    shrunk, ones = scale < 1, jnp.ones_like(scale)

    def rescaled() -> Array:
        # An infinite element counts as a square that dwarfs all finite ones, so that the sum counts them.
        # Without `rounded`, XLA squares the scale alone when x is a constant.
        cap = jnp.where(shrunk, dwarfing, jnp.inf * ones)
        return summed(lambda v: jnp.minimum(jnp.square(rounded(v * scale)), cap))

    squares = rescaled() if short else repaired(squares, (scale != 1) & ~jnp.isnan(squares), rescaled, x, axes)
    # A row stores one number: its length in a unit that keeps it in range, negated if that is the large unit.
    small, large = _sixteenths(-5, x), _sixteenths(6, x)
    to_unit = jnp.where(shrunk, -_sixteenths(13, x) / large, jnp.where(scale > 1, _sixteenths(-10, x), ones) / small)
    measure = stored(rounded(jnp.sqrt(squares)) * to_unit)
    size, infinite = abs(measure), dwarfing**0.5 * (_sixteenths(13, x) / large)
    factor = jnp.where(measure < 0, jnp.where(size >= infinite, 0, ones / large), 1 / small)
    top = jnp.where(jnp.isinf(x), jnp.clip(x, -infinite, infinite), x * factor)
    direction = top / jnp.where(size == 0, 1, size)
    length = size * jnp.where(measure < 0, large * ones, small)
    # Fused with its use, a short row's direction is too long a body for a CPU to vectorise.
    return length, lax.optimization_barrier(direction) if short else direction


def _general(x: Array, axes: Axes, p: float) -> Polar:
    powers = total(_power(abs(x), p), axes)
    root = rounded(_power(powers, 1 / p))
    length = root + root * ((powers / _power(root, p) - 1) / p)  # a Newton step, since 1 / p was rounded
    needed = ~((length < _sixteenths(15, x)) & (powers > _sixteenths(-10, x)))
    return (
        repaired(length, needed, lambda: _general_scaled(x, axes, p)[0], x, axes),
        repaired(x / length, needed, lambda: _general_scaled(x, axes, p)[1], x, axes),
    )


def _general_scaled(x: Array, axes: Axes, p: float) -> Polar:
    size = abs(x)
    peak = largest(size, axes) if p > 0 else -largest(-size, axes)
    shrink = jnp.where(peak > 1, 0.25, jnp.ones_like(peak))  # XLA may divide through 1 / peak, which must not underflow
    ratio = jnp.where(size == peak, 1, (size * shrink) / (peak * shrink))
    # Under a small p a term still counts when its ratio underflows.
    terms = _power(ratio, p) if abs(p) >= 1 else jnp.where(size == peak, 1, _power(size, p) / _power(peak, p))
    root = _power(total(terms, axes), 1 / p)
    length = peak * root if x.size else root
    return length, jnp.where(length == 0, 0, jnp.sign(x) * ratio / root)


@inlined
def _turn(axes: Axes, tangent: Array, direction: Array, length: Array, slope: Array | None = None) -> Array:
    """The change in a direction. The slope of the length is the direction itself for the 2-norm."""
    slope = direction if slope is None else slope
    tangent = tangent - times(dot(tangent, slope, axes), direction)
    tangent = dominant_from_others(tangent, times(direction, slope), axes, slope)
    return times(tangent, divide_no_nan(1.0, length))


@inlined
def _turn_kernel(axes: Axes, tangent: Array, direction: Array, length: Array) -> Array:
    """For a few elements, each one's turn comes from sums over the others, in a single pass."""
    is_few = len(axes) == 1 and is_short(direction, axes, most=4) and direction.shape[axes[0]] > 1
    if not is_few or is_partitioned(tangent):
        return _turn(axes, tangent, direction, length)
    across = _of_others(direction * direction, *axes)
    turn = times(tangent, across) - times(_of_others(times(tangent, direction), *axes), direction)
    # A select on the length would be the same along the row, and leave it as scalar code with AVX-512.
    return jnp.where(turn == 0, 0, turn / jnp.where(length == 0, jnp.inf, length))


def _of_others(x: Array, axis: int) -> Array:
    place = lax.broadcasted_iota(jnp.int32, x.shape, axis)
    repeated = [jnp.broadcast_to(column, x.shape) for column in columns(x, (axis,))]
    return reduce(jnp.add, [lax.select(place > i, *pair) for i, pair in enumerate(pairwise(repeated))])


@partial(Ruled, static=2)
@row_kernel(True, False)
def polar(axes: Axes, p: float, x: Array) -> Polar:
    """The p-norm of x for a finite, non-zero p, and x over it."""
    return _euclidean(x, axes) if p == 2 else _general(x, axes, p)


def _slope(p: float, direction: Array) -> Array:
    return direction if p == 2 else size_power(p).partial((1,), direction) * (1 / p)


@polar.rule
def _polar_change(axes: Axes, p: float, result: Polar, _: tuple[Array], tangents: tuple[Array]) -> Polar:
    (length, direction), slope = result, _slope(p, result[1])
    args = axes, *tangents, direction, length
    change = dot(*tangents, slope, axes, store=False)
    return change, symmetric(_turn, *args, kernel=_turn_kernel) if p == 2 else _turn(*args, slope)


@partial(Ruled, static=2)
@row_kernel(True)
def length_along(axes: Axes, p: float, x: Array) -> Array:
    """The first result of `polar`. It does not trace the direction, nor its gradient the turn."""
    if p != 2:
        return _general(x, axes, p)[0]
    return _short_length(x, axes) if is_short(x, axes, _ONE_PASS) else _euclidean(x, axes)[0]


@length_along.joint_rule
def _length_and_change(axes: Axes, p: float, args: tuple[Array], tangents: tuple[Array]) -> tuple[Array, Array]:
    length, direction = polar(axes, p, *args)
    return length, dot(*tangents, _slope(p, direction), axes)


@partial(Ruled, static=1)
def spread(axes: Axes, x: Array, keep: Array | None) -> Polar:
    """The root mean square of the kept elements' deviations from their mean, and the deviations' direction."""
    n = count(keep, x, axes)
    # Measured from one of the elements, equal values deviate by exactly 0 and a large offset costs nothing.
    pivot = first(x, axes) if keep is None else largest(kept(keep, x, -jnp.inf), axes)

    def mean(offsets: Array) -> Array:
        return total(kept(keep, offsets), axes) / n

    def deviations(offsets: Array, centre: Array) -> Array:
        return kept(keep, offsets - centre)

    centre = mean(x - pivot)
    squares = total(jnp.square(deviations(x, pivot + centre)), axes)
    scale = _rescaling(squares, may_grow=abs(pivot) < 1)
    # Where the deviations are small beside the mean, its rounding counts, and is undone by the repair.
    needed = (scale != 1) | (squares <= n * jnp.finfo(x.dtype).eps * jnp.square(pivot))

    def again(rows: Array, repair: Callable[[], Array]) -> Array:
        return repaired(rows, needed, repair, x, axes)

    def offsets() -> Array:
        return jnp.where(jnp.isinf(x), jnp.nan, below(pivot * scale, x * scale))

    centre = again(centre, lambda: mean(offsets()))
    squares = again(squares, lambda: total(jnp.square(deviations(offsets(), centre)), axes))
    return rounded(jnp.sqrt(squares / n)) / scale, _direction(deviations(offsets(), centre), squares)


@spread.rule
def _spread_change(axes: Axes, result: Polar, args: tuple[Array, Array | None], tangents: tuple[Array, Array]) -> Polar:
    (deviation, direction), (x, keep) = result, args
    inverse_root = lax.rsqrt(count(keep, lax.stop_gradient(x), axes))
    tangent = times(kept(keep, tangents[0]), inverse_root)
    # The direction is the standardised x over sqrt(n). It is taken in a unit near the deviation, to stay in range.
    size = lax.stop_gradient(deviation)
    unit = jnp.where(size == 0, 0, 1 / leading_power(jnp.minimum(size, _sixteenths(15, size))))
    standardised = partial(standardised_by_halves, axes, epsilon=(size == 0).astype(x.dtype), keep=keep)
    turn = jax.jvp(standardised, (times(kept(keep, x), unit),), (times(tangent, unit),))[1]
    return dot(tangent, direction, axes), kept(keep, turn)


@partial(Ruled, static=2)
def extreme(axes: Axes, greatest: bool, sizes: Array) -> Array:
    """The greatest or least of non-negative numbers. Ties share the gradient."""
    peak = jnp.maximum(largest(sizes, axes), 0) if greatest else jnp.min(sizes, axes, keepdims=True)
    if jax.__version_info__ < (0, 12, 1):  # its maximum and minimum may pass over a NaN
        peak = jnp.where(jnp.isnan(total(sizes, axes)), jnp.nan, peak)
    return peak


@extreme.rule
def _extreme_change(axes: Axes, greatest: bool, peak: Array, args: tuple[Array], tangents: tuple[Array]) -> Array:
    ties = (args[0] == peak).astype(peak.dtype)
    return dot(*tangents, jnp.where(jnp.isnan(peak), peak, ties / total(ties, axes)), axes)
