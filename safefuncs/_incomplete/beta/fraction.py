"""The continued fraction for the lower tail, to a fixed depth.

It is the even part of DLMF 8.17.22, arranged round the gap a y - b x as DiDonato and Morris do (ACM TOMS 18,
1992), with y = 1 - x. Then

    I_x(a, b) = x^a y^b (a + 1) / (a B(a, b) K),        K = gap + 1 + x (b - 1) rest.

Every factor is of order 1 however large a or b is, so nothing overflows and nothing cancels in the limit of
Student's t.
"""

from safefuncs._core.double_word import rounded
from safefuncs._core.jet import Jet, Operand, where
from safefuncs._core.series import ByPrecision
from safefuncs._methods.continued_fractions import continued_fraction, continued_fraction_as_ratio

# The fraction is slowest at the edge of its use, where the larger shape times y is this much.
EDGE = ByPrecision(1.5, 2.0)
_DEPTH = ByPrecision(10, 38)
_DEPTH_PER_ORDER = ByPrecision(2, 4)
_FROM_NOTHING = 1.4  # the greater depth that makes up for having no estimate of what lies below


def fraction_rest(inverse: Jet, x: Jet, y: Jet, bx: Jet, gap: Jet, reach: float = 1) -> Jet:
    """`rest`, from inverse = 1 / (a + 1) and bx = b x. It holds down to `reach` times EDGE."""
    order = sum(x.support[-1])
    depth = round((_DEPTH(x.value) + (_DEPTH_PER_ORDER(x.value) + order - 1) * order) / reach)
    # Level n is multiplied by unit / n, which leaves the value alone and each denominator near 1.
    unit = rounded(1 / (abs(gap.value) * (1 / depth) + 2))
    first, increment, half_less = (gap + 1) * unit, (y + 1) * unit, 0.5 - inverse
    x, bx = x * unit, bx * unit
    slope = x * inverse
    base = x - slope + bx * inverse

    def reciprocal(n: Operand) -> Jet:
        return 1 / (inverse * (2 * n - 2) + 1)

    def ratio(n: Operand) -> Jet:
        return reciprocal(n) * half_less + 0.5

    def falling(n: Operand) -> Jet:
        return reciprocal(n) * (x * -n + bx)

    def denominator(n: Operand) -> Jet:
        return ratio(n + 1) * (first * (1 / n) + increment) + (falling(n) * inverse + unit)

    def numerator(n: Operand) -> Jet:
        return falling(n) * ratio(n) * (base * (1 / (n - 1)) + slope)

    def any_numerator(n: Operand) -> Jet:
        return where(n > 1, numerator(n), base)

    if order:  # one loop, which compiles faster than its first and last levels would apart
        levels, like = range(round(_FROM_NOTHING * depth), 0, -1), base.value * first.value
        return continued_fraction(any_numerator, denominator, Jet(x.support, {}), levels, like)
    # What lies below is nearly the fixed point of one step, which gains as much as a quarter more steps.
    half = denominator(depth + 0.5) * 0.5
    square = half * half + numerator(depth + 1.0) * (depth * (depth + 1) / (depth + 0.5) ** 2)
    start = (where(square.value > 0, square, half * half).sqrt() - half) * (1 + 0.5 / depth)
    levels = range(depth, 1, -1)
    top, bottom = continued_fraction_as_ratio(numerator, denominator, (start, start.constant(1)), levels)
    return bottom * base / (bottom * denominator(1.0) + top)
