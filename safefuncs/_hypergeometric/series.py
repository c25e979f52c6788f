"""Hypergeometric series, summed until a bound on the rest is negligible, with the cancellation counted.

The terms and the sum each have a binary exponent, so terms may dip or rise far out of range and return. The bound
holds for all later terms: one that is tiny only because a parameter is beside a negative integer does not end the sum.
"""

import operator
from collections.abc import Callable, Sequence
from functools import reduce
from typing import NamedTuple

import jax.numpy as jnp
from jax import Array

from safefuncs._core.complex_plane import is_complex, squared_modulus
from safefuncs._core.exponentials import binary_exponent, power_of_two
from safefuncs._core.jet import Jet, Number, largest, where
from safefuncs._core.series import ByPrecision
from safefuncs._hypergeometric.estimates import Estimate
from safefuncs._hypergeometric.parameters import Parameter
from safefuncs._methods.recurrences import recur_states

# From the count and the carried jets: the term, its slope, its size, and the jets to carry on.
Step = Callable[[Array, Sequence[Jet]], tuple[Jet, Jet, Jet, Sequence[Jet]]]

_TERMS_BETWEEN_CHECKS = ByPrecision(4, 8)


class _Summing(NamedTuple):
    sum: Estimate
    carried: Sequence[Jet]
    carried_exponent: Array
    live: Array


def summed(step: Step, start: Sequence[Jet], rest: Callable[[Array], Array], active: Array, most: int) -> Estimate:
    """The sum where it is `active`. Its error is infinite if `most` terms do not suffice.

    `rest(k)` bounds the terms from k on, in units of the carried jets. It is NaN where the series is given up.
    """
    like = jnp.zeros_like(active, start[0].value.real.dtype)
    support, eps = start[0].support, float(jnp.finfo(like.dtype).eps)
    width = _TERMS_BETWEEN_CHECKS(like) if len(support) == 1 and not is_complex(start[0].value) else 1

    def block(n: Array, state: _Summing) -> _Summing:
        carried, count = state.carried, (n + 1) * width
        value = slope = size = Jet(support, {})
        for i in range(width):
            term, term_slope, term_size, carried = step(n * width + i, carried)
            value, slope, size = value + term, slope + term_slope, size + term_size
        old, top = state.sum, jnp.maximum(state.sum.exponent, state.carried_exponent)
        kept, new = power_of_two(old.exponent - top), power_of_two(state.carried_exponent - top)
        error = old.error * kept + size * (new * (0.5 + 0.5 * jnp.sqrt(count)))
        bound, reach = rest(count), largest(*carried)
        small = [abs(jet)[power] * new * bound <= eps / 8 * error[power] for jet in carried for power in support]
        ended = (reach == 0) | (reduce(operator.and_, small) & (count > sum(support[-1])))
        lost = state.live & ~ended & (jnp.isnan(bound) | ~(reach < jnp.inf) | (count >= most))
        live, shift = state.live & ~ended & ~lost, binary_exponent(reach)
        total = Estimate(old.value * kept + value * new, old.slope * kept + slope * new, error, top)
        return _Summing(
            total.valid(~lost),
            [where(live, jet * power_of_two(-shift), 0.0) for jet in carried],
            state.carried_exponent + jnp.where(live, shift, 0),
            live,
        )

    zero = start[0] * 0.0
    first = _Summing(Estimate(zero, zero, abs(zero), like), [where(active, jet, 0.0) for jet in start], like, active)
    return recur_states(block, first, -(-most // width), like, lambda state: state.live).sum


def with_drift(total: Estimate) -> Estimate:
    """With the error of rounding each parameter plus k, which adds up in step as a change in the parameter would."""
    return total._replace(error=total.error + abs(total.slope) * 0.25)


def geometric(ratio: Array) -> Array:
    return jnp.where(ratio < 1, 1 / (1 - ratio), jnp.inf)


def ratio_bound(uppers: Sequence[Array], lower: Array | None, size: Array, k: Number) -> Array:
    """A bound on the ratios of the terms from k on, or for a divergent series on the next few.

    Each quotient |a + j| / (c + j) tends to 1 without first rising above both 1 and its present value.
    """
    tops, bottoms = [abs(upper + k) for upper in uppers], [k + 1] if lower is None else [k + 1, lower + k]
    tops = [jnp.minimum(*tops), jnp.maximum(*tops)] if len(tops) == 2 else tops
    if lower is None:
        return size * tops[1] * jnp.maximum(tops[0] / (k + 1), 1)
    low, high = jnp.minimum(*bottoms), jnp.maximum(*bottoms)
    if len(tops) == 2:
        paired = jnp.maximum(tops[0] / low, 1) * jnp.maximum(tops[1] / high, 1)
        falling = (uppers[0] + uppers[1] <= lower + 1) & (jnp.minimum(*uppers) + k >= 0)
        bound = size * jnp.where(falling, jnp.maximum(tops[0] / low * (tops[1] / high), 1), paired)
    else:
        bound = size / high * (jnp.maximum(tops[0] / low, 1) if tops else 1 / low)
    return jnp.where(low > 0, bound, jnp.inf)


def series_tail(uppers: Sequence[Parameter], lower: Parameter | None, x: Array, active: Array, most: int) -> Estimate:
    """0F1, 1F1 or 2F1 (DLMF 16.2.1), or with no lower parameter the asymptotic series 2F0, less its leading 1."""
    size, values = jnp.sqrt(squared_modulus(x)) if is_complex(x) else abs(x), [upper.value for upper in uppers]
    one = Jet.linear((uppers[0] if lower is None else lower).jet.support, jnp.ones((), size.dtype))

    def ratios(k: Number) -> list[Jet]:
        """The ratio; and for derivatives, which can cancel within a term, the same with no cancellation."""
        tops, bottom = [upper.at(k) for upper in uppers], one if lower is None else lower.at(k)
        bottom = bottom.with_value(jnp.where(bottom.value == 0, 1, bottom.value))  # at a pole, the series has ended
        ratio = reduce(operator.mul, tops, one) / bottom * (x * (1 / (k + 1)))
        if len(one.support) == 1:
            return [ratio]
        least = (-abs(bottom)).with_value(abs(bottom.value))
        return [ratio, reduce(operator.mul, map(abs, tops), one) / least * (size * (1 / (k + 1)))]

    def step(k: Array, carried: Sequence[Jet]) -> tuple[Jet, Jet, Jet, Sequence[Jet]]:
        return carried[0], carried[0] * (k + 1), abs(carried[-1]), list(map(operator.mul, carried, ratios(k + 1)))

    def rest(k: Array) -> Array:
        bound = geometric(ratio_bound(values, None if lower is None else lower.value, size, k + 1))
        if lower is not None:
            return bound
        return jnp.where(k * size > 2 + size * (abs(values[0]) + abs(values[1])), jnp.nan, bound)

    return with_drift(summed(step, ratios(0.0), rest, active, most))


def series(uppers: Sequence[Parameter], lower: Parameter | None, x: Array, active: Array, most: int) -> Estimate:
    """The whole series. Its error is that of the tail, so a few times it bounds the error of the slope too."""
    tail = series_tail(uppers, lower, x, active, most)
    return tail._replace(value=tail.value + power_of_two(-tail.exponent))
