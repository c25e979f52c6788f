"""The slopes of the log tails, less their pole c / z, where a tail has a factor z^c.

With z = y / scale that factor's log, c (log y - log scale), has no mixed partial in y and the scale. The chain rule
finds that by cancellation, so those partials are taken from what remains of the slope. Each function here gives where
it holds, and that remainder as a jet and its divisor.

    gamma, lower tail    the fraction of `_incomplete/gamma/fraction.py`, less its first level
    gamma, upper tail    Legendre's fraction, likewise (DLMF 8.9.2)
    beta, lower tail     the fraction of `_incomplete/beta/fraction.py`, likewise
    Student's t          the hypergeometric series (DLMF 8.17.8), less its first term
    normal               Laplace's fraction (DLMF 7.9.1), less its second level
"""

from collections.abc import Callable

from jax import Array

from safefuncs._core.jet import Jet, Operand
from safefuncs._core.series import ByPrecision
from safefuncs._incomplete.beta.fraction import fraction_rest
from safefuncs._incomplete.beta.student import FAR, far_series
from safefuncs._incomplete.gamma.hazard import hazard_rest
from safefuncs._methods.continued_fractions import Term, continued_fraction

Quotient = tuple[Array, Jet, Operand]
Remainder = Callable[..., Quotient]  # of the jets of z and the shapes

_DEPTH = ByPrecision(18, 48)


def _fraction(numerator: Term[Jet], denominator: Term[Jet], first: int, like: Jet) -> Jet:
    levels = range(_DEPTH(like.value) + 2 * sum(like.orders), first - 1, -1)
    return continued_fraction(numerator, denominator, Jet(like.support, {}), levels, like.value, looped=True)


def gamma_lower(z: Jet, a: Jet) -> Quotient:
    gap = a + 1 - z
    return gap.value > z.value, -a, a + 1 + _fraction(lambda n: z * n, lambda n: gap + n, 1, gap)


def gamma_upper(z: Jet, a: Jet) -> Quotient:
    return z.value > 2 * a.value + 1, -hazard_rest(a, z, least_x=1) - 1, 1.0


def beta_lower(z: Jet, a: Jet, b: Jet) -> Quotient:
    y, inverse = 1 - z, 1 / (a + 1)
    rest = fraction_rest(inverse, z, y.value, b * z, a * y - b * z)
    share = (-inverse).with_value(a.value * inverse.value)
    return 2 * z.value * (a.value + b.value + 2) < a.value + 1, (rest - 1) * (b - 1) * share, y


def student_lower(z: Jet, df: Jet) -> Quotient:
    ratio = df / z / z
    x = (-1 / (ratio + 1)).with_value(ratio.value / (ratio.value + 1))
    rest = far_series(df, x)
    return (z.value < 0) & (x.value < FAR), rest * df / (rest + 1), z


def normal_lower(z: Jet) -> Quotient:
    rest = _fraction(lambda n: z.constant(n), lambda n: -z, 2, z)
    return z.value < -2.5, rest / (rest - z) / z - z, 1.0
