"""The beta density f and its partial derivatives, which are those of the incomplete beta function in x.

The m-th derivative in x is f P_m / (x y)^m, for a Jacobi polynomial P_m (DLMF 18.5(ii)):

    a shape below 2 (m + 1)    Leibniz's rule, which has exact zeros at integer shapes
    otherwise                  the three-term recurrence, which does not cancel near the mean

Beside a small shape's end, both cancel when differentiated in the other shape. Those partials sum a power series.
"""

from functools import reduce
from math import comb

import jax.numpy as jnp
from jax import Array

from safefuncs._core import accurate
from safefuncs._core.double_word import rounded
from safefuncs._core.jet import Jet, Operand, Support, where
from safefuncs._core.strong_zero import times
from safefuncs._core.tower import Orders
from safefuncs._incomplete.beta.point import Point, ShapeSteps
from safefuncs._incomplete.beta.small_shape import density_series, is_near_end


def density(support: Support, m: int, a: Array, b: Array, x: Array, steps: ShapeSteps) -> Jet:
    """The m-th derivative of the density in x, as a jet in the shapes' steps. At 0 and 1 each term is its limit."""
    support = tuple(power for power in support if not power[2])
    result = density_at(m, Point.at(support, a, b, x, steps=steps))
    if m < 2:
        return result
    # For an integer a <= m, P_m is a multiple of a power of x, and can underflow where the result is its limit.
    flat = (a <= m) & (a == jnp.rint(a)) & (x * (b + 1) < jnp.finfo(x.dtype).eps / 8)
    limit = density_at(m, Point.at(support, a, b, jnp.zeros((), x.dtype), steps=steps))
    return Jet(support, {**result.terms, **where(flat, limit.constant_in(0), result.constant_in(0)).terms})


def density_at(m: int, point: Point) -> Jet:
    """`density` for m < 2, at a point whose x is constant."""
    support, x = point.x.support, point.x.value
    exponent, weight = point.exponent, point.size * point.norm
    if len(support) > 1:  # the slope in the larger shape can be as small as the smaller shape
        exponent = where(point.in_series, point.smaller * point.leading.log_base + point.series_decay, exponent)
        weight = where(point.in_series, point.size * (point.smaller * point.leading.correction + 1), weight)
    bare, weight = weight, weight * exponent.relative_exp()
    # The exponential enters in equal parts, since it may underflow when the result does not.
    part = accurate.exp(exponent.value * (1 / (m + 2)))
    factors = [part] + [rounded(part / (x * point.y.value))] * (m + 1)
    inside = weight * _jacobi(m, point) if m else weight
    if m and len(support) > 1:
        at_end = (point.smaller.value < 0.5) & is_near_end(point.larger.value, point.near.value, 0.5)
        inside = where(at_end, bare * _beside_end(m, point), inside)
    inside = inside.map(lambda term: reduce(lambda total, factor: rounded(times(total, factor)), factors, term))

    at_zero = x == 0
    own, other = where(at_zero, point.a, point.b), where(at_zero, point.b, point.a)
    coefficients = [weight * (_leibniz(m, n, own, other) * part ** (m + 2)) for n in range(m + 1)]

    def limit(power: Orders) -> Array:
        ends = [_limit(coefficients, power, axis, own.value) for axis in (0, 1)]
        return jnp.where(at_zero, ends[0], jnp.where(point.y.value == 0, (-1) ** m * ends[1], inside.term(power)))

    result = point.restored(Jet(support, {power: limit(power) for power in support}))
    return where(point.is_mirrored, -result, result) if m % 2 else result


def _leibniz(m: int, n: int, a: Jet, b: Jet) -> Operand:
    """The coefficient of x^(a-1-n) y^(b-1-m+n) in the m-th derivative of x^(a-1) y^(b-1)."""
    factors = [a - (j + 1) for j in range(n)] + [(j + 1) - b for j in range(m - n)]
    return reduce(Jet.__mul__, factors, a.constant(comb(m, n)))


def _jacobi(m: int, point: Point) -> Jet:
    a, b, x, y = point.a, point.b, point.x.value, point.y.value
    direct = a.constant(0)
    for n in range(m + 1):
        factors = [(a - (j + 1)) * y for j in range(n)] + [((j + 1) - b) * x for j in range(m - n)]
        direct = direct + reduce(Jet.__mul__, factors) * float(comb(m, n))
    previous, current = a.constant(1), point.gap + (x - y)
    for n in range(1, m):
        coupling = (a * (x * y) + (b - (n + 1)) * (x * y)) * float(n)
        previous, current = current, (point.gap + (n + 1) * (x - y)) * current - coupling * previous
    return where(point.smaller.value < 2 * (m + 1), direct, current)


def _beside_end(m: int, point: Point) -> Jet:
    """P_m times the exponential's jet over its value, in the series' region."""
    near = point.near.value
    scale = (1 - near) ** (m + 1) * accurate.exp(-point.series_decay.value)
    series = density_series(m, point.smaller, point.larger, point.near)
    power = (point.smaller * point.leading.log_base).relative_exp()
    return power * series * jnp.where(point.a_is_smaller, scale, (-1) ** m * scale)


def _limit(coefficients: list[Jet], power: Orders, axis: int, shape: Array) -> Array:
    """One term of the sum of coefficients[n] x^(shape-1-n) as x tends to 0: the strongest part that is present."""
    result = jnp.zeros_like(shape)
    for n, coefficient in enumerate(coefficients):
        for logs in range(power[axis] + 1):
            c = coefficient.term(tuple(k - logs * (i == axis) for i, k in enumerate(power)))
            infinite = c * ((-1) ** logs * jnp.inf)
            found = infinite if logs else jnp.where(shape == n + 1, c, infinite)
            result = jnp.where((shape <= n + 1) & (c != 0), found, result)
    return result
