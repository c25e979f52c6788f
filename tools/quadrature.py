"""Gauss rules and Chebyshev series in mpmath."""

from collections.abc import Callable, Sequence

import numpy as np
from mpmath import mp

from tools.fitting import Real

_NEWTON_STEPS = 3


def gauss_rule(moment: Callable[[int], Real], count: int) -> list[tuple[Real, Real]]:
    """The nodes and weights for a positive measure, from its moments by Chebyshev's algorithm (DLMF 3.5(v))."""
    with mp.workprec(200 + 8 * count):
        below, row = [mp.zero] * (2 * count), [mp.mpf(moment(k)) for k in range(2 * count)]
        centres, gains = [row[1] / row[0]], [row[0]]
        for k in range(1, count):
            inner = [row[j + 1] - centres[-1] * row[j] - gains[-1] * below[j] for j in range(k, 2 * count - k)]
            below, row = row, [mp.zero] * k + inner
            centres.append(row[k + 1] / row[k] - below[k] / below[k - 1])
            gains.append(row[k] / below[k - 1])
        jacobi = np.diag(np.array(centres, float)) + np.diag(np.sqrt(np.array(gains[1:], float)), -1)
        return [_refined(mp.mpf(guess), centres, gains) for guess in np.linalg.eigvalsh(jacobi)]


def _refined(x: Real, centres: Sequence[Real], gains: Sequence[Real]) -> tuple[Real, Real]:
    for _ in range(_NEWTON_STEPS):
        below, value, slope_below, slope = mp.zero, mp.one, mp.zero, mp.zero
        for centre, gain in zip(centres, gains):
            slope_below, slope = slope, value + (x - centre) * slope - gain * slope_below
            below, value = value, (x - centre) * value - gain * below
        x -= value / slope
    return x, mp.fprod(gains) / (below * slope)


def chebyshev_series(f: Callable[[Real], Real], count: int) -> list[Real]:
    """The first coefficients of f on [-1, 1], which must have fallen far below a rounding by twice that count."""
    angles = [mp.mpf(2 * i + 1) / (4 * count) for i in range(2 * count)]
    values = [f(mp.cospi(angle)) for angle in angles]
    return [mp.fdot(values, [mp.cospi(j * a) for a in angles]) / (count if j else 2 * count) for j in range(count)]
