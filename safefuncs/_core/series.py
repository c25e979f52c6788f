"""Polynomials, fitted rationals and Maclaurin series."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from itertools import count
from math import comb, perm
from typing import Generic, TypeVar

import jax.numpy as jnp
from jax import Array
from jax.typing import DTypeLike

T = TypeVar("T")

EULER = Fraction("0.57721566490153286060651209008240243104")

_TRUNCATION = Fraction(1, 16)  # of eps: the last term kept, relative to the largest
_NEGLIGIBLE_RUN = 4  # this many negligible terms in a row end a series that has gaps


@dataclass(frozen=True)
class ByPrecision(Generic[T]):
    """One choice for float32 and one for float64; calling it with an array picks."""

    single: T
    double: T

    def __call__(self, x: Array) -> T:
        return self.single if jnp.finfo(x.dtype).bits == 32 else self.double


@dataclass(frozen=True)
class Rational:
    """A ratio of polynomials, with coefficients in ascending powers."""

    numerator: tuple[float, ...]
    denominator: tuple[float, ...] = (1.0,)

    def __call__(self, x: Array) -> Array:
        top = horner(self.numerator, x)
        return top if self.denominator == (1.0,) else top / horner(self.denominator, x)


def horner(coefficients: Sequence[float | Array], x: Array) -> Array:
    """The polynomial with these coefficients, in ascending powers."""
    if len(coefficients) == 1:
        return coefficients[0] * jnp.ones_like(x)
    total = coefficients[-1] * x + coefficients[-2]
    for coefficient in reversed(coefficients[:-2]):
        total = total * x + coefficient
    return total


def horner_by_parity(coefficients: Sequence[float], x: Array) -> Array:
    """`horner`, at half the cost if the polynomial is even or odd."""
    if len(coefficients) > 1 and not any(coefficients[1::2]):
        return horner(coefficients[::2], x * x)
    if len(coefficients) > 1 and not any(coefficients[::2]):
        return x * horner(coefficients[1::2], x * x)
    return horner(coefficients, x)


def split_horner(coefficients: Sequence[float], x: Array) -> Array:
    """`horner` as two independent chains, which is faster for a long polynomial in a long kernel."""
    if len(coefficients) < 8:
        return horner(coefficients, x)
    square = x * x
    return horner(coefficients[::2], square) + x * horner(coefficients[1::2], square)


def clenshaw(coefficients: Sequence[float], u: Array) -> Array:
    """The Chebyshev series with these coefficients, for |u| <= 1 (DLMF 3.11.15)."""
    twice_u, current, previous = 2 * u, jnp.zeros_like(u), jnp.zeros_like(u)
    for coefficient in reversed(coefficients[1:]):
        current, previous = twice_u * current + (coefficient - previous), current
    return u * current + (coefficients[0] - previous)


class Maclaurin:
    """The series sum of coefficient(m) x^m, for exact coefficients, generated as far as a call needs."""

    def __init__(self, coefficient: Callable[[int], Fraction]) -> None:
        self.coefficient = cache(coefficient)
        self._terms = cache(self._truncate)

    def __call__(self, x: Array, radius: float, order: int = 0) -> Array:
        """The series differentiated `order` times, to the precision of x's dtype for |x| <= radius."""
        return horner_by_parity(self._terms(order, radius, x.dtype), x)

    def _truncate(self, order: int, radius: float, dtype: DTypeLike) -> tuple[float, ...]:
        tolerance = Fraction(float(jnp.finfo(dtype).eps)) * _TRUNCATION
        terms: list[Fraction] = []
        largest, length = Fraction(0), 0
        for m in count():
            terms.append(self.coefficient(m + order) * perm(m + order, order))
            size = abs(terms[-1]) * Fraction(radius) ** m
            largest = max(largest, size)
            if size > tolerance * largest:
                length = m + 1
            elif largest and m >= length + _NEGLIGIBLE_RUN:
                break
        return tuple(to_float(term, dtype) for term in terms[:length])


def to_float(number: Fraction | int | float, dtype: DTypeLike) -> float:
    """An exact constant as a Python float, which is infinite if the dtype cannot hold it."""
    largest = float(jnp.finfo(dtype).max)
    if number > largest or number < -largest:
        return float("inf") if number > 0 else float("-inf")
    return float(number)


@cache
def bernoulli(n: int) -> Fraction:
    """The Bernoulli number B_n, with B_1 = -1/2 (DLMF 24.5.3)."""
    if n == 0:
        return Fraction(1)
    if n > 1 and n % 2:
        return Fraction(0)
    return -sum((comb(n + 1, j) * bernoulli(j) for j in range(n)), Fraction(0)) / (n + 1)
