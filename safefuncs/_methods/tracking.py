"""A solution of a linear two-term system, carried with the covariance of its rounding errors.

The covariance moves with the system's own matrix, so it grows where the solution is recessive and nowhere else.
A bound through absolute values would grow exponentially wherever the solution oscillates.
"""

from collections.abc import Sequence
from typing import NamedTuple

import jax.numpy as jnp
from jax import Array

from safefuncs._core.complex_plane import squared_modulus
from safefuncs._core.exponentials import binary_exponent, power_of_two
from safefuncs._core.jet import Jet, largest

Matrix = Sequence[Sequence[Jet]]


class Tracked(NamedTuple):
    """(first, second) 2^exponent. Each term of a jet has its own variances, in units of (eps 2^exponent)^2."""

    first: Jet
    second: Jet
    exponent: Array
    first_variance: Jet
    covariance: Jet
    second_variance: Jet

    @classmethod
    def of(cls, first: Jet, second: Jet, exponent: Array, errors: tuple[Jet, Jet]) -> "Tracked":
        return cls(first, second, exponent, _squares(errors[0]), first * 0.0, _squares(errors[1]))

    @property
    def error(self) -> Jet:
        """That of `first`. A term also inherits the relative error of those below it, which the variances leave out."""
        inherited = jnp.zeros_like(self.exponent)
        for power in self.first.support[:-1]:
            variance = self.first_variance[power] + self.second_variance[power]
            square = squared_modulus(self.first[power]) + squared_modulus(self.second[power])
            inherited = jnp.maximum(inherited, jnp.where(square > 0, variance / square, 0))
        return self.first_variance.map(jnp.sqrt) + abs(self.first) * jnp.sqrt(inherited)

    def advanced(self, matrix: Matrix, sizes: Matrix, added: bool = False) -> "Tracked":
        """After one step, or with its result `added`. `sizes` holds each entry's error, in units of eps."""
        state = self.first, self.second
        new = [a * self.first + b * self.second for a, b in matrix]
        new = [change + old for change, old in zip(new, state)] if added else new
        shift = binary_exponent(largest(*new))
        unit = power_of_two(-shift)
        fresh = [_squares((a * abs(self.first) + b * abs(self.second)) * unit) for a, b in sizes]
        (a, b), (c, d) = ([(matrix[i][j].value + float(added and i == j)) * unit for j in (0, 1)] for i in (0, 1))

        def variance(left: Array, right: Array, local: Jet) -> Jet:
            cross = self.covariance * (2 * left * jnp.conj(right))
            cross = Jet(cross.support, {power: term.real for power, term in cross.terms.items()})
            spread = self.first_variance * squared_modulus(left) + self.second_variance * squared_modulus(right)
            return abs(spread + cross) + local

        covariance = self.first_variance * (a * jnp.conj(c)) + self.second_variance * (b * jnp.conj(d))
        covariance += self.covariance * (a * jnp.conj(d)) + self.covariance.map(jnp.conj) * (b * jnp.conj(c))
        variances = variance(a, b, fresh[0]), covariance, variance(c, d, fresh[1])
        return Tracked(new[0] * unit, new[1] * unit, self.exponent + shift, *variances)


def _squares(jet: Jet) -> Jet:
    return Jet(jet.support, {power: term * term for power, term in jet.terms.items()})
