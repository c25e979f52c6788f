"""The complete elliptic integrals as P(p) - log(p) Q(p), for p = 1 - m in (0, 1] (DLMF 19.12.1, 19.12.2)."""

from collections.abc import Callable
from typing import Any

from mpmath import mp

from safefuncs._core.series import ByPrecision
from tools.fitting import Real, least_squares

TARGET = "safefuncs/_elliptic/complete_tables.py"

_NODES, _PASSES = 160, 6


def _fit(target: Callable[[Real], Real], limits: tuple[Real, Real], degree: int) -> list[list[Real]]:
    """P and Q, which take their exact values at p = 0."""
    nodes = [mp.sinpi(mp.mpf(2 * i + 1) / (4 * _NODES)) ** 4 for i in range(_NODES)]
    values = [target(p) - limits[0] + mp.log(p) * limits[1] for p in nodes]
    columns = [[p**j for p in nodes] for j in range(1, degree + 1)]
    columns += [[-mp.log(p) * p**j for p in nodes] for j in range(1, degree + 1)]
    weights = [mp.one] * _NODES
    for _ in range(_PASSES):
        solution = least_squares(columns, values, weights)
        weights = [w * abs(mp.fdot(solution, row) - v) for w, row, v in zip(weights, zip(*columns), values)]
    return [[limits[0], *solution[:degree]], [limits[1], *solution[degree:]]]


def _of_cos(p: Real) -> Real:
    return (mp.ellipe(1 - p) - p * mp.ellipk(1 - p)) / (1 - p)


def _of_sin(p: Real) -> Real:
    return (mp.ellipk(1 - p) - mp.ellipe(1 - p)) / (1 - p)


def tables() -> dict[str, Any]:
    half = mp.mpf(0.5)
    integrals = {
        "FIRST": (lambda p: mp.ellipk(1 - p), (mp.log(4), half), (4, 10)),
        "SECOND": (lambda p: mp.ellipe(1 - p), (mp.one, mp.zero), (4, 10)),
        "OF_COS": (_of_cos, (mp.one, mp.zero), (5, 11)),
        "OF_SIN": (_of_sin, (mp.log(4) - 1, half), (5, 11)),
    }
    return {name: ByPrecision(*(_fit(f, at_0, n) for n in degrees)) for name, (f, at_0, degrees) in integrals.items()}
