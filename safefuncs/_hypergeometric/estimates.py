"""What a method returns: a jet in the parameters with an estimate of its error. Errors are in units of eps."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import factorial, log, pi
from typing import NamedTuple

import jax.numpy as jnp
from jax import Array

from safefuncs._core import accurate
from safefuncs._core.chain_rule import total
from safefuncs._core.complex_plane import is_complex, larger_part, stretched
from safefuncs._core.double_word import minus_product, split_constant
from safefuncs._core.exponentials import binary_exponent, power_of_two
from safefuncs._core.jet import Jet, Operand, largest, row, where
from safefuncs._core.trigonometry import sin_cos_pi, sine_nth
from safefuncs._gamma.differences import signed_gammaln_difference
from safefuncs._gamma.polygamma import gammaln_nth_positive
from safefuncs._hypergeometric.parameters import Parameter
from safefuncs._methods.split_exponentials import computed_turn

_LOG_TWO = log(2), 2.3190468138462996e-17
_FAR_OUT = 1e6  # an exponent that no series brings back into range


@dataclass(frozen=True)
class Weight:
    """factor exp(exponent). `size` adds up the sizes of the exponent's parts, and `rate` is its slope in log(x)."""

    factor: Jet
    exponent: Jet
    size: Jet
    rate: Operand = 0.0

    @classmethod
    def of(cls, factor: Jet) -> "Weight":
        return cls(factor, Jet(factor.support, {}), Jet(factor.support, {}))

    @classmethod
    def power(cls, power: Jet, logarithm: Array, pace: Operand = 1.0) -> "Weight":
        """exp(power logarithm), for a logarithm with this slope."""
        exponent = power * logarithm
        return cls(power.constant(1.0), exponent, abs(exponent), power * pace)

    @classmethod
    def exp(cls, like: Jet, x: Array, rate: Operand) -> "Weight":
        """exp(x) for an exact x."""
        return cls(like.constant(1.0), like.constant(0.0).with_value(x), like.constant(abs(x) * 2.0**-12), rate)

    def __mul__(self, other: "Weight") -> "Weight":
        exponent = self.exponent + other.exponent
        size = self.size + other.size + larger_part(exponent.value)
        return Weight(self.factor * other.factor, exponent, size, self.rate + other.rate)

    def where(self, condition: Array, other: "Weight") -> "Weight":
        """For two with the same rate."""
        pairs = (self.factor, other.factor), (self.exponent, other.exponent), (self.size, other.size)
        factor, exponent, size = (where(condition, *pair) for pair in pairs)
        return Weight(factor, exponent, size, self.rate)

    def inverse(self) -> "Weight":
        return Weight(1.0 / self.factor, -self.exponent, self.size, -self.rate)


class Estimate(NamedTuple):
    """value 2^exponent, with its slope in log(x) and its error in the same unit."""

    value: Jet
    slope: Jet
    error: Jet
    exponent: Array

    def scaled(self, factor: Array, shift: Array) -> "Estimate":
        return Estimate(self.value * factor, self.slope * factor, self.error * abs(factor), self.exponent + shift)

    def normalised(self) -> "Estimate":
        size = largest(self.value, self.error)
        shift = binary_exponent(size)
        return self.scaled(power_of_two(-shift), jnp.where(size == 0, -4 * _FAR_OUT, shift))

    def plus(self, other: "Estimate") -> "Estimate":
        parts = self.normalised(), other.normalised()
        top = jnp.maximum(parts[0].exponent, parts[1].exponent)
        a, b = (part.scaled(power_of_two(part.exponent - top), top - part.exponent) for part in parts)
        return Estimate(a.value + b.value, a.slope + b.slope, a.error + b.error, top)

    def times(self, weight: Weight) -> "Estimate":
        exponent, size = weight.exponent.term(self.value.support[0]), weight.size.value
        whole, mantissa = _split_exp(jnp.asarray(exponent.real, self.exponent.dtype))
        if is_complex(exponent):
            mantissa = stretched(computed_turn(exponent.imag), mantissa)
        # However rough a huge exponent is, the result is out of range. Only its sign still counts.
        eps = float(jnp.finfo(whole.dtype).eps)
        roughness = jnp.where(eps**0.5 * size < abs(exponent.real), jnp.minimum(size, 1e-3 / eps), size)
        factor, bound = weight.factor * weight.exponent.relative_exp(), abs(weight.factor) * weight.size.relative_exp()
        error = (self.error + abs(self.value) * (1 + 0.5 * roughness)) * bound
        product = Estimate(self.value * factor, (self.slope + self.value * weight.rate) * factor, error, self.exponent)
        return product.scaled(mantissa, whole)

    def valid(self, condition: Array) -> "Estimate":
        return self._replace(error=self.error.with_value(jnp.where(condition, self.error.value, jnp.inf)))

    def paced(self, pace: Array | float) -> "Estimate":
        """For a series whose variable has this slope in the function's, both in logarithms."""
        return self._replace(slope=self.slope * pace)

    def row(self, index: int) -> "Estimate":
        return Estimate(row(self.value, index), row(self.slope, index), row(self.error, index), self.exponent[index])


def _split_exp(x: Array) -> tuple[Array, Array]:
    """A whole n and an m with exp(x) = m 2^n."""
    x = jnp.clip(x, -_FAR_OUT, _FAR_OUT)
    whole, (head, tail) = jnp.rint(x * (1 / log(2))), split_constant(*_LOG_TWO, x)
    return whole, accurate.exp(minus_product(x, whole, jnp.full_like(x, head)) - whole * tail)


def sine_over_pi(z: Parameter, quarter_turns: int = 0) -> Jet:
    """sin(pi z + quarter_turns pi / 2) / pi."""
    sin, cos = sin_cos_pi(z.value, z.low)
    return z.jet.apply(lambda k, _: sine_nth(k + quarter_turns, sin, cos) * pi ** (k - 1))


def reciprocal_gammas(args: Sequence[Parameter], reflected: Sequence[Array] | None = None) -> list[Weight]:
    """1 / Gamma of each. Below 1/2, or where `reflected`, the factor is the sine that holds the zeros (DLMF 5.5.3)."""
    like = total([jnp.zeros_like(arg.value) for arg in args])
    z = Parameter.stacked(args, like)
    mirror = z.value < 0.5 if reflected is None else jnp.stack([each | (like != 0) for each in reflected])
    logarithm = where(mirror, 1.0 - z.jet, z.jet).apply(gammaln_nth_positive)
    factor, exponent = where(mirror, sine_over_pi(z), 1.0), where(mirror, logarithm, -logarithm)
    return [Weight(row(factor, i), row(exponent, i), abs(row(exponent, i)) * 1.5 + 2.0) for i in range(len(args))]


def gamma_ratio(top: Parameter, bottom: Parameter) -> Weight:
    """Gamma(top) / Gamma(bottom), for both at least 1/2. Where they move together, nothing cancels."""
    step = (top - bottom).value
    together = top.jet.apply(lambda k, _: signed_gammaln_difference(k, bottom.value, step))
    logs = [gammaln_nth_positive(k + 1, bottom.value) / factorial(k + 1) for k in range(sum(top.jet.orders))]
    moved, own = (each.jet.substitute(0.0, lambda k: logs[k - 1]) for each in (top, bottom))
    return Weight(top.jet.constant(1.0), together + (moved - own), (abs(together) + abs(moved - own)) * 1.5)
