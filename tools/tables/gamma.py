"""Fits of gammaln(1 + x), and log(2) in two parts."""

from typing import Any

from mpmath import mp

from safefuncs._core.series import ByPrecision
from tools.fitting import Real, fit

TARGET = "safefuncs/_gamma/gamma_tables.py"
GAMMALN1P_LINE = (1.75, 0.625)
SMALL_BINOMIAL_BELOW = 0.5


def tables() -> dict[str, Any]:
    def divisor(x: Real) -> Real:
        return x * (x - 1) / mp.loggamma(1 + x)

    def correction(x: Real) -> Real:
        return divisor(x) - GAMMALN1P_LINE[0] - GAMMALN1P_LINE[1] * x

    def over_x(x: Real) -> Real:
        return mp.loggamma(1 + x) / x

    short_log_two = mp.nint(mp.log(2) * 2**16) / 2**16  # its product with a small integer is exact
    root = mp.findroot(mp.digamma, 1.46)
    return {
        "DIGAMMA_ABOUT_ROOT": [(-1) ** k * mp.zeta(k, root) for k in range(2, 28)],
        "LOG_TWO": (short_log_two, mp.log(2) - short_log_two),
        "GAMMALN1P_LINE": GAMMALN1P_LINE,
        "GAMMALN1P_CORRECTION": ByPrecision(*(fit(correction, -0.5, 2, pair, divisor) for pair in [(4, 4), (9, 8)])),
        "SMALL_BINOMIAL_BELOW": SMALL_BINOMIAL_BELOW,
        # Only its slope is used, which takes a closer fit than a value does.
        "GAMMALN1P_OVER_X": ByPrecision(*(fit(over_x, 0, SMALL_BINOMIAL_BELOW, pair) for pair in [(3, 3), (6, 6)])),
    }
