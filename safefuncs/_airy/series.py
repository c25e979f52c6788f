"""What the real and the complex Airy kernels share: the two power series, and the differential equation y'' = z y."""

from fractions import Fraction
from math import prod
from typing import Any

from jax import Array

from safefuncs._core.series import ByPrecision
from safefuncs._methods.removable_series import SeriesFamily

SERIES_BELOW = ByPrecision(11.0, 22.0)  # in |xi|, where exp(-2 xi) is far below a rounding

# In z^3: f, g / z, f' / z^2 and g' of DLMF 9.4.1 to 9.4.4 are this with offsets -1, 1, 2 and -2, the third halved.
_SERIES = SeriesFamily(lambda m, offset: Fraction(1, prod(3 * j * (3 * j + offset) for j in range(1, m + 1))))


def series_nth(offset: int, k: int, cube: Array, xi_below: float) -> Array:
    """The k-th derivative of one of the series in z^3."""
    return _SERIES(cube, 2.25 * xi_below**2, offset, order=k)


def solution_derivatives(k: int, z: Any, value: Any, slope: Any) -> list[Any]:
    """Derivatives 0 to k of a solution, or at least to 1. Any common factor of the first two carries over."""
    found = [value, slope]
    for n in range(k - 1):
        found.append(z * found[n] + n * found[n - 1] if n else z * value)
    return found
