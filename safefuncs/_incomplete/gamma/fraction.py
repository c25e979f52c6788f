"""One continued fraction of fixed depth, for either tail. With g the distance from a into the tail,

    x^a exp(-x) / (Gamma(a) P) = g + x / (g + 1 + 2 x / (g + 2 + ...))
    x^a exp(-x) / (Gamma(a) Q) = g + 1 + (a - 1) / (g + 3 + 2 (a - 2) / (g + 5 + ...))

The first is the three-term recurrence of Kummer's function, the second is Legendre's fraction (the even part of DLMF
8.9.2). Both have denominators first + n stride and numerators n (weight + n drift). Scaled by 1 / sqrt(a), these stay
of order 1 however large a is.
"""

import jax.numpy as jnp
from jax import Array

from safefuncs._core.jet import Jet, where
from safefuncs._core.series import ByPrecision
from safefuncs._incomplete.gamma.point import Point
from safefuncs._methods.continued_fractions import continued_fraction, continued_fraction_as_ratio

_UPPER_FROM = ByPrecision(1.5, 1.7)
_UPPER_FROM_IN_A_LOOP = 0.75
_DEPTH = ByPrecision(10, 42)
_DEPTH_PER_ORDER = ByPrecision(3, 5)
_MODEST_DEPTH = 30


def is_modest(a: Array) -> Array:
    """Whether in float64 the fraction alone will do, to `_MODEST_DEPTH`. Q is slow for less, and P for more."""
    return (a >= 2.5) & (a <= 10)


def upper_from(x: Array, looped: bool) -> float:
    """The least x for the upper fraction, whose depth grows like 1 / x.

    The series that serves below it cancels more as x grows. A loop can afford the depth to keep clear of that.
    """
    return _UPPER_FROM_IN_A_LOOP if looped else _UPPER_FROM(x)


def looped_levels(like: Array, order: int, least_x: float) -> range:
    """The levels for a jet. Starting from the bare denominator needs a quarter more steps than `_value` takes."""
    return range(int(1.25 * (_DEPTH(like) + order * _DEPTH_PER_ORDER(like)) * _UPPER_FROM(like) / least_x), 0, -1)


def scaled_fraction(point: Point, upper: Array, looped: bool, modest: bool = False) -> Jet:
    """The fraction for the chosen tail, times the point's root."""
    root, square = point.root, point.root * point.root
    first = where(upper, point.deviation + root, -point.deviation)
    stride = where(upper, root * 2.0, root)
    weight = where(upper, where(point.small, point.a, 1.0), point.ratio)
    drift = where(upper, -square, 0.0)
    support = root.support
    order = sum(support[-1])
    if order == 0:
        depth = _MODEST_DEPTH if modest else _DEPTH(root.value)
        return root.with_value(_value(depth, first.value, stride.value, weight.value, drift.value, root.value))

    rest = continued_fraction(
        lambda n: (drift * n + weight) * n,
        lambda n: stride * n + first,
        Jet(support, {}),
        looped_levels(root.value, order, upper_from(root.value, looped)),
        first.value * weight.value,
        looped,
    )
    return rest + first


def _value(depth: int, first: Array, stride: Array, weight: Array, drift: Array, root: Array) -> Array:
    """The same, as a ratio of two terms of a recurrence, so that no division waits for another."""
    size = jnp.maximum(first, 1)
    scale = 1 / size
    first, stride, root = first * scale, stride * scale, root * scale
    weight, drift = (weight + drift) * scale * scale, drift * scale * scale
    # The part that is left out changes by about `root` from one level to the next, which makes it a quadratic's root.
    last = first + depth * stride
    left_out = 0.5 * (last + jnp.sqrt((last + root) ** 2 + 4 * (depth + 1) * (weight + depth * drift)))

    def numerator(n: float) -> Array:
        return weight * (1 / (n - 1)) + drift if n > 1 else weight

    start = numerator(depth), (left_out + 0.25 * stride - 0.75 * root) * (1 / depth)
    levels = range(depth - 1, 0, -1)
    top, bottom = continued_fraction_as_ratio(numerator, lambda n: first * (1 / n) + stride, start, levels)
    return size * (first + top / bottom)
