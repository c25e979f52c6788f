"""Quadrature rules for the saddle-point integrals of I_v and K_v.

A node is its weight and the numbers that multiply w and v in the integrand's exponent. Each rule is the
shortest that keeps its truncation error under a rounding through the third derivative. The long line, for higher
derivatives in v, reaches down to x = 1/16.
"""

from typing import Any

from mpmath import mp

from safefuncs._core.series import ByPrecision
from tools.fitting import Real

TARGET = "safefuncs/_bessel/real_order/real_order_tables.py"

Nodes = list[tuple[Real, ...]]


def gauss_legendre(count: int) -> list[tuple[Real, Real]]:
    """Nodes and weights on [0, 1]."""
    nodes, weights = mp.gauss_quadrature(count, "legendre01")
    return sorted(zip(nodes, weights))


def arc(count: int) -> Nodes:
    return [(weight, 1 - mp.cospi(t), t - mp.sinpi(t) / mp.pi) for t, weight in gauss_legendre(count)]


def ray(count: int, length: float) -> Nodes:
    """The map s = length t (1 + 2 t) / 3 crowds the nodes towards 0, where the integrand peaks."""
    mapped = [(length * t * (1 + 2 * t) / 3, length * weight * (1 + 4 * t) / 3) for t, weight in gauss_legendre(count)]
    return [(weight / mp.pi, mp.cosh(s) + 1, mp.sinh(s) + s) for s, weight in mapped]


def line(count: int, step: float, stretch: float) -> Nodes:
    """The trapezoid rule in t, for s = t + stretch t^3."""
    ts = [mp.mpf(step) * j for j in range(count)]
    mapped = [(t + stretch * t**3, step * (1 + 3 * stretch * t**2) / (1 if t else 2)) for t in ts]
    return [(weight, mp.cosh(s) - 1, mp.sinh(s) - s, mp.expm1(-s) + s, s) for s, weight in mapped]


def tables() -> dict[str, Any]:
    return {
        "ARC": ByPrecision(arc(20), arc(38)),
        "RAY": ByPrecision(ray(20, 3.4), ray(38, 4.0)),
        "LINE": ByPrecision(line(24, 0.165, 0.04), line(50, 0.092, 0.03)),
        "LONG_LINE": ByPrecision(line(44, 0.22, 0.003), line(90, 0.12, 0.0018)),
    }
