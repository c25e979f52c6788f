"""Fits for the Bessel functions of the second kind of order 0 and 1."""

from functools import partial
from typing import Any

from mpmath import mp

from safefuncs._core.series import ByPrecision
from tools.fitting import Real, both_precisions, decaying_amplitude
from tools.quadrature import chebyshev_series
from tools.tables.bessel_fixed import HANKEL_FROM

TARGET = "safefuncs/_bessel/fixed_order/second_kind_tables.py"


def regular_part(order: int, u: Real) -> Real:
    """Y less its logarithm and its pole, over x^order, in u = 2 (x / HANKEL_FROM)^2 - 1."""
    x = HANKEL_FROM * mp.sqrt((1 + u) / 2)
    with mp.workprec(100):
        return (mp.bessely(order, x) - 2 / mp.pi * (mp.log(x) * mp.besselj(order, x) - order / x)) / x**order


def amplitude(order: int, t: Real) -> Real:
    """sqrt(x) exp(x) K less 5 / 4, which damps the rounding errors of the fit, in t = 1 / x."""
    return mp.sqrt(mp.pi / 2) * decaying_amplitude(order, 1 / t) - 1.25


def tables() -> dict[str, Any]:
    regular = [chebyshev_series(partial(regular_part, order), 18) for order in (0, 1)]
    return {
        "REGULAR_PART": [ByPrecision(series[:12], series) for series in regular],
        "AMPLITUDE": [both_precisions(partial(amplitude, order), 1, (3, 8), lambda t: 1) for order in (0, 1)],
    }
