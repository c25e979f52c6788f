"""A function near one point, held in factors that cannot overflow.

A jet may count a variable in steps smaller than 1, where its plain derivatives would overflow and their product with
the function would not. The steps are divided out last.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import log

import jax.numpy as jnp
from jax import Array

from safefuncs._core.complex_plane import by_parts, is_complex, turn
from safefuncs._core.double_word import rounded, two_sum
from safefuncs._core.jet import Jet, Number, select, where
from safefuncs._core.logarithms import log_positive
from safefuncs._core.strong_zero import times
from safefuncs._methods.split_exponentials import computed_turn, times_exp

Steps = Sequence[tuple[Array, int]]  # the step of each variable, at most 1, and the derivatives taken in it


@dataclass(frozen=True)
class ScaledJet:
    """scale * factor * exp(exponent + x_multiple * x). The last term stands apart so that it can cancel exactly.

    Any part may be complex. The phase of the last term is then exact too, however large x is.
    """

    scale: Number
    factor: Jet
    exponent: Jet
    x_multiple: Number

    def where(self, condition: Array, other: "ScaledJet") -> "ScaledJet":
        dtype = other.factor.value.real.dtype
        return ScaledJet(
            select(condition, self.scale, other.scale, dtype),
            where(condition, self.factor, other.factor),
            where(condition, self.exponent, other.exponent),
            select(condition, self.x_multiple, other.x_multiple, dtype),
        )

    def times_exp(self, multiple: Number) -> "ScaledJet":
        """This times exp(multiple x)."""
        return replace(self, x_multiple=self.x_multiple + multiple)

    def __mul__(self, factor: Jet) -> "ScaledJet":
        return replace(self, factor=self.factor * factor)

    def log(self, x: Jet) -> Jet:
        """The log, for a positive scale and factor."""
        return self.factor.log(log_positive(self.scale * self.factor.value)) + self.exponent + x * self.x_multiple

    def partial(self, x: Jet, steps: Steps) -> Array:
        """The highest derivative that the jets hold."""
        linear = x * self.x_multiple
        size, lost = two_sum(rounded(self.exponent.value.real), rounded(linear.value.real))
        shape = self.factor * (self.exponent + linear).relative_exp()
        scale = self.scale * jnp.where(abs(lost) < 0.5, 1 + lost, 1)
        mantissa = shape.partial() * scale
        if is_complex(linear.value):
            mantissa = times(mantissa, computed_turn(self.exponent.value.imag) * turn(linear.value.imag))
        return times_exp_per_unit(mantissa, size, steps)


def times_exp_per_unit(mantissa: Array, exponent: Array, steps: Steps) -> Array:
    """mantissa exp(exponent), over each step to its power, without overflowing or underflowing on the way."""
    moderate = abs(exponent) < log(jnp.finfo(exponent.dtype).max) / 3
    for step, count in steps:
        if count:
            exponent = exponent - jnp.where(moderate, 0, count * log_positive(step))
    remaining = [(jnp.where(moderate, step, 1), count) for step, count in steps]
    return by_parts(lambda part: per_unit(part, remaining), times_exp(mantissa, exponent))


def per_unit(partial: Array, steps: Steps) -> Array:
    """A derivative that was taken in these steps, as the plain derivative."""
    for step, count in steps:
        for _ in range(count):
            partial = rounded(partial / step)
    return partial
