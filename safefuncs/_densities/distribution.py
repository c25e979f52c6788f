"""What the elementwise distributions share: the shift by loc, the masks, and the density from its log."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from math import log

import jax.numpy as jnp
from jax import Array

from safefuncs._core import accurate
from safefuncs._core.strong_zero import times
from safefuncs._core.tower import JointTower, Orders, Tower, Wanted, forward_partial
from safefuncs._elementary.exponential import exp
from safefuncs._elementary.powers import power

Kernel = Callable[..., Array]  # (orders, y, *parameters), where y = x - loc
JointKernel = Callable[..., list[Array]]  # the same for several orders
Condition = Callable[..., Array]
Edge = tuple[Array, Array, Array]  # distance, exponent, rest: the density is distance^exponent exp(rest)

_LARGEST_EDGE_EXPONENT = 16  # a power above this makes only derivatives of still higher order cancel

unsigned = Tower(lambda k, x: jnp.full_like(x, k == 1) if k else abs(x))  # for x >= 0: turns -0 into +0, with slope 1


@dataclass(frozen=True)
class Distribution:
    """A family of distributions, by the partial derivatives of its log density.

    The towers take the public arguments, (x, *shapes, loc) and perhaps a scale. The attributes take the
    same without loc, and with y = x - loc in place of x.

    Attributes:
        log_nth: the kernel of the log density. It is only used where `valid` and `inside` hold.
        valid: whether the parameters, without y, are in the domain. Elsewhere every result is NaN.
        inside: whether y is in the closed support. Elsewhere the density is 0, and so are all derivatives.
        has_scale: whether a scale follows loc.
        edge: the density as a power of the distance to the nearest edge, where it has such a factor.
            It is differentiated, so it must be made of towers.
        formula: the density itself, in towers, where the derivatives of exp(log) would cancel.
    """

    log_nth: Kernel
    valid: Condition
    inside: Condition
    has_scale: bool
    edge: Callable[..., Edge] | None = None
    formula: Callable[..., Array] | None = None

    @cached_property
    def log_density(self) -> Tower:
        return self.joint_tower(_in_turn(self._log_density_nth))

    @cached_property
    def density(self) -> Tower:
        return self.tower(self.density_nth)

    def tower(self, kernel: Kernel) -> Tower:
        """The tower in the public arguments of any function of this family."""

        def shifted(orders: Orders, *args: Array) -> Array:
            return self._shifted(_in_turn(kernel), (orders,), *args)[0]

        return Tower(shifted)

    def joint_tower(self, kernel: JointKernel, kind: type[JointTower] = JointTower) -> Tower:
        """The same, for a kernel that gives several partials at once."""
        return kind(partial(self._shifted, kernel), shapes=0)

    def _shifted(self, kernel: JointKernel, wanted: Wanted, *args: Array) -> list[Array]:
        at = len(args) - 1 - self.has_scale
        y, parameters = args[0] - args[at], (*args[1:at], *args[at + 1 :])
        in_y = [(orders[0] + orders[at], *orders[1:at], *orders[at + 1 :]) for orders in wanted]
        distinct = tuple(dict.fromkeys(in_y))
        found, valid = dict(zip(distinct, kernel(distinct, y, *parameters))), self.valid(*parameters) & ~jnp.isnan(y)
        return [
            jnp.where(valid, -found[own] if orders[at] % 2 else found[own], jnp.nan)
            for own, orders in zip(in_y, wanted)
        ]

    @cached_property
    def unshifted(self) -> Tower:
        """The log density as a tower in (y, *parameters), with no check of the parameters."""
        return Tower(self._log_density_nth)

    def _log_density_nth(self, orders: Orders, *args: Array) -> Array:
        return jnp.where(self.inside(*args), self.log_nth(orders, *args), 0 if any(orders) else -jnp.inf)

    def density_nth(self, orders: Orders, *args: Array) -> Array:
        if not (any(orders) or self.formula):
            return accurate.exp(self._log_density_nth(orders, *args))
        return jnp.where(self.inside(*args), forward_partial(self.formula or self._smooth_density, orders, *args), 0)

    def _smooth_density(self, *args: Array) -> Array:
        general = exp(self.unshifted(*args))
        if self.edge is None:
            return general
        distance, exponent, rest = self.edge(*args)
        in_range = abs(rest) < 0.5 * log(float(jnp.finfo(rest.dtype).max))
        cancels = (distance < 0.25) & (exponent >= 1) & (exponent < _LARGEST_EDGE_EXPONENT)
        near = (distance == 0) | (cancels & in_range)
        return jnp.where(near, times(power(unsigned(distance), exponent), exp(rest)), general)


def _in_turn(kernel: Kernel) -> JointKernel:
    return lambda wanted, *args: [kernel(orders, *args) for orders in wanted]


def guarded(kernel: Kernel, valid: Condition, inside: Condition = lambda y, *_: y >= 0) -> Callable[..., Array]:
    """The masked tower of a log density in the kernel's own arguments."""
    tower = Distribution(kernel, valid, inside, has_scale=False).log_density
    return lambda y, *parameters: tower(y, *parameters, jnp.zeros((), y.dtype))


def is_count(k: Array) -> Array:
    return (k >= 0) & (k == jnp.floor(k)) & (k < jnp.inf)


def is_probability(p: Array) -> Array:
    return (p >= 0) & (p <= 1)


def is_size(x: Array) -> Array:
    return (x >= 0) & (x < jnp.inf)


def is_positive_finite(x: Array) -> Array:
    return (x > 0) & (x < jnp.inf)
