"""Sums of exponentials along axes: the kernels and their derivative rules.

A kernel makes two passes, for the maximum and for the sum of exp(x - maximum) (Blanchard, Higham and Higham, IMA J.
Numer. Anal. 41, 2021). In the logs, two kinds of row take another:

    a maximum of inf    the infinite terms are counted, and share the row equally
    a sum below 9/8     the other terms are summed alone, since they may be far below eps

A small array takes one form for every row, which is quicker to compile.

Where one probability p rounds to 1, the rules keep 1 - p from becoming a false zero. That of softmax takes
its change from those of the others, and that of log_softmax reads 1 - p off its own result. A row of two
is a logistic function of the difference, whose higher derivatives also keep their digits beside a tie.
"""

from functools import partial
from math import log
from typing import Any

import jax
import jax.numpy as jnp
from jax import Array, lax

from safefuncs._core import accurate
from safefuncs._core.compiling import inlined
from safefuncs._core.decay import exp_and_expm1_negative
from safefuncs._core.double_word import rounded
from safefuncs._core.elementwise import STAND_IN
from safefuncs._core.exponentials import expm1
from safefuncs._core.logarithms import log1p, log_any, log_positive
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
    stored,
    total,
)
from safefuncs._reductions.tangents import dominant_from_others, dot

_LEADS = -0.3  # a log probability that at most one element of a row can exceed


def below(peak: Array, x: Array) -> Array:
    """x - peak, where equal infinities are a tie."""
    return jnp.where(x == peak, 0, x - peak)


def _is_inf(x: Array) -> Array:
    """1 for inf, NaN for NaN, and otherwise 0."""
    return jnp.where(jnp.isnan(x), x, (x == jnp.inf).astype(x.dtype))


@inlined
def is_present(x: Array) -> Array:
    """0 for -inf, NaN for NaN, and otherwise 1."""
    return 1 - _is_inf(-x)


def _no_lower_than_finite(peak: Array) -> Array:
    return jnp.maximum(peak, jnp.finfo(peak.dtype).min)


def _others_of_few(x: Array, axes: Axes) -> tuple[Array, Array]:
    x = stored(x)  # worked out again with other roundings, no element might equal the peak
    peak = largest(x, axes)
    finite = _no_lower_than_finite(peak)
    is_peak = x == finite
    ties = total(is_peak.astype(x.dtype), axes)
    return peak, rounded(ties - 1) + total(jnp.where(is_peak, 0, accurate.exp(x - finite)), axes)


def _others_of_many(x: Array, axes: Axes, added_to_peak: bool) -> tuple[Array, Array]:
    peak = largest(x, axes)

    def terms() -> Array:
        return accurate.bare_exp(x - _no_lower_than_finite(peak))

    def without_the_peak() -> Array:
        # The other terms are below 1/2, so the cap zeroes the peak's alone. Unlike a test for x == peak, it
        # survives XLA recomputing x with other roundings, and unlike `where`, it fuses into a CPU reduction.
        cap = jnp.maximum(rounded(peak - 0.125) - x, 0)
        return total(jnp.minimum(terms(), cap), axes)

    scaled = total(terms(), axes)
    scaled = repaired(scaled, peak == jnp.inf, lambda: total(_is_inf(x), axes), x, axes)
    matters = abs(peak) < (1 if added_to_peak else jnp.inf)
    return peak, repaired(scaled - 1, (scaled < 1.125) & matters, without_the_peak, x, axes)


def _peak_and_log_of_sum(x: Array, axes: Axes, added_to_peak: bool) -> tuple[Array, Array]:
    """The maximum, and log(sum(exp(x - maximum))) with a small relative error, unless the maximum will swamp it."""
    if STAND_IN.value:  # mpmath needs no repair
        peak = largest(x, axes)
        return peak, jnp.log(total(jnp.exp(below(_no_lower_than_finite(peak), x)), axes))
    peak, others = _others_of_few(x, axes) if is_small(x, axes) else _others_of_many(x, axes, added_to_peak)
    scaled = rounded(1 + others)
    return peak, accurate.log(scaled) + (others - rounded(scaled - 1)) / jnp.maximum(scaled, 1)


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

    @recomputed
    @inlined
    def change_of(p: Array, tangent: Array) -> Array:
        return dominant_from_others(times(tangent - dot(tangent, p, axes), p), p, axes)

    return change_of(p, *tangents)


@partial(Ruled, static=1)
@row_kernel(True)
def logsumexp_along(axes: Axes, x: Array) -> Array:
    """The axes are kept."""
    peak, log_of_sum = _peak_and_log_of_sum(x, axes, added_to_peak=True)
    return stored(peak + log_of_sum)


@logsumexp_along.rule
def _logsumexp_change(axes: Axes, _: Array, args: tuple[Array], tangents: tuple[Array]) -> Array:
    return dot(*tangents, softmax_along(axes, *args), axes)


@partial(Ruled, static=1)
@row_kernel(False)
def log_softmax_along(axes: Axes, x: Array) -> Array:
    peak, log_of_sum = _peak_and_log_of_sum(x, axes, added_to_peak=False)
    log_of_sum = stored(log_of_sum)
    return below(peak, x) - jnp.where(log_of_sum == -jnp.inf, jnp.inf, log_of_sum)


@Tower
@inlined
def _probability_less_lead(k: int, log_p: Array) -> Array:
    """p, less 1 if it leads its row."""
    p, p_less_one = exp_and_expm1_negative(log_p)
    return p if k else jnp.where(log_p > _LEADS, p_less_one, p)


@log_softmax_along.rule
def _log_softmax_change(axes: Axes, log_p: Array, args: tuple[Array], tangents: tuple[Array]) -> Array:
    if is_pair(log_p, axes):
        return times(_lead_change(axes, log_p, args, tangents), jnp.flip(softmax_along(axes, *args), axes))

    @recomputed
    @inlined
    def change_of(log_p: Array, tangent: Array) -> Array:
        # In this order the large parts cancel before the small one joins, in either mode.
        small = dot(tangent, _probability_less_lead(log_p), axes)
        large = linear_total(jnp.where(log_p > _LEADS, tangent, 0), axes)
        return (tangent - large) - small

    return change_of(log_p, times(*tangents, is_present(largest(lax.stop_gradient(*args), axes))))


Weighted = tuple[Array, Array, Array, Array]


@partial(Ruled, static=2)
def weighted_logsumexp(axes: Axes, signed: bool, a: Array, b: Array) -> Weighted:
    """log |S| and the sign of S = sum(b exp(a)), then the slopes of the first in a and in b.

    Unless `signed`, a negative S is outside the domain.
    """
    # A weight that could push its term out of range joins the exponent.
    reach = 2.0 ** (jnp.finfo(b.dtype).maxexp // 4)
    ordinary = (abs(b) < reach) & (abs(b) > 1 / reach)
    log_weight = jnp.where(jnp.isfinite(b), log_positive(abs(b)), abs(b))
    exponent = jnp.where(ordinary, a, jnp.where(b == 0, -jnp.inf, a + log_weight))
    weight = jnp.where(ordinary, b, jnp.sign(b))
    peak = largest(exponent, axes)
    relative = accurate.exp(below(_no_lower_than_finite(peak), exponent))
    terms = weight * relative
    scaled = total(terms, axes)

    def unless_opposed() -> Array:
        return jnp.where((largest(terms, axes) > 0) & (largest(-terms, axes) > 0), jnp.nan, scaled)

    def near_one() -> Array:
        in_range = abs(a) < 2 * log(reach)
        factor, power = jnp.where(in_range, b, weight), jnp.where(in_range, a, exponent)
        whole = factor * accurate.exp(power)
        # A term close to 1 hands over that 1 exactly, so that it cancels before the small terms join.
        lead = jnp.clip(4 * whole - 2, 0, 1)
        rest = jnp.where(abs(power) < 0.5, factor * expm1(power) + rounded(factor - lead), whole - lead)
        return log1p(rounded(total(lead, axes) - 1) + total(rest, axes))

    scaled = repaired(scaled, peak == jnp.inf, unless_opposed, a, axes)
    scaled = scaled if signed else jnp.where(scaled < 0, jnp.nan, scaled)
    log_of_sum = log_any(abs(scaled))
    result = peak + log_of_sum
    result = repaired(result, (abs(result) < 0.25) & (scaled > 0) & (peak < 2 * log(reach)), near_one, a, axes)
    in_a = jnp.where(jnp.isnan(scaled), scaled, times(terms, 1 / scaled))
    in_b = accurate.exp(below(peak, a) - log_of_sum) * jnp.where(scaled < 0, -1, jnp.ones_like(scaled))
    in_b = jnp.where(abs(in_a) > 0.5, in_a / b, in_b)  # this spares it the rounding of a large log(b)
    return result, jnp.sign(scaled), in_a, jnp.where(peak == -jnp.inf, 0, in_b)


@weighted_logsumexp.rule
def _weighted_change(axes: Axes, signed: bool, results: Weighted, _: Any, tangents: tuple[Array, Array]) -> Weighted:
    (_, sign, in_a, in_b), (da, db) = results, tangents
    through_a, through_b = dot(da, in_a, axes), dot(db, in_b, axes)
    share = jnp.where(largest(-lax.stop_gradient(in_a), axes) > 0, 0, in_a)  # with mixed signs, no term is dominant
    centred = dominant_from_others(da - through_a, share, axes, in_a)
    in_a_change = times(centred, in_a) + dominant_from_others(times(db, in_b) - times(through_b, in_a), share, axes)
    return through_a + through_b, jnp.zeros_like(sign), in_a_change, times(centred - through_b, in_b)
