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
from safefuncs._core.series import horner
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
        sums = {orders: _sum(orders, z, per_scale, [found[need] for need in needs[orders]]) for orders in wanted}
        for orders, (holds, mixed) in self._mixed(wanted, z, per_scale, shapes).items():
            sums[orders] = jnp.where(holds & jnp.isfinite(mixed), mixed, sums[orders])
        return [sums[orders] for orders in wanted]

    def _mixed(
        self, wanted: Wanted, z: Array, per_scale: Array, shapes: tuple[Array, ...]
    ) -> dict[Orders, tuple[Array, Array]]:
        """Where the remainder holds, and the partials from it."""
        needs = {o: [(m - 1, *o[1:-1]) for m in _weights(o)] for o in wanted if o[0] and o[-1]}
        if not (needs and self.remainder):
            return {}
        # So that nothing underflows on the way, the jet is in steps of a large z, and a small scale enters at once.
        support, step, lift = powers_up_to(*chain(*needs.values())), jnp.maximum(abs(z), 1), jnp.maximum(per_scale, 1)
        variables = (Jet.variable(support, i, shape) for i, shape in enumerate(shapes, 1))
        holds, top, bottom = self.remainder(Jet.linear(support, z, step), *variables)
        slope = top * lift / bottom

        def total(orders: Orders) -> Array:
            i, *_, k = orders
            terms = [weight * slope.partial(need) for weight, need in zip(_weights(orders).values(), needs[orders])]
            factors = [per_scale / step] * (i - 1) + [per_scale] * k + [jnp.minimum(per_scale, 1)]
            return reduce(times, factors, horner(terms, jnp.clip(z, -1, 1)))

        return {orders: (holds, total(orders)) for orders in needs}


def _weights(orders: Orders) -> dict[int, float]:
    """The coefficient of each derivative of g that the sum has."""
    i, *_, k = orders
    weights = {i + j: (-1.0) ** k * comb(k, j) * prod(range(i + j, i + k)) for j in range(k + 1)}
    return {m: weight for m, weight in weights.items() if weight}


def _sum(orders: Orders, z: Array, per_scale: Array, derivatives: list[Array]) -> Array:
    """By Horner's rule in z / scale, whose two factors join first if that brings them nearer to 1."""
    (i, *_, k), weights = orders, _weights(orders)
    join = (abs(z) > 1) != (per_scale > 1)
    ratio = [jnp.where(join, z * per_scale, z), jnp.where(join, 1, per_scale)]
    terms = [weight * derivative for weight, derivative in zip(weights.values(), derivatives)]
    total = terms.pop()
    for power in range(1, k + 1):
        total = reduce(times, ratio, total)
        if terms:
            total = total + reduce(times, [per_scale] * power, terms.pop())
    return reduce(times, [per_scale] * i, total)
