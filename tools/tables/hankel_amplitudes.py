"""Hankel's amplitudes P and x Q (DLMF 10.17.3) for orders up to 3/2, as polynomials in two variables on [-1, 1]^2.

The variables are 2 (FROM / x)^2 - 1 and 2 (order / (3/2))^2 - 1. The polynomials are truncated Chebyshev series.
"""

from typing import Any

import numpy as np
from mpmath import mp

from safefuncs._core.series import ByPrecision
from tools.fitting import Real, decaying_amplitude

TARGET = "safefuncs/_bessel/cylinder/modest_order_tables.py"

FROM = 4.0
_ROWS, _COLUMNS = 28, 12


def _nodes(count: int) -> tuple[list[Real], Any, Any]:
    """The Chebyshev nodes, the matrix from values to coefficients, and that from coefficients to powers."""
    angles = [mp.mpf(2 * i + 1) / (2 * count) for i in range(count)]
    transform = mp.matrix([[mp.cospi(j * a) * (2 if j else 1) / count for a in angles] for j in range(count)])
    powers = [np.polynomial.chebyshev.cheb2poly(row).tolist() for row in np.eye(count)]
    return [mp.cospi(a) for a in angles], transform, mp.matrix([row + [0] * (count - len(row)) for row in powers])


def tables() -> dict[str, Any]:
    (us, down, to_u), (ss, across, to_s) = _nodes(_ROWS), _nodes(_COLUMNS)
    xs, orders = [FROM / mp.sqrt((1 + u) / 2) for u in us], [1.5 * mp.sqrt((1 + s) / 2) for s in ss]
    waves = [[decaying_amplitude(order, -1j * x) for order in orders] for x in xs]
    grids = [[w.real for w in row] for row in waves], [[w.imag * x for w in row] for row, x in zip(waves, xs)]

    def polynomial(grid: list[list[Real]], negligible: float) -> list[list[Real]]:
        kept = (down * mp.matrix(grid) * across.T).apply(lambda c: c if abs(c) > negligible else 0)
        rows = [np.trim_zeros(row, "b") for row in (to_u.T * kept * to_s).tolist()]
        return [row for row in rows if row]

    return {
        "FROM": FROM,
        "IN_PHASE": ByPrecision(polynomial(grids[0], 8e-9), polynomial(grids[0], 1.5e-17)),
        "IN_QUADRATURE": ByPrecision(polynomial(grids[1], 3e-8), polynomial(grids[1], 6e-17)),
    }
