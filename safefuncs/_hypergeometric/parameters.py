"""Parameters in two floats. A difference such as c - a may be beside a pole of Gamma, where its rounding would show."""

from collections.abc import Sequence
from dataclasses import dataclass

import jax.numpy as jnp
from jax import Array

from safefuncs._core.double_word import rounded, two_sum
from safefuncs._core.jet import Jet, Number, stacked, where


@dataclass(frozen=True)
class Parameter:
    jet: Jet
    low: Array

    @classmethod
    def of(cls, jet: Jet) -> "Parameter":
        return cls(jet, jnp.zeros_like(jet.value))

    @classmethod
    def stacked(cls, parameters: Sequence["Parameter"], like: Array) -> "Parameter":
        """Along a new first axis. `like` is 0, in the shape of each."""
        return cls(
            stacked([each.jet for each in parameters], like), jnp.stack([each.low + like for each in parameters])
        )

    @property
    def value(self) -> Array:
        return self.jet.value

    @property
    def is_pole(self) -> Array:
        """Whether it is 0, -1, -2 and so on."""
        return (self.value <= 0) & (self.value == jnp.rint(self.value)) & (self.low == 0)

    @property
    def ends_series(self) -> Array:
        """Whether it is such a number, and is not being varied."""
        result = self.is_pole
        for slope in self.jet.offset().terms.values():
            result &= slope == 0
        return result

    def at(self, k: Number) -> Jet:
        """The parameter plus k."""
        return self.jet.with_value(rounded(self.value + k) + self.low)

    def where(self, condition: Array, other: "Parameter") -> "Parameter":
        return Parameter(where(condition, self.jet, other.jet), jnp.where(condition, self.low, other.low))

    def __add__(self, other: "Parameter | Number") -> "Parameter":
        if not isinstance(other, Parameter):
            other = Parameter.of(self.jet.constant(other))
        high, lost = two_sum(self.value, other.value)
        high, low = two_sum(high, lost + (self.low + other.low))
        return Parameter((self.jet + other.jet).with_value(high), low)

    def __neg__(self) -> "Parameter":
        return Parameter(-self.jet, -self.low)

    def __sub__(self, other: "Parameter | Number") -> "Parameter":
        return self + -other

    def __rsub__(self, other: Number) -> "Parameter":
        return -self + other
