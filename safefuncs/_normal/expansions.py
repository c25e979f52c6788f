"""Chebyshev expansions (DLMF 3.11(ii)), built at trace time from values in mpmath.

The high derivatives of the Mills ratio, of its logarithm and of Dawson's integral fall like a power of t, and their
recurrences lose most of their digits there. So the recurrence runs once, with digits to spare, at Chebyshev nodes,
and the kernel sums an expansion of the derivative itself. On a half-line, u = (t - start - 4) / (t - start + 4).
"""

from collections.abc import Callable
from math import log10
from typing import Any

import jax.numpy as jnp
import numpy as np
from jax import Array

from safefuncs._core.double_word import rounded
from safefuncs._core.series import clenshaw

Precise = Any  # an mpmath number, whose `context` has its functions and its precision

_MIDDLE = 4  # the distance from the start of a half-line at which u = 0
_DIGITS = 40


class Chebyshev:
    """A function of about unit size on [-1, 1], which involves a derivative of the given order."""

    def __init__(self, f: Callable[[Precise], Precise], order: int) -> None:
        from mpmath import MPContext

        mp, size = MPContext(), max(128, 1 << (3 * order).bit_length())
        mp.dps = _DIGITS
        cosines = [mp.cospi(mp.mpf(j) / (2 * size)) for j in range(4 * size)]
        values = [f(u) for u in cosines[1 : 2 * size : 2]]
        sums = (mp.fdot(values, [cosines[j * i % (4 * size)] for i in range(1, 2 * size, 2)]) for j in range(size))
        self.coefficients = [float(total) * ((2 if j else 1) / size) for j, total in enumerate(sums)]

    def __call__(self, u: Array) -> Array:
        negligible = float(jnp.finfo(u.dtype).eps) / 8
        length = 1 + max(j for j, c in enumerate(self.coefficients) if abs(c) > negligible)
        return clenshaw(self.coefficients[:length], u)


class PowerTail:
    """f(t) for t >= start, as (root / (t + shift))^power times a Chebyshev series of about unit size."""

    def __init__(self, f: Callable[[Precise], Precise], start: float, root: float, shift: float, power: int) -> None:
        self.start, self.power = start, power
        self.root, self.shift = float(np.float32(root)), float(np.float32(shift))

        def scaled(u: Precise) -> Precise:
            t = start + _MIDDLE * (1 + u) / (1 - u)
            with spare_digits(power, t):
                return f(t) * ((t + self.shift) / self.root) ** power

        self.series = Chebyshev(scaled, power)

    def __call__(self, t: Array) -> Array:
        u = 1 - 2 * _MIDDLE / (t + (_MIDDLE - self.start))
        return self.series(u) * rounded(self.root / (t + self.shift)) ** self.power


def spare_digits(steps: int, t: Precise) -> Any:
    """A precision that leaves enough after a recurrence that loses a factor of about t^2 in each step."""
    return t.context.workdps(_DIGITS + int(steps * (2 * log10(float(t) + 4) + 1)))


def precise_mills(t: Precise) -> Precise:
    return t.context.ncdf(-t) / t.context.npdf(t)
