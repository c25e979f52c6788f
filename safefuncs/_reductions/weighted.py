"""The log of a weighted sum of exponentials along axes: the kernel and its derivative rule."""

from functools import partial
from math import log
from typing import Any

import jax.numpy as jnp
from jax import Array, lax

from safefuncs._core import accurate
from safefuncs._core.double_word import rounded
from safefuncs._core.exponentials import expm1
from safefuncs._core.logarithms import log1p, log_any, log_positive
from safefuncs._core.rules import Ruled
from safefuncs._core.strong_zero import times
from safefuncs._reductions.axes import Axes
from safefuncs._reductions.exponentials import below, no_lower_than_finite
from safefuncs._reductions.rows import largest, repaired, total
from safefuncs._reductions.tangents import dominant_from_others, dot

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
    relative = accurate.exp(below(no_lower_than_finite(peak), exponent))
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
