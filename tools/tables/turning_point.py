"""Taylor coefficients, in s = log(z / v), of Olver's uniform expansion of J_v(z) (DLMF 10.20.4, 10.20.10, 10.20.11).

The closed forms cancel at s = 0, so the coefficients are Cauchy's integrals round |s| = 1. They converge for |s| < pi.
"""

from typing import Any

from mpmath import mp

from safefuncs._bessel.real_order.amplitude import debye_polynomial
from tools.fitting import Real
from tools.tables.airy import u, v

TARGET = "safefuncs/_bessel/cylinder/turning_point_tables.py"

TERMS, POWERS, NODES = 6, 44, 128


def functions(s: Real) -> list[Real]:
    """zeta / s, then A_k and B_k, each times the leading factor."""
    root = mp.sqrt(-mp.expm1(2 * s))
    xi = mp.log1p(root) - s - root
    root_zeta = root * mp.cbrt(1.5 * xi / root**3)
    leading = mp.sqrt(2 * root_zeta / root)
    debye = [
        mp.fsum(c.numerator / root ** (k + 2 * j) / c.denominator for j, c in enumerate(debye_polynomial(k)))
        for k in range(2 * TERMS)
    ]
    even = [mp.fsum(v(j) * debye[2 * k - j] / xi**j for j in range(2 * k + 1)) for k in range(TERMS)]
    odd = [-mp.fsum(u(j) * debye[2 * k + 1 - j] / xi**j for j in range(2 * k + 2)) / root_zeta for k in range(TERMS)]
    return [root_zeta**2 / s, *(leading * each for each in even + odd)]


def tables() -> dict[str, Any]:
    points = [mp.expjpi(mp.mpf(2 * i + 1) / NODES) for i in range(NODES // 2)]  # the rest are their conjugates
    columns = list(zip(*map(functions, points)))
    turns = [[s**-m for s in points] for m in range(POWERS)]
    return {"OLVER": [[2 * mp.fdot(column, turn).real / NODES for column in columns] for turn in turns]}
