"""Continued fractions of fixed depth, summed from the bottom up. A kernel supplies only the terms.

The evaluators take rest = numerator(n) / (denominator(n) + rest) for each level n in turn, from the deepest.
Summing upwards keeps the derivative in a parameter at which a numerator vanishes and the fraction ends early.
"""

from collections.abc import Callable
from typing import TypeVar

from jax import Array

from safefuncs._core.jet import Jet, Number
from safefuncs._methods.recurrences import recur_jets

T = TypeVar("T", Array, Jet)
Term = Callable[[Number], T]


def continued_fraction(
    numerator: Term[Jet], denominator: Term[Jet], start: Jet, levels: range, like: Array, looped: bool | None = None
) -> Jet:
    """The last rest. `like` and `looped` are as in `recur_jets`."""
    return continued_fraction_of_pairs(lambda n: (numerator(n), denominator(n)), start, levels, like, looped)


def continued_fraction_of_pairs(
    terms: Callable[[Number], tuple[Jet, Jet]], start: Jet, levels: range, like: Array, looped: bool | None = None
) -> Jet:
    """The same, for a numerator and a denominator that share their work."""

    def step(n: Number, rest: Jet) -> list[Jet]:
        numerator, denominator = terms(n)
        below = rest + denominator  # unrolled, the chain must always be the left operand, or XLA does not fuse it
        return [(1 / below) * numerator if isinstance(n, float) else numerator / below]

    return recur_jets(step, [start], levels, like, looped)[0]


def continued_fraction_as_ratio(
    numerator: Term[T], denominator: Term[T], start: tuple[T, T], levels: range
) -> tuple[T, T]:
    """The same, unrolled, with each rest held as top / bottom.

    No division waits for another, which is faster for a value alone. The two grow like the product of the
    denominators, so the caller scales each level to keep those near 1.
    """
    top, bottom = start
    for n in map(float, levels):
        top, bottom = numerator(n) * bottom, denominator(n) * bottom + top
    return top, bottom
