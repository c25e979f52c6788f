"""Rational fits on intervals too long for Chebyshev nodes, the half-line included."""

from collections.abc import Callable

from mpmath import mp

from tools.fitting import BITS, Fit, Real, _polynomial, least_squares

_PLAIN_PASSES = 4
_PASSES = 12


def fit_half_line(
    target: Callable[[Real], Real],
    low: float,
    high: float,
    degrees: tuple[int, int],
    scale: Callable[[Real], Real] | None = None,
    middle: float = 3.0,
    stretch: int = 1,
) -> Fit:
    """`fit` on [low, high], with x = low + middle (u / (1 - u))^stretch at Chebyshev nodes in u. `high` may be inf."""
    top, bottom = degrees
    size = 5 * (top + bottom + 2)
    with mp.workprec(BITS):
        reach = 1 / (1 + mp.root(middle / (mp.mpf(high) - low), stretch))
        us = [reach * mp.sinpi(mp.mpf(2 * i + 1) / (4 * size)) ** 2 for i in range(size)]
        nodes = [low + middle * (u / (1 - u)) ** stretch for u in us]
        rows = [(x, target(x), abs((scale or target)(x))) for x in nodes]
        columns = [[x**j for x, _, _ in rows] for j in range(top + 1)]
        columns += [[-y * x**j for x, y, _ in rows] for j in range(1, bottom + 1)]
        emphasis, below = [mp.one] * size, [(1 + x / middle) ** bottom for x, _, _ in rows]
        fits = []
        for step in range(_PASSES):
            weights = [e / (d * s) ** 2 for e, d, (_, _, s) in zip(emphasis, below, rows)]
            solution = least_squares(columns, [y for _, y, _ in rows], weights)
            p, q = solution[: top + 1], [mp.one, *solution[top + 1 :]]
            below = [_polynomial(q, x) for x, _, _ in rows]
            errors = [abs(_polynomial(p, x) / d - y) / s for d, (x, y, s) in zip(below, rows)]
            if min(below) * max(below) > 0:
                fits.append(Fit(tuple(map(float, p)), tuple(map(float, q)), (low, high), float(max(errors))))
            if step >= _PLAIN_PASSES:
                emphasis = [e * error / max(errors) for e, error in zip(emphasis, errors)]
        return min(fits, key=lambda found: found.error)
