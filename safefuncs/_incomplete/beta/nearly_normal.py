"""The lower tail of Student's t at large df, by the uniform expansion of `_methods/uniform_expansions.py`.

With n = df - 1/2 and z^2 = log(1 + t^2 / df), the density in z is proportional to exp(-n z^2 / 2) f(z), where
f = sqrt(u / sinh u) and u = z^2 / 2. The log of the tail is then nearly a parabola, so its third and higher
derivatives in t are small. Here they are those of `log_ndtr` and a small correction, and do not cancel.
"""

from fractions import Fraction
from functools import cache
from math import factorial

import jax.numpy as jnp
from jax import Array

from safefuncs._core.jet import Jet
from safefuncs._core.series import ByPrecision
from safefuncs._methods.log1pmx import log1p_curvature
from safefuncs._methods.uniform_expansions import uniform_expansion
from safefuncs._normal.distribution import log_ndtr_nth

_SMALLEST_DF = 16.0
_REACH = 0.5  # of t^2 / df
_TERMS = ByPrecision(16, 48)


def is_nearly_normal(df: Array, t: Array) -> Array:
    return (df >= _SMALLEST_DF) & (t * t < _REACH * df)


def log_tail_partial(k: int, df: Array, t: Array) -> Array:
    """The k-th derivative in t of the log of the mass beyond t >= 0, for k > 2."""
    position, inverse = Jet.of((k,), t, 1.0), 1 / df
    ratio = position * position * inverse
    shortfall = ratio * log1p_curvature(ratio, _REACH / (2 + _REACH))  # 1 - log(1 + ratio) / ratio
    share = 1 - 0.5 * inverse  # n / df
    standard = position * ((1 - shortfall) * share).sqrt()
    root = jnp.sqrt(inverse / share)
    f = [float(_coefficient(n // 4)) * (n % 4 == 0) for n in range(1, _TERMS(t) + 1)]
    weight, g = uniform_expansion(f, position.constant(root * root), standard * root)
    hazard = (-standard).apply(lambda j, w: log_ndtr_nth(j + 1, w))
    return ((-standard).apply(log_ndtr_nth) + (weight + g * hazard * root).log(t)).partial()


@cache
def _coefficient(n: int) -> Fraction:
    """Of z^(4 n) in f, by the recurrence for a power of the series of sinh(u) / u."""
    terms = ((Fraction(j, 2) - n) * _coefficient(n - j) / (4**j * factorial(2 * j + 1)) for j in range(1, n + 1))
    return sum(terms, Fraction(0)) / n if n else Fraction(1)
