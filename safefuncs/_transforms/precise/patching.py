"""Where a formula's derivative must give way to a series, for one dtype and order, and which series.

1. The formula's derivative is run in mpmath with the dtype's number of bits, ever further from the point,
   until it is accurate for a whole octave. That is the switch-over radius, on each side.
2. The Taylor series about the point serves for as far as it converges fast, does not cancel, and agrees
   with the formula. At high orders that can fall short of the radius; series about further centres fill the gap.
"""

import warnings
from collections.abc import Callable
from functools import cache, partial
from math import perm
from typing import Any, NamedTuple

import jax
import numpy as np
from numpy.polynomial.polynomial import polyder, polyval

from safefuncs._core.series import to_float
from safefuncs._definitions.precision import IN_USE, mp
from safefuncs._transforms.formula import Formula
from safefuncs._transforms.precise.constants import intended
from safefuncs._transforms.precise.expansion import Function, defined_sides, diagnose, taylor
from safefuncs._transforms.precise.interpreter import PreciseFunction
from safefuncs._transforms.precise.operations import Real

_BITS = 512
_TERMS = {32: 32, 64: 56}  # by the dtype's width; the last `_TAIL` of them must be negligible
_TAIL = 8
_TRUNCATION = 1 / 32  # of eps
_CANCELLATION = 3  # the most by which a series' terms may add up to more than |g| + |x g'|
_PER_OCTAVE, _OCTAVES = 8, 10
_MARGIN = 1.5  # on the radius, since a back end's quotients and functions are not rounded as well as mpmath's
_MOST_PIECES = 8  # on each side
_POLYNOMIAL_REACH = 1024


class Piece(NamedTuple):
    """For low <= x <= high, a polynomial in (x - centre - centre_rest) * scale."""

    low: float
    high: float
    centre: float
    centre_rest: float
    scale: float
    coefficients: tuple[float, ...]


class _Series(NamedTuple):
    offset: Real  # of its centre from the point
    of_f: list[Real]
    of_derivative: list[Real]


class Singularity:
    """A formula and the point to be patched."""

    def __init__(self, formula: Formula, at: float, name: str) -> None:
        self.formula, self.at, self.name = formula, at, name
        self.f = self._precise(formula.f)
        self._taylor = cache(self._expand)
        with IN_USE:
            self.sides = defined_sides(self._about(0))
            self._taylor(_TERMS[32])

    def __call__(self, x: Real) -> Real:
        """The function with its singularity removed, at the working precision."""
        offset = x - intended(self.at)
        if not offset:
            offset = mp.ldexp(self.sides[-1], -mp.prec - 16)
        with mp.workprec(mp.prec + 8 * max(-mp.mag(offset), 0) if mp.isfinite(offset) else mp.prec):
            return self._about(0)(offset)

    def pieces(self, order: int, dtype: Any) -> list[Piece]:
        """The polynomials that replace the formula's derivative. Where two overlap, either will do."""
        info = np.finfo(dtype)
        derivative = self._precise(partial(self.formula.derivative, order))
        with IN_USE, mp.workprec(_BITS + 16 * order):
            terms = -(-(order + _TERMS[info.bits]) // 16) * 16  # so that neighbouring orders share a series
            central = _differentiate(0, self._taylor(terms), order, info)
            reaches = {side: self._reach(central, side, info) for side in self.sides}
            if not all(reaches.values()):
                raise ValueError(
                    f"removable: at {self.at}, {self.name} has an essential singularity: it differs from its series"
                )
            extents, outer = {-1: 0, 1: 0}, []
            for side, reach in reaches.items():
                error = cache(partial(self._formula_error, derivative, side, info))
                start = max(min(reaches.values()) / 4, reach / 16)  # the sides share a polynomial, and its length
                radius = _switch_over(error, start, tolerance=2.5 + 1.25 * order)
                extents[side] = min(reach, _MARGIN * radius)
                further, edge = self._continue(side, reach, radius, order, info)
                outer += further
                if error(edge) > 64 * (order + 1):
                    warnings.warn(
                        f"removable: derivative {order} of {self.name} is inaccurate in {info.dtype} "
                        f"just beyond {float(intended(self.at) + side * edge):.6g}, where the series end",
                        RuntimeWarning,
                        stacklevel=2,
                    )
            return [*outer, self._piece(central, -extents[-1], extents[1], info)]

    def _precise(self, f: Callable[..., Any]) -> PreciseFunction:
        with jax.enable_x64(True):  # whatever the dtype, so that Python's constants keep their digits
            return PreciseFunction("removable", f, np.float64, intended)

    def _about(self, centre: Real) -> Function:
        return lambda offset: self.f(intended(self.at) + centre + offset)

    def _expand(self, terms: int) -> list[Real]:
        scale = min(abs(self.at), 1) or 1
        series = taylor(self._about(0), terms, self.sides, scale) if self.sides else None
        if series is None:
            raise ValueError(f"removable: at {self.at}, {self.name} has {diagnose(self._about(0))}")
        return series

    def _formula_error(self, derivative: PreciseFunction, side: int, info: np.finfo, distance: Real) -> Real:
        """In about units of eps (|g| + |x g'|), when every operation is rounded to the dtype's precision."""
        with mp.workprec(info.nmant + 1):
            x = intended(self.at) + side * distance
            rounded = derivative(x)
        step = mp.ldexp(distance, -40)
        exact = derivative(x)
        if not mp.isfinite(exact) or rounded == exact:
            return mp.zero
        # The slope counts for less than its share, since it may vanish between two probes.
        size = abs(exact) + abs(x * (derivative(x + step) - exact) / step) / 3
        return abs(rounded - exact) / (float(info.eps) * size) if size > 0 and mp.isfinite(rounded) else mp.inf

    def _reach(self, series: _Series, side: int, info: np.finfo) -> Real:
        """How far from its centre a series is accurate in the dtype."""
        centre = intended(self.at) + series.offset
        reach = _well_behaved_reach(series.of_derivative, centre, side, float(info.eps))
        f = self._about(series.offset)

        def agrees(t: Real) -> bool:
            terms = [coefficient * t**m for m, coefficient in enumerate(series.of_f)]
            size = abs(mp.fsum(terms)) + abs(mp.fdot(terms, range(len(terms))))
            return bool(abs(mp.fsum(terms) - f(t)) <= float(info.eps) / 4 * size)

        for _ in range(12):
            agreed = next((j for j in range(8) if not agrees(side * reach * (j + 1) / 8)), 8)
            if agreed:
                return reach * agreed / 8
            reach /= 8
        return mp.zero

    def _continue(self, side: int, edge: Real, radius: Real, order: int, info: np.finfo) -> tuple[list[Piece], Real]:
        """Pieces from the edge of the central series out to the radius, and the distance that they get to."""
        pieces: list[Piece] = []
        stride = edge
        for _ in range(2 * _MOST_PIECES):
            if edge >= radius or len(pieces) == _MOST_PIECES:
                break
            stride = min(stride, (radius - edge) / 2)
            centre = float(info.dtype.type(intended(self.at) + side * (edge + stride)))
            offset = centre - intended(self.at)
            found = taylor(self._about(offset), order + _TERMS[info.bits], (-1, 1), stride)
            series = found and _differentiate(offset, found, order, info)
            if not series or self._reach(series, -side, info) < abs(offset) - edge:
                stride /= 2
                continue
            stride = self._reach(series, side, info)
            outer = min(abs(offset) + stride, radius)
            low, high = sorted([side * edge, side * outer])
            pieces.append(self._piece(series, low, high, info))
            edge = outer
        return pieces, min(edge, radius)

    def _piece(self, series: _Series, low: Real, high: Real, info: np.finfo) -> Piece:
        """The series for offsets from the point between `low` and `high`, without the terms that it does not need."""
        point = intended(self.at)
        radius = max(high - series.offset, series.offset - low)
        sizes = [abs(coefficient) * radius**m for m, coefficient in enumerate(series.of_derivative)]
        negligible = _TRUNCATION * float(info.eps) * max(sizes)
        length = 1 + max((m for m, size in enumerate(sizes) if size > negligible), default=0)
        unit = mp.ldexp(1, mp.mag(radius) - 1)  # scaling by a power of two is exact, and keeps the terms in range
        coefficients = (to_float(c * unit**m, info.dtype) for m, c in enumerate(series.of_derivative[:length]))
        centre = float(info.dtype.type(point + series.offset))
        rest = 0.0 if series.offset else float(point - centre)
        return Piece(float(point + low), float(point + high), centre, rest, float(1 / unit), tuple(coefficients))


def _differentiate(offset: Real, series: list[Real], order: int, info: np.finfo) -> _Series:
    return _Series(offset, series, [series[m + order] * perm(m + order, order) for m in range(_TERMS[info.bits])])


def _well_behaved_reach(series: list[Real], centre: Real, side: int, eps: float) -> Real:
    """The distance within which the tail is negligible and the terms do not cancel."""
    head = [(m, abs(c)) for m, c in enumerate(series[:-_TAIL]) if c]
    tail = [(m, abs(c)) for m, c in enumerate(series) if c and m >= len(series) - _TAIL]
    if not head:
        return mp.zero if tail else mp.mpf(_POLYNOMIAL_REACH * max(1, abs(centre)))
    with mp.workprec(53):
        reaches = [max(mp.root(_TRUNCATION * eps * kept / cut, m - j) for j, kept in head) for m, cut in tail]
        reach = min(reaches, default=mp.mpf(_POLYNOMIAL_REACH * max(1, abs(centre))))
        terms = [c * (side * reach) ** m for m, c in enumerate(series)]
        largest = max(map(abs, terms))
        scaled = np.array([float(term / largest) for term in terms])
    t = 2.0 ** (np.arange(-20 * _PER_OCTAVE, 1) / _PER_OCTAVE)
    lever = np.maximum(t, abs(float(side * centre / reach) + t))
    size = abs(polyval(t, scaled)) + lever * abs(polyval(t, polyder(scaled)))
    cancels = polyval(t, abs(scaled)) > _CANCELLATION * size
    return reach * t[max(int(cancels.argmax()) - 1, 0)] if cancels.any() else reach


def _switch_over(error: Callable[[Real], Real], start: Real, tolerance: float) -> Real:
    """The first distance from which the formula is within tolerance for an octave, or else nearly at its best."""
    # The odd factor keeps the probes off round numbers, where too few operations would have to round.
    distances = [start * 1.0123456789 * 2 ** (j / _PER_OCTAVE) for j in range(_PER_OCTAVE * _OCTAVES)]
    octaves = [distances[j : j + _PER_OCTAVE] for j in range(len(distances) - _PER_OCTAVE + 1)]
    for octave in octaves:
        if all(error(distance) <= tolerance for distance in reversed(octave)):
            return octave[0]
    worst = [max(map(error, octave)) for octave in octaves]
    return next(octave[0] for octave, size in zip(octaves, worst) if size <= 2 * min(worst))
