"""A tail that is one special function g of the shapes and z = y / scale, with all its partials from one pass.

By Leibniz's rule, the partial of order i in y and k in the scale is

    (-1)^k scale^(-i - k) times the sum over j of C(k, j) (i + j)_(k - j) z^j g^(i + j)(z).

A term c log(z) in g adds nothing to it if i and k are both positive, but only by cancellation. Those partials take the
slope of g less c / z, from power_tails.py.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from itertools import chain
from math import comb, prod
from typing import cast

import jax.numpy as jnp
from jax import Array

from safefuncs._core.elementwise import DECLARED
from safefuncs._core.jet import Jet, powers_up_to
from safefuncs._core.strong_zero import times
from safefuncs._core.tower import Orders, Tower, Wanted
from safefuncs._densities.position import Position
from safefuncs._densities.power_tails import Remainder


@dataclass(frozen=True)
class SpecialTail:
    """The formula `function(*shapes, z)`, for a public function that is a tower."""

    function: Callable[..., Array]
    remainder: Remainder | None = None

    def __call__(self, at: Position, *shapes: Array) -> Array:
        return self.function(*shapes, at.z)

    @property
    def tower(self) -> Tower:
        return cast(Tower, DECLARED[self.function].tower)

    def partials(self, wanted: Wanted, at: Position, *shapes: Array) -> list[Array]:
        """Partials in (y, *shapes, scale)."""
        z, per_scale = at.z, 1 / at.scale
        args = DECLARED[self.function].all_arguments((*shapes, z), {})
        unused = (0,) * (len(args) - len(shapes) - 1)
        needs = {orders: [(*orders[1:-1], m, *unused) for m in _weights(orders)] for orders in wanted}
        found = self.tower.partials(set(chain(*needs.values())), *args)
        sums = {orders: _weighted(orders, z, [found[need] for need in needs[orders]]) for orders in wanted}
        for orders, (holds, mixed) in self._mixed(wanted, z, shapes).items():
            sums[orders] = jnp.where(holds & jnp.isfinite(mixed), mixed, sums[orders])
        return [reduce(times, [per_scale] * (orders[0] + orders[-1]), sums[orders]) for orders in wanted]

    def _mixed(self, wanted: Wanted, z: Array, shapes: tuple[Array, ...]) -> dict[Orders, tuple[Array, Array]]:
        """Where the remainder holds, and the sums from it."""
        needs = {o: [(m - 1, *o[1:-1]) for m in _weights(o)] for o in wanted if o[0] and o[-1]}
        if not (needs and self.remainder):
            return {}
        support, step = powers_up_to(*chain(*needs.values())), jnp.maximum(abs(z), 1)  # so that no term underflows
        variables = (Jet.variable(support, i, shape) for i, shape in enumerate(shapes, 1))
        holds, slope = self.remainder(Jet.linear(support, z, step), *variables)

        def total(orders: Orders) -> Array:
            in_steps = _weighted(orders, jnp.clip(z, -1, 1), list(map(slope.partial, needs[orders])))
            return reduce(times, [1 / step] * (orders[0] - 1), in_steps)

        return {orders: (holds, total(orders)) for orders in needs}


def _weights(orders: Orders) -> dict[int, float]:
    """The coefficient of each derivative of g that the sum has."""
    i, *_, k = orders
    weights = {i + j: (-1.0) ** k * comb(k, j) * prod(range(i + j, i + k)) for j in range(k + 1)}
    return {m: weight for m, weight in weights.items() if weight}


def _weighted(orders: Orders, z: Array, derivatives: list[Array]) -> Array:
    """The sum, by Horner's rule, since a power of z can overflow where a term does not."""
    weights = _weights(orders)
    terms = [weight * derivative for weight, derivative in zip(weights.values(), derivatives)]
    total = reduce(lambda total, term: term + times(z, total), reversed(terms))
    return total if orders[0] in weights else times(z, total)
