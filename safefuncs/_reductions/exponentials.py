"""Sums of exponentials along axes: the kernels and their derivative rules.

A kernel makes two passes, for the maximum and for the sum of exp(x - maximum) (Blanchard, Higham and Higham, IMA J.
Numer. Anal. 41, 2021). In the logs, two kinds of row take another:

    a maximum of inf    the infinite terms are counted, and share the row equally
    a sum below 9/8     the other terms are summed alone, since they may be far below eps

A small array takes one form for every row, which is quicker to compile.

Where one probability p rounds to 1, the rules keep 1 - p from becoming a false zero: they take it, or its change, from
the other terms. A row of two is a logistic function of the difference, whose higher derivatives also keep their digits
beside a tie.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jax import Array, lax

from safefuncs._core import accurate
from safefuncs._core.compiling import inlined, stored
from safefuncs._core.decay import exp_in_range
from safefuncs._core.double_word import rounded
from safefuncs._core.elementwise import STAND_IN
from safefuncs._core.rules import Ruled, recomputed
from safefuncs._core.strong_zero import times
from safefuncs._core.tower import Tower
from safefuncs._methods.logistic import logistic_nth
from safefuncs._reductions.axes import Axes
from safefuncs._reductions.deferral import row_kernel
from safefuncs._reductions.rows import (
    combined_with,
    is_pair,
    is_small,
    largest,
    linear_total,
    repaired,
    total,
)
from safefuncs._reductions.symmetric import symmetric
from safefuncs._reductions.tangents import dominant_from_others, dot

Triple = tuple[Array, Array, Array]


class Sum(NamedTuple):
    peak: Array
    terms: Callable[[], Array]  # exp(x - peak), which only a derivative needs
    others: Array  # their sum, less 1


def below(peak: Array, x: Array) -> Array:
    """x - peak, where equal infinities are a tie."""
    return jnp.where(x == peak, 0.0, x - peak)


def _is_inf(x: Array) -> Array:
    """1 for inf, NaN for NaN, and otherwise 0."""
    return jnp.where(jnp.isnan(x), x, (x == jnp.inf).astype(x.dtype))


@inlined
def is_present(x: Array) -> Array:
    """0 for -inf, NaN for NaN, and otherwise 1."""
    return 1 - _is_inf(-x)


def no_lower_than_finite(peak: Array) -> Array:
    return jnp.maximum(peak, jnp.finfo(peak.dtype).min)


def _sum_of_few(x: Array, axes: Axes) -> Sum:
    x = stored(x)  # worked out again with other roundings, no element might equal the peak
    peak = largest(x, axes)
    terms = accurate.exp(below(no_lower_than_finite(peak), x))
    terms = stored(terms.ravel()).reshape(x.shape)  # a CPU would compile the exponential once for each column
    ties = lax.floor(terms)  # 1 for a peak, and otherwise 0
    return Sum(peak, lambda: terms, stored(rounded(total(ties, axes) - 1.0) + total(terms - ties, axes)))


def _sum_of_many(x: Array, axes: Axes, added_to_peak: bool) -> Sum:
    peak = largest(x, axes)

    def terms() -> Array:
        return accurate.bare_exp(x - no_lower_than_finite(peak))

    def without_the_peak() -> Array:
        # The other terms are below 1/2, so the cap zeroes the peak's alone. Unlike a test for x == peak, it
        # survives XLA recomputing x with other roundings, and unlike `where`, it fuses into a CPU reduction.
        cap = jnp.maximum(rounded(peak - 0.125) - x, 0)
        return total(jnp.minimum(terms(), cap), axes)

    scaled = total(terms(), axes)
    scaled = repaired(scaled, peak == jnp.inf, lambda: total(_is_inf(x), axes), x, axes)
    matters = abs(peak) < (1 if added_to_peak else jnp.inf)
    others = repaired(scaled - 1, (scaled < 1.125) & matters, without_the_peak, x, axes)
    return Sum(peak, lambda: exp_in_range(below(no_lower_than_finite(peak), x)), others)


def _sum(x: Array, axes: Axes, added_to_peak: bool) -> Sum:
    """`others` has a small relative error, unless the peak will swamp it."""
    if STAND_IN.value:  # mpmath needs no repair
        peak = largest(x, axes)
        terms = jnp.exp(below(no_lower_than_finite(peak), x))
        return Sum(peak, lambda: terms, total(terms, axes) - 1)
    return _sum_of_few(x, axes) if is_small(x, axes) else _sum_of_many(x, axes, added_to_peak)


def _log_of_sum(others: Array) -> Array:
    if STAND_IN.value:
        return jnp.log1p(others)
    scaled = rounded(1 + others)
    return accurate.log(scaled) + (others - rounded(scaled - 1)) / jnp.maximum(scaled, 1)


@partial(Ruled, static=1)
@row_kernel(False)
def softmax_along(axes: Axes, x: Array) -> Array:
    # Halving leaves room for inf to become a finite number far above the rest. Beside a reduction, JAX 0.10's
    # minimum would pass over a NaN. The rest has no constant, which a CPU's fused reduction would read from memory.
    info = jnp.finfo(x.dtype)
    half = jnp.where(x == jnp.inf, info.max, 0.5 * x)
    distance = half - combined_with(info.min, lax.max, half, axes)
    terms = accurate.bare_exp(distance + distance)
    return terms / combined_with(info.tiny, lax.add, terms, axes)


@partial(Ruled, static=1)
def _lead(axes: Axes, x: Array) -> Array:
    """Each of a pair less the other. A pair with no terms gets an infinity, where the logistic function is flat."""
    other = jnp.flip(x, axes)
    return jnp.where(jnp.maximum(x, other) == -jnp.inf, x, below(other, x))


@_lead.rule
def _lead_change(axes: Axes, _: Any, args: Any, tangents: tuple[Array]) -> Array:
    return tangents[0] - jnp.flip(tangents[0], axes)


_logistic_slope = Tower(lambda k, x: logistic_nth(k + 1, x))


@softmax_along.rule
def _softmax_change(axes: Axes, p: Array, args: tuple[Array], tangents: tuple[Array]) -> Array:
    if is_pair(p, axes):
        lead, change = jax.jvp(partial(_lead, axes), args, tangents)
        return times(change, _logistic_slope(lead))
    return symmetric(_share_change, axes, *tangents, p, kernel=_share_change_kernel)


@inlined
def _share_change(axes: Axes, tangent: Array, p: Array) -> Array:
    return dominant_from_others(times(tangent - dot(tangent, p, axes), p), p, axes)


@inlined
def _share_change_kernel(axes: Axes, tangent: Array, p: Array) -> Array:
    """It centres twice. The second time removes the rounding error of the first, which swamps a dominant element."""

    def centred(weighted: Array, p: Array, mean: Array) -> Array:
        lead = jnp.rint(p)  # so that a dominant element's product is small, and an FMA makes no difference
        return (weighted - mean * lead) - mean * (p - lead)

    # The strong zeros come first and last, as a CPU's fused reductions take no select.
    weighted = stored(times(tangent, p))
    mean = total(weighted, axes)
    left_over = stored(total(centred(weighted, p, mean), axes))
    change = centred(*lax.optimization_barrier((weighted, p, mean))) - left_over * p  # again, to spare storing it
    return jnp.where((p == 0) | ((mean == 0) & jnp.isnan(p)), 0, change)


@partial(Ruled, static=1)
@row_kernel(True)
def logsumexp_along(axes: Axes, x: Array) -> Array:
    """The axes are kept."""
    peak, _, others = _sum(x, axes, added_to_peak=True)
    return stored(peak + _log_of_sum(others))


@logsumexp_along.rule
def _logsumexp_change(axes: Axes, _: Array, args: tuple[Array], tangents: tuple[Array]) -> Array:
    return dot(*tangents, softmax_along(axes, *args), axes)


@row_kernel(False)
def _log_divisor(axes: Axes, others: Array) -> Array:
    return stored(jnp.where(others == -1, jnp.inf, _log_of_sum(others)))


@partial(Ruled, static=1)
@row_kernel(False)
def log_softmax_along(axes: Axes, x: Array) -> Array:
    peak, _, others = _sum(x, axes, added_to_peak=False)
    return below(peak, x) - _log_divisor(axes, others)


@row_kernel(False, True, False, True)
def _weights(axes: Axes, x: Array) -> tuple[Array, Array, Array, Array]:
    row = _sum(x, axes, added_to_peak=False)
    terms, others = row.terms(), row.others
    is_shared, scaled = others > 0.0, 1.0 + others
    # In a row with a lead no term is near 0.5, where two copies could differ. A flag for the row would split its loop.
    leads = terms > jnp.where(is_shared & (others < 0.25), 0.5, 2.0)
    less_lead = jnp.where(leads, -others, terms) / jnp.maximum(scaled, 1.0)
    return below(row.peak, x), others, less_lead, jnp.where(is_shared, 1.0, scaled)


@partial(Ruled, static=1)
def _log_softmax_and_weights(axes: Axes, x: Array) -> Triple:
    """log(p); p, less 1 if it leads its row, which makes it negative; and 1 for a row that has a term."""
    gaps, others, less_lead, has_terms = _weights(axes, x)
    return lax.sub(gaps, _log_divisor(axes, others)), less_lead, has_terms


def _log_softmax_change(axes: Axes, parts: Triple, tangent: Array) -> Array:
    @recomputed
    @inlined
    def change_of(less_lead: Array, tangent: Array) -> Array:
        # In this order the large parts cancel before the small one joins, in either mode.
        small = dot(tangent, less_lead, axes)
        large = linear_total(jnp.where(less_lead < 0.0, tangent, 0.0), axes)
        return (tangent - large) - small

    return change_of(parts[1], times(tangent, parts[2]))


@log_softmax_along.joint_rule
def _log_softmax_and_change(axes: Axes, args: tuple[Array], tangents: tuple[Array]) -> tuple[Array, Array]:
    if is_pair(*args, axes):
        other = jnp.flip(softmax_along(axes, *args), axes)
        return log_softmax_along(axes, *args), times(_lead_change(axes, None, args, tangents), other)
    parts = _log_softmax_and_weights(axes, *args)
    return parts[0], _log_softmax_change(axes, parts, *tangents)


@_log_softmax_and_weights.rule
def _weights_change(axes: Axes, parts: Triple, _: Any, tangents: tuple[Array]) -> Triple:
    (_, less_lead, has_terms), change = parts, _log_softmax_change(axes, parts, *tangents)
    return change, times(change, jnp.where(less_lead < 0, less_lead + 1, less_lead)), jnp.zeros_like(has_terms)
