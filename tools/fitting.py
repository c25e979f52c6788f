"""Near-minimax rational fits in mpmath. Every step is deterministic, so a fit rebuilds bit for bit."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

from mpmath import mp

from safefuncs._core.series import ByPrecision

Real = Any  # mpmath has no type stubs
BITS = 320
_PLAIN_PASSES = 3  # until the denominator settles
_LAWSON_PASSES = 12


@dataclass(frozen=True)
class Fit:
    numerator: tuple[float, ...]
    denominator: tuple[float, ...]
    interval: tuple[float, float]
    error: float  # the largest weighted error on the nodes, before the coefficients are rounded


def fit(
    target: Callable[[Real], Real],
    low: float,
    high: float,
    degrees: tuple[int, int],
    scale: Callable[[Real], Real] | None = None,
) -> Fit:
    """P / Q, with Q(0) = 1, that nearly minimises the largest |P / Q - target| / |scale| on [low, high].

    `scale` defaults to `target`, for a relative error. Each pass solves the linearised least-squares
    problem on Chebyshev nodes, divided by the last denominator (Sanathanan and Koerner) and reweighted
    by the last errors (Lawson). The nodes exclude the ends, so these may be removable singularities.
    """
    top, bottom = degrees
    size = 5 * (top + bottom + 2)
    with mp.workprec(BITS):
        nodes = [low + (mp.mpf(high) - low) * mp.sinpi(mp.mpf(2 * i + 1) / (4 * size)) ** 2 for i in range(size)]
        values = [target(x) for x in nodes]
        scales = [abs(scale(x) if scale else value) for x, value in zip(nodes, values)]
        columns = [[x**j for x in nodes] for j in range(top + 1)]
        columns += [[-value * x**j for x, value in zip(nodes, values)] for j in range(1, bottom + 1)]
        emphasis, denominators = [mp.one] * size, [mp.one] * size
        passes = []
        for step in range(_PLAIN_PASSES + _LAWSON_PASSES):
            weights = [e / (q * s) ** 2 for e, q, s in zip(emphasis, denominators, scales)]
            solution = least_squares(columns, values, weights)
            p, q = solution[: top + 1], [mp.one, *solution[top + 1 :]]
            denominators = [_polynomial(q, x) for x in nodes]
            errors = [abs(_polynomial(p, x) / d - v) / s for x, d, v, s in zip(nodes, denominators, values, scales)]
            if min(denominators) * max(denominators) > 0:
                passes.append((max(errors), p, q))
            if step >= _PLAIN_PASSES:
                emphasis = [e * error / max(errors) for e, error in zip(emphasis, errors)]
        if not passes:
            raise ArithmeticError(f"every fit of degrees {degrees} has a pole in [{low}, {high}]")
        error, p, q = min(passes)
        return Fit(tuple(map(float, p)), tuple(map(float, q)), (low, high), float(error))


def least_squares(columns: list[list[Real]], values: list[Real], weights: list[Real]) -> list[Real]:
    weighted = [[w * entry for w, entry in zip(weights, column)] for column in columns]
    normal = mp.matrix([[mp.fdot(left, right) for right in columns] for left in weighted])
    with mp.workprec(2 * BITS):  # mpmath calls a matrix singular by its working precision
        return list(mp.lu_solve(normal, [mp.fdot(left, values) for left in weighted]))


def _polynomial(coefficients: list[Real], x: Real) -> Real:
    total = mp.zero
    for coefficient in reversed(coefficients):
        total = total * x + coefficient
    return total


def both_precisions(
    target: Callable[[Real], Real], high: float, degrees: tuple[int, int], scale: Callable[[Real], Real] | None = None
) -> ByPrecision[Fit]:
    """Fits on [0, high] for float32 and float64, each of one degree above and below."""
    return ByPrecision(*(fit(target, 0, high, (degree, degree), scale) for degree in degrees))


@cache
def decaying_amplitude(order: Real, z: Real) -> Real:
    """sqrt(2 z / pi) exp(z) K_order(z), as a Kummer function (DLMF 10.39.6)."""
    with mp.workprec(100):  # ample, and mpmath is slow here
        return (2 * z) ** (order + 0.5) * mp.hyperu(order + 0.5, 2 * order + 1, 2 * z)
