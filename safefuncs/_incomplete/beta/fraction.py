"""The continued fraction for the lower tail, to a fixed depth.

It is the even part of DLMF 8.17.22, arranged round the gap a y - b x as DiDonato and Morris do (ACM TOMS 18,
1992), with y = 1 - x. Then

    I_x(a, b) = x^a y^b (a + 1) / (a B(a, b) K),        K = gap + 1 + x (b - 1) rest.

Every factor is of order 1 however large a or b is, so nothing overflows and nothing cancels in the limit of
Student's t.
"""

from jax import Array

from safefuncs._core.double_word import rounded
from safefuncs._core.jet import Jet, Operand, where
from safefuncs._core.series import ByPrecision
from safefuncs._methods.continued_fractions import continued_fraction_as_ratio, continued_fraction_of_pairs

# The fraction is slowest at the edge of its use, where the larger shape times y is this much.
EDGE = ByPrecision(1.5, 2.0)
_DEPTH = ByPrecision(10, 38)
_DEPTH_PER_ORDER = ByPrecision(2, 4)
_FROM_NOTHING = 1.4  # the greater depth that makes up for having no estimate of what lies below


class _Levels:
    """Level n is multiplied by unit / n, which leaves the value alone and each denominator near 1.

    `x`, `bx`, `first`, which is gap + 1, and `increment`, which is y + 1, already have the factor `unit`.
    """

    def __init__(self, inverse: Jet, x: Jet, bx: Jet, first: Jet, increment: Array, unit: Array) -> None:
        self._inverse, self._x, self._bx, self._first, self._unit = inverse, x, bx, first, unit
        self._increment, self._half_less, self._slope = (-x).with_value(increment), 0.5 - inverse, x * inverse
        self.base = x - self._slope + bx * inverse  # the first numerator

    def _reciprocal(self, n: Operand) -> Jet:
        return (self._inverse * (2 * n - 2) + 1).inverse(lambda value: rounded(1 / value))

    def _ratio(self, n: Operand) -> Jet:
        return self._reciprocal(n) * self._half_less + 0.5

    def _falling(self, n: Operand) -> Jet:
        return self._reciprocal(n) * (self._x * -n + self._bx)

    def denominator(self, n: Operand) -> Jet:
        rise = self._first * (1 / n) + self._increment
        return self._ratio(n + 1) * rise + (self._falling(n) * self._inverse + self._unit)

    def numerator(self, n: Operand) -> Jet:
        return self._falling(n) * self._ratio(n) * (self.base * (1 / (n - 1)) + self._slope)


def fraction_rest(inverse: Jet, x: Jet, y: Array, bx: Jet, gap: Jet, reach: float = 1) -> Jet:
    """`rest`, from inverse = 1 / (a + 1), y = 1 - x and bx = b x. It holds down to `reach` times EDGE."""
    order = sum(x.support[-1])
    depth = round((_DEPTH(x.value) + (_DEPTH_PER_ORDER(x.value) + order - 1) * order) / reach)
    unit = rounded(1 / (abs(gap.value) * (1 / depth) + 2))
    jets, increment = (inverse, x * unit, bx * unit, (gap + 1) * unit), (y + 1) * unit

    def level(n: Array) -> tuple[Jet, Jet]:
        inverse, x, bx, first = (jet.stored(step=n) for jet in jets)
        terms = _Levels(inverse, x, bx, first, increment, unit)
        return where(n > 1, terms.numerator(n), terms.base), terms.denominator(n)

    if order:  # one loop, which compiles faster than its first and last levels would apart
        levels, like = range(round(_FROM_NOTHING * depth), 0, -1), inverse.value * bx.value * increment
        return continued_fraction_of_pairs(level, Jet(x.support, {}), levels, like)
    # What lies below is nearly the fixed point of one step, which gains as much as a quarter more steps.
    terms = _Levels(*jets, increment, unit)
    half = terms.denominator(depth + 0.5) * 0.5
    square = half * half + terms.numerator(depth + 1.0) * (depth * (depth + 1) / (depth + 0.5) ** 2)
    start = (where(square.value > 0, square, half * half).sqrt() - half) * (1 + 0.5 / depth)
    levels = range(depth, 1, -1)
    top, bottom = continued_fraction_as_ratio(terms.numerator, terms.denominator, (start, start.constant(1)), levels)
    return bottom * terms.base / (bottom * terms.denominator(1.0) + top)
