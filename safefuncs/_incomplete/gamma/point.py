"""A point (a, x), as jets of the quantities that every region of the incomplete gamma function uses.

Large shapes are measured in standard deviations: root = 1 / sqrt(a) and deviation = (x - a) root. For a <= 1 the
root is taken as 1. The common factor of the tails is then exp(exponent), with

    a <= 1    exponent = a log(x) - x
    a > 1     exponent = a log(x / a) - (x - a), which is -deviation^2 W(x / a - 1) near the mean, for a series W

The last is -a eta^2 / 2 in the notation of DLMF 8.12.1.
"""

from dataclasses import dataclass, fields, replace

import jax.numpy as jnp
from jax import Array

from safefuncs._core.double_word import rounded
from safefuncs._core.jet import Jet, Operand, Support, where
from safefuncs._core.logarithms import log_ratio
from safefuncs._core.tower import Orders
from safefuncs._gamma.stirling import stirling_remainder_nth_from_half
from safefuncs._methods.log1pmx import log1p_curvature

_NEAR = 0.25  # of |x - a| / (x + a): the reach of the series W
_NEAR_FOR_QUANTILES = 0.5


@dataclass(frozen=True)
class Point:
    a: Jet
    x: Jet
    root: Jet
    deviation: Jet
    ratio: Jet  # x root^2
    log_ratio: Jet
    exponent: Jet
    curvature: Jet  # W
    relative_x: Jet  # x over its value

    @property
    def small(self) -> Array:
        return self.a.value <= 1


def log_scaled(a: Array, x: Array) -> Array:
    """log(x / max(a, 1)), which never forms the quotient."""
    return log_ratio(x, jnp.maximum(a, 1))


def point_at(support: Support, a: Array, x: Array, gap: Array, log: Array, steps: tuple[Operand, Operand]) -> Point:
    """The jets in the variables (a, x), each in units of its step. An x step of None is x itself, even if x underflows.

    `gap` is x - a and `log` is `log_scaled`; the caller may know them better than x itself shows.
    """
    a_step, x_step = steps
    relative_step = 1.0 if x_step is None else rounded(x_step / x)
    x_step = x if x_step is None else x_step
    largest = float(jnp.finfo(a.dtype).max)
    shape = Jet.linear(support, jnp.minimum(a, largest), a_step, None)
    position = Jet.linear(support, jnp.minimum(x, largest), None, x_step)
    root = where(a > 1, 1 / shape.sqrt(), 1.0)
    # Further out the exponent dwarfs everything else, and the other terms would underflow.
    reach = jnp.minimum(4 * largest**0.5 / root.value, largest)
    distance = (position - shape).with_value(jnp.clip(gap, -reach, reach))
    relative = (distance / shape).with_value(rounded(gap / a))
    curvature = log1p_curvature(relative, _NEAR)
    near = (a > 1) & (abs(relative.value) < _NEAR * (2 + relative.value))
    far = a * log - jnp.where(a > 1, gap, x)
    value = jnp.where(near, -gap * relative.value * curvature.value, jnp.where(jnp.isinf(gap), -jnp.inf, far))
    exponent, logs = _logarithms(support, a, log, a_step, relative_step)
    if (0, 1) in support:
        # The reciprocal of an x near the largest float underflows.
        slope = jnp.where(
            relative_step == 0, (rounded(0.25 * a) / rounded(0.25 * x) - 1) * x_step, -gap * relative_step
        )
        exponent = Jet(support, {**exponent.terms, (0, 1): slope})
    ratio = position / where(a > 1, shape, 1.0)
    relative_x = Jet.linear(support, jnp.ones_like(x), None, relative_step)
    return Point(shape, position, root, distance * root, ratio, logs, exponent.with_value(value), curvature, relative_x)


def at_fixed_deviation(point: Point) -> Point:
    """The same point, with the deviation for its second variable wherever x is near a large a.

    A quantile barely changes its deviation as a grows, so its derivatives do not cancel in these variables.
    """
    deviation = Jet.variable(point.a.support, 1, point.deviation.value)
    relative = deviation * point.root
    curvature = log1p_curvature(relative, _NEAR_FOR_QUANTILES)
    near = ~point.small & (abs(relative.value) < _NEAR_FOR_QUANTILES * (2 + relative.value))

    x = point.a + deviation / point.root

    def chosen(new: Jet, old: Jet) -> Jet:
        return where(near, new, old).with_value(old.value)

    return replace(
        point,
        x=chosen(x, point.x),
        deviation=chosen(deviation, point.deviation),
        ratio=chosen(relative + 1, point.ratio),
        exponent=chosen(-(deviation * deviation) * curvature, point.exponent),
        curvature=curvature,
        relative_x=chosen(x / point.x.value, point.relative_x),
    )


def along(point: Point, path: Jet) -> Point:
    """The jets in a alone, when the second variable follows a path that starts at 0."""
    order, offset = len(path.support) - 1, path.offset()

    def restricted(jet: Jet) -> Jet:
        def row(j: int) -> Jet:
            return Jet(path.support, {(m, 0): jet.terms[m, j] for m in range(order + 1) if (m, j) in jet.terms})

        total, raised = row(0), offset
        for j in range(1, order + 1):
            total, raised = total + raised * row(j), raised * offset
        return total

    return Point(*(restricted(getattr(point, field.name)) for field in fields(point)))


def stirling_remainder(a: Jet) -> Jet:
    """The Stirling remainder for a > 1, and otherwise 0. A term whose power of the step overflows is negligible."""
    remainder = a.apply(stirling_remainder_nth_from_half)
    finite = remainder.map(lambda term: jnp.where(jnp.isfinite(term), term, 0)).with_value(remainder.value)
    return where(a.value > 1, finite, 0.0)


def _logarithms(support: Support, a: Array, log: Array, a_step: Operand, relative_step: Operand) -> tuple[Jet, Jet]:
    """The derivatives of a log(x / max(a, 1)) + max(a, 1), and of log(x)."""

    def log_term(first: Operand, factor: Operand, n: int) -> Array:
        for _ in range(n):  # one factor at a time, so that nothing overflows before the result
            first = rounded(jnp.asarray(first * factor, a.dtype))
        return first * ((-1) ** (n - 1) / n)

    exponent: dict[Orders, Array] = {(0, 0): log}
    logs = dict(exponent)
    for m, j in support[1:]:
        if m == 0:
            exponent[0, j], logs[0, j] = log_term(a, relative_step, j), log_term(1.0, relative_step, j)
        elif m == 1:
            exponent[1, j] = log_term(a_step, relative_step, j) if j else a_step * log
        elif j == 0:
            exponent[m, 0] = jnp.where(a > 1, log_term(a_step, a_step / a, m - 1) * (-1 / m), 0)
    return Jet(support, exponent), Jet(support, logs)
