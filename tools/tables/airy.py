"""The amplitudes F and G of Ai and its slope: fits on the two half-lines, and Gauss rules for the plane.

With xi = 2 z^(3/2) / 3, they are the sums of (-1)^k u_k / xi^k and (-1)^k v_k / xi^k (DLMF 9.7.5, 9.7.6).
"""

from typing import Any

from mpmath import mp

from safefuncs._core.series import ByPrecision
from tools.fitting import Real, both_precisions, decaying_amplitude
from tools.quadrature import gauss_rule

TARGET = "safefuncs/_airy/airy_tables.py"

DECAY_FROM, WAVE_FROM = 1.0, 1.75  # in |x|


def u(k: int) -> Real:
    return mp.rf(2 * k + 1, 4 * k) / (mp.rf(k + 1, 2 * k) * 4**k * mp.mpf(216) ** k * mp.factorial(k))


def v(k: int) -> Real:
    return -u(k) * (6 * k + 1) / (6 * k - 1)


def poles(count: int, last: float) -> list[tuple[Real, ...]]:
    """F = 1 - sum a / (xi + s) and G = 1 + sum b / (xi + t), as rows s, a, t, b. Later nodes weigh too little."""
    rules = gauss_rule(lambda k: u(k + 1), count), gauss_rule(lambda k: -v(k + 1), count)
    return [(*first, *second) for first, second in zip(*rules) if first[0] < last][::-1]


def fits(order: Real) -> tuple[Any, ...]:
    """In t = 1 / xi: the amplitude less 1; and at i xi, in t^2, its real part less 1 and its imaginary part over t."""

    def wave(square: Real) -> Real:
        return decaying_amplitude(order, 1j / mp.sqrt(square))

    reach = 2.25 / WAVE_FROM**3
    return (
        both_precisions(lambda t: decaying_amplitude(order, 1 / t) - 1, 1.5 / DECAY_FROM**1.5, (3, 9), lambda t: 1),
        both_precisions(lambda w: wave(w).real - 1, reach, (3, 9), lambda w: 1),
        both_precisions(lambda w: wave(w).imag / mp.sqrt(w), reach, (3, 9), lambda w: 1 / mp.sqrt(w)),
    )


def tables() -> dict[str, Any]:
    return {
        "AT_ZERO": (mp.airyai(0), mp.airyai(0, derivative=1)),
        "DECAY_FROM": DECAY_FROM,
        "WAVE_FROM": WAVE_FROM,
        "AMPLITUDES": [fits(mp.mpf(thirds) / 3) for thirds in (1, 2)],
        "POLES": ByPrecision(poles(10, 8.5), poles(44, 18.5)),
    }
