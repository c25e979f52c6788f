"""The slowly varying factors S_I and S_K of the modified Bessel functions, for v >= 0.

With w = hypot(v, x) and eta = w - v arcsinh(v / x),

    I_v(x) = exp(eta) S_I / sqrt(2 pi w)        K_v(x) = exp(-eta) S_K sqrt(pi / (2 w))

    w >= DEBYE_FROM   Debye's series in 1 / w and (v / w)^2 (DLMF 10.41.3, 10.41.4). It holds whichever of v
                      and x is the large one
    otherwise         the integrals of DLMF 10.32.9 and 10.32.12, moved to pass through their saddle point:

        I_v exp(-eta) = 1/pi Integral[0, pi] exp(-w (1 - cos t)) cos(v (t - sin t)) dt               the arc
                        - sin(pi v)/pi Integral[0, inf] exp(-w (cosh s + 1) - v (sinh s + s)) ds     the ray
        K_v exp(eta)  = Integral[0, inf] exp(-w (cosh s - 1)) cosh(v (sinh s - s)) ds                the line

Each exponent is linear in v and w, so every derivative is a sum over the same nodes with other constant
weights. The arc, the line and the series are even in v term by term, which keeps the relative accuracy of odd
derivatives near v = 0. The rules need x >= 2 for I and x >= 1/2 for K.

Near the branch points v = ix and -ix the saddle point moves so fast with v that high derivatives cancel. For those
`held_line` leaves the path where it is for the given order v0, and follows only x. With w = hypot(v0, x), and eta
taken as linear in v, the exponent on the whole line is then -w (cosh s - 1) - v0 (sinh s - s) + (v - v0) s.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cache
from math import factorial, pi, prod

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from safefuncs._bessel.real_order import real_order_tables as tables
from safefuncs._core import accurate
from safefuncs._core.complex_plane import is_complex, moderate_inverse
from safefuncs._core.exponentials import expm1
from safefuncs._core.jet import Jet, Number
from safefuncs._core.series import ByPrecision, horner
from safefuncs._core.tower import Orders
from safefuncs._core.trigonometry import sin_cos_pi

DEBYE_FROM = ByPrecision(14.0, 25.0)
FIRST_KIND, SECOND_KIND = 1, -1  # the sign of eta

_HELD_FROM = 1 / 16  # in x

# By total order. More terms than the last entry would cost more in rounding than they gain.
_DEBYE_DEGREE = ByPrecision((6, 8, 9, 11, 12), (17, 19, 21, 23, 25, 27))


def amplitude(kind: int, v: Jet, w: Jet, unit: Array, quadrature: bool = True, square: Array | None = None) -> Jet:
    """S_I or S_K at (v unit, w unit). Without `quadrature` it holds only from DEBYE_FROM on, but w may be complex.

    `square` is (v / w)^2, if the caller has it.
    """
    a, b = v.orders
    powers = tuple((i, j) for i in range(a + 1) for j in range(a + b - i + 1))
    inverse, radius = moderate_inverse(w.value), w.value * unit
    p = v.value * inverse
    found = _debye(powers, p, p * p if square is None else square, inverse / unit, kind)
    if quadrature:
        order = v.value * unit
        sums = _arc_and_ray(powers, order, radius) if kind == FIRST_KIND else _line(powers, order, radius - order)
        integrals = _normalised(dict(zip(powers, sums)), radius, 2 * pi if kind == FIRST_KIND else 2 / pi)
        found = [jnp.where(radius < DEBYE_FROM(unit), *pair) for pair in zip(integrals, found)]
    # These are Taylor coefficients in the changes of v and w, both as fractions of w.
    return _composed(powers, found, v.offset() * inverse, w.offset() * inverse)


def needs_held_line(orders: Orders) -> bool:
    return orders[0] > 1 and sum(orders) > 2


def suits_held_line(orders: Orders, v: Array, x: Array) -> Array:
    return (x >= _HELD_FROM) & (v * v + x * x < min(sum(orders) + 3, 10) ** 2)


def held_line(v: Jet, square: Jet) -> tuple[Jet, Jet]:
    """K_v exp(eta) on the held path, and w, from the jet of x^2."""
    a, b = v.orders
    powers = tuple((i, j) for i in range(a + 1) for j in range((a - i) * ((1, 0) in square.terms) + b + 1))
    w = (square + v.value * v.value).sqrt()
    sums = _line(powers, v.value, square.value / (w.value + v.value), held=True)
    return _composed(powers, sums, v.offset(), w.offset()), w


def _composed(powers: Sequence[Orders], coefficients: Sequence[Array], change_v: Jet, change_w: Jet) -> Jet:
    rows = [[c for (i, _), c in zip(powers, coefficients) if i == row] for row in range(powers[-1][0] + 1)]
    return change_v.horner([change_w.horner(row) for row in rows])


def _fold_rows(
    step: Callable[[Array, Sequence[Number], Sequence[Number]], Array],
    shared: np.ndarray,
    own: np.ndarray,
    like: Array,
) -> list[Array]:
    """Several totals, each from 0 by `total = step(total, shared[k], own[k, :, its place])` for each row k.

    The totals are stacked, so the size of the program does not depend on how many there are.
    """
    count = own.shape[2]
    stacked = jnp.asarray(own.reshape(own.shape + (1,) * like.ndim).astype(like.real.dtype))

    def body(totals: Array, row: tuple[Array, Array]) -> tuple[Array, None]:
        return step(totals, list(row[0]), list(row[1])), None

    start = jnp.stack([jnp.zeros_like(like)] * count)
    return list(lax.scan(body, start, (jnp.asarray(shared.astype(like.real.dtype)), stacked))[0])


def _binomial(top: Fraction | int, count: int) -> Fraction:
    return Fraction(prod(top - j for j in range(count)), factorial(count))


@cache
def debye_polynomial(k: int) -> tuple[Fraction, ...]:
    """U_k(p) / p^k in powers of p^2, by the recurrence of DLMF 10.41.9."""
    if k == 0:
        return (Fraction(1),)
    found = [Fraction(0)] * (k + 1)
    for j, c in enumerate(debye_polynomial(k - 1)):
        power = k - 1 + 2 * j
        found[j] += c * (Fraction(power, 2) + Fraction(1, 8 * (power + 1)))
        found[j + 1] -= c * (Fraction(power, 2) + Fraction(5, 8 * (power + 3)))
    return tuple(found)


@cache
def _debye_table(powers: tuple[Orders, ...], degree: int) -> np.ndarray:
    """By power of 1 / w, power of p^2 and derivative, from differentiating each v^2j / w^(k + 2j) exactly."""
    table = np.zeros((degree + 1, degree + 1, len(powers)))
    for k in range(degree + 1):
        for j, c in enumerate(debye_polynomial(k)):
            for place, (in_v, in_w) in enumerate(powers):
                if 2 * j >= in_v:
                    factor = _binomial(2 * j, in_v) * _binomial(-k - 2 * j, in_w)
                    table[k, (2 * j - in_v) // 2, place] = c * factor
    return table


def _debye(powers: tuple[Orders, ...], p: Array, square: Array, inverse: Array, kind: int) -> list[Array]:
    """The two kinds differ only in the sign of their odd terms, so they share their polynomials in `square`."""
    degrees = _DEBYE_DEGREE(p)
    table = _debye_table(powers, degrees[min(max(map(sum, powers)), len(degrees) - 1)])
    if len(powers) == 1:
        rows = [horner(row[: k + 1, 0].tolist(), square) for k, row in enumerate(table)]
        if not is_complex(inverse):
            return [horner(rows, kind * inverse)]
        # Fused with their use, the complex sums are too long a body for a CPU to vectorise.
        even, odd = lax.optimization_barrier([horner(rows[i::2], inverse * inverse) for i in (0, 1)])
        return [even + odd * (kind * inverse)]

    def step(total: Array, _: Sequence[Number], row: Sequence[Number]) -> Array:
        return total * (kind * inverse)[None] + horner(row, square[None])

    sums = _fold_rows(step, np.zeros((len(table), 0)), table[::-1], p)
    return [total * p if in_v % 2 else total for (in_v, _), total in zip(powers, sums)]


def _moments(powers: Sequence[Orders], weights: np.ndarray, of_v: np.ndarray, of_w: np.ndarray) -> np.ndarray:
    """For each node and derivative, the weight that gives a Taylor coefficient of exp(v of_v + w of_w)."""
    return np.stack([weights * of_v**i * of_w**j / (factorial(i) * factorial(j)) for i, j in powers], axis=1)


def _arc_and_ray(powers: Sequence[Orders], v: Array, w: Array) -> list[Array]:
    arc, ray = np.array(tables.ARC(w)), np.array(tables.RAY(w))
    odd = np.array([in_v % 2 for in_v, _ in powers])
    quarter_turns = np.array([(1, -1, -1, 1)[in_v % 4] for in_v, _ in powers])
    on_arc = _moments(powers, arc[:, 0], pi * arc[:, 2], -arc[:, 1]) * quarter_turns
    on_ray = -_moments(powers, ray[:, 0], 1j * pi - ray[:, 2], -ray[:, 1])
    sin_v, cos_v = sin_cos_pi(v)

    def step(total: Array, node: Sequence[Number], weights: Sequence[Number]) -> Array:
        sin, cos = sin_cos_pi(v * node[1])
        size, decay = accurate.exp(-w * node[0]), accurate.exp(-w * node[2] - v * node[3])
        parts = (size * cos, size * sin, decay * sin_v, decay * cos_v)
        return total + sum(weight * part[None] for weight, part in zip(weights, parts))

    weights = np.stack([on_arc * (1 - odd), on_arc * odd, on_ray.real, on_ray.imag], axis=1)
    return _fold_rows(step, np.hstack([arc[:, 1:], ray[:, 1:]])[::-1], weights[::-1], w)


def _line(powers: Sequence[Orders], v: Array, w_less_v: Array, held: bool = False) -> list[Array]:
    """The columns of a line are the weight, cosh s - 1, sinh s - s, the difference of those two, and s."""
    line = np.array((tables.LONG_LINE if held else tables.LINE)(v))
    odd = np.array([in_v % 2 for in_v, _ in powers])
    moments = _moments(powers, line[:, 0], -line[:, 4] if held else line[:, 2], -line[:, 1])

    def step(total: Array, node: Sequence[Number], weights: Sequence[Number]) -> Array:
        # cosh(y) and sinh(y) are exp(y) (1 + m / 2) and exp(y) (-m / 2), with m = expm1(-2 y).
        size, decay = accurate.exp(-(w_less_v * node[0] + v * node[2])), -2 * node[1] * v
        m = expm1(decay) if odd.any() else accurate.exp(decay) - 1
        return total + size[None] * (weights[0] + weights[1] * m[None])

    weights = np.stack([moments * (1 - odd), moments * (0.5 - odd)], axis=1)
    return _fold_rows(step, line[::-1, 1:4], weights[::-1], w_less_v)


def _normalised(sums: dict[Orders, Array], w: Array, constant: float) -> list[Array]:
    """From the Taylor coefficients of an integral, those of sqrt(constant w) times it, in steps of w."""
    root = jnp.sqrt(constant * w)
    return [
        root * w**i * horner([float(_binomial(Fraction(1, 2), j - m)) * sums[i, m] for m in range(j + 1)], w)
        for i, j in sums
    ]


def is_large(v: Array, x: Array) -> Array:
    """Whether hypot(v, x) is in the range of Debye's series."""
    return v * v + x * x >= DEBYE_FROM(x) ** 2
